"""A lesson as a Jupyter notebook, with its outputs and figures in place."""

import json
import os
import re
from base64 import b64encode
from pathlib import Path
from textwrap import indent
from typing import Any

from lesson import Block, read

# For each need: a line of set-up, and the condition under which the cell runs.
GUARDS = {
    "lastfm": ("from rsgan_np.data.catalogue import is_available", 'is_available("lastfm")'),
    "compiled": ("from rsgan_np import backend", 'backend.NAME == "cython"'),
    "slow": ("RUN_SLOW = False  # this cell takes minutes", "RUN_SLOW"),
}
IMAGE = re.compile(r"!\[[^]]*\]\(figures/([\w-]+)\.png\)")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def export(path: Path, folder: Path) -> Path:
    cells, prose, drawn = [], "", set()
    for block in read(path):
        if block.runs:
            cells += [markdown_cell(prose, drawn, path, folder), code_cell(block, path)]
            # A cell that may be skipped leaves its results in the text, where they always show.
            prose = f"```text\n{block.output}```\n" if block.needs and block.output else ""
            drawn.add("" if block.needs else block.options.get("figure", ""))
        elif block.language == "math":
            prose += f"$$\n{block.text}$$\n"
        else:
            prose += str(Block(block.text, block.language))
    cells.append(markdown_cell(prose, drawn, path, folder))
    cells = [{"id": f"c{k}", "metadata": {}, **c} for k, c in enumerate(cells) if c["source"]]
    book = {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    target = folder / f"{path.stem}.ipynb"
    target.write_text(json.dumps(book, indent=1) + "\n")
    return target


def picture(name: str, path: Path) -> dict[str, str]:
    return {"image/png": b64encode((path.parent / "figures" / f"{name}.png").read_bytes()).decode()}


def markdown_cell(text: str, drawn: set[str], path: Path, folder: Path) -> dict[str, Any]:
    """Plain dollars for maths, figures attached unless a cell draws them, and working links."""
    text = re.sub(r"\$`(.+?)`\$", r"$\1$", text, flags=re.S)
    text = re.sub(r"^(<details>.*|</details>)\n", "", text, flags=re.M)
    attached = {f"{name}.png": picture(name, path) for name in {*IMAGE.findall(text)} - drawn}
    text = IMAGE.sub(
        lambda m: "" if m[1] in drawn else m[0].replace("figures/", "attachment:"), text
    )
    back = Path(os.path.relpath(path.parent, folder)).as_posix()
    text = re.sub(r"\]\((?!\d\d-)([\w./-]+\.(?:md|py|pyx)(?:#[\w-]+)?)\)", rf"]({back}/\1)", text)
    text = re.sub(r"\]\((\d\d-[\w-]+)\.md(#[\w-]+)?\)", r"](\1.ipynb)", text)
    return {"cell_type": "markdown", "source": text.strip(), "attachments": attached}


def code_cell(block: Block, path: Path) -> dict[str, Any]:
    code = block.text
    outputs: list[dict[str, Any]] = []
    if block.needs:
        setup, conditions = zip(*(GUARDS[need] for need in block.needs), strict=True)
        skipped = f'print("skipped: this cell is marked {", ".join(block.needs)}")'
        head = "\n".join([*setup, "", f"if {' and '.join(conditions)}:"])
        code = f"{head}\n{indent(code, '    ')}else:\n    {skipped}"
    else:
        if block.output:
            outputs.append({"output_type": "stream", "name": "stdout", "text": block.output})
        if "figure" in block.options:
            data = picture(block.options["figure"], path)
            outputs.append({"output_type": "display_data", "data": data, "metadata": {}})
    return {
        "cell_type": "code",
        "source": code.strip(),
        "execution_count": None,
        "outputs": outputs,
    }
