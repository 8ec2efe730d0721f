"""A lesson as a list of blocks: read it, run it, and bring it up to date."""

import io
import re
from collections.abc import Collection, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
from quoting import quote

TUTORIALS = Path(__file__).resolve().parents[1]
LESSONS = {int(path.name[:2]): path for path in sorted(TUTORIALS.glob("[0-9][0-9]-*.md"))}
NEEDS = ("lastfm", "compiled", "slow")
OPTIONS = {*NEEDS, "source", "sketch", "figure", "within", "varies"}

FENCE = re.compile(r"^```(\S[^\n]*)\n(.*?)^```\n(?:\n```text output\n(.*?)^```\n)?", re.M | re.S)
DECIMAL = re.compile(r" *([-+]?\d+\.\d+) *")


@dataclass(frozen=True)
class Block:
    """Prose, or a fence with the output that is shown under it."""

    text: str
    info: str = ""  # what follows the opening backticks; prose has none
    output: str = ""
    line: int = 0  # of the opening backticks

    @property
    def language(self) -> str:
        return self.info.partition(" ")[0]

    @property
    def options(self) -> dict[str, str]:
        return dict(word.partition("=")[::2] for word in self.info.split()[1:])

    @property
    def needs(self) -> list[str]:
        return [need for need in NEEDS if need in self.options]

    @property
    def runs(self) -> bool:
        return self.language == "python" and not {"source", "sketch"} & self.options.keys()

    def __str__(self) -> str:
        output = f"\n```text output\n{self.output}```\n" if self.output else ""
        return f"```{self.info}\n{self.text}```\n{output}" if self.info else self.text


def read(path: Path) -> list[Block]:
    text, blocks, end = path.read_text("utf-8"), [], 0
    for fence in FENCE.finditer(text):
        block = Block(fence[2], fence[1], fence[3] or "", text.count("\n", 0, fence.start()) + 1)
        if unknown := block.options.keys() - OPTIONS:
            raise ValueError(f"{path}:{block.line}: {min(unknown)!r} is not an option here")
        blocks += [Block(text[end : fence.start()]), block]
        end = fence.end()
    return [*blocks, Block(text[end:])]


def refreshed(path: Path, have: Collection[str], draw: bool = False) -> Iterator[Block]:
    """The blocks as they should be. One that needs what we do not `have` stays as it is."""
    plt.switch_backend("agg")
    namespace = {"__name__": "__main__"}
    for block in read(path):
        if "source" in block.options:
            block = replace(block, text=quote(block.options["source"]))
        elif block.runs and all(need in have for need in block.needs):
            block = replace(block, output=run(block, path, namespace, draw))
        yield block


def run(block: Block, path: Path, namespace: dict[str, Any], draw: bool) -> str:
    """What the block prints. A traceback from it names the lesson's own lines."""
    with redirect_stdout(io.StringIO()) as printed, patch.object(plt, "show") as show:
        exec(compile("\n" * block.line + block.text, path, "exec"), namespace)
    if show.call_count != ("figure" in block.options):
        raise ValueError(f"{path}:{block.line}: figure=NAME and one plt.show() go together")
    if show.called and draw:
        name = f"{block.options['figure']}.png"
        plt.savefig(path.parent / "figures" / name, dpi=100, metadata={"Software": None})
    plt.close("all")
    return "".join(line.rstrip() + "\n" for line in printed.getvalue().splitlines())


def agree(shown: Block, fresh: Block) -> bool:
    """Exactly; or with decimals `within` a tolerance; or, if it `varies`, in all but numbers."""
    if shown.text != fresh.text:
        return False
    if "varies" in shown.options:
        return len({re.sub(r"[\d., ]+", " ", block.output) for block in (shown, fresh)}) == 1
    if "within" not in shown.options:
        return shown.output == fresh.output
    old, new = DECIMAL.split(shown.output), DECIMAL.split(fresh.output)
    gaps = (abs(float(a) - float(b)) for a, b in zip(old[1::2], new[1::2], strict=True))
    return old[::2] == new[::2] and max(gaps, default=0) <= float(shown.options["within"]) + 1e-12


def stale(path: Path, have: Collection[str]) -> list[str]:
    """A message for each quotation or output that no longer matches the package."""
    return [
        f"{path.name}:{shown.line} shows\n{shown.output or shown.text}"
        f"but now gives\n{fresh.output if fresh.runs else fresh.text}"
        for shown, fresh in zip(read(path), refreshed(path, have), strict=True)
        if not agree(shown, fresh)
    ]
