"""A header and rows of text as a table for a terminal, for Markdown or for LaTeX."""

import io
import re
from collections.abc import Sequence
from typing import Any

from rsgan_np.output.formats import visible, write_table

Rows = Sequence[Sequence[Any]]

NUMBERS = re.compile(r"[-+±\[\], 0-9.]*[0-9]\]?")  # a figure, a spread or an interval
# Markup, HTML and GitHub's mathematics. An underscore inside a word means nothing.
MARKDOWN = re.compile(r"[\\`*|<&~$]|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])")
LATEX = str.maketrans(
    {c: "\\" + c for c in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}"}  # after the \\ that ends a row, these would be its options
)


def text_table(header: Sequence[str], rows: Rows) -> str:
    out = io.StringIO()
    write_table(header, rows, out)
    return out.getvalue().rstrip("\n")


def markdown_text(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", visible(text))


def markdown_table(header: Sequence[str], rows: Rows, left: int = 1) -> str:
    """The first `left` columns are aligned to the left, and the others to the right."""
    lines = [[markdown_text(str(cell)) for cell in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * left + ["---:"] * (len(header) - left))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def latex_table(header: Sequence[str], groups: Sequence[Rows], left: int = 1) -> str:
    """A `tabular` that needs no package, with a rule under each group of rows."""
    lines = [rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(header) - left)}}}", r"\hline"]
    for rows in [header], *groups:
        lines += [" & ".join(latex_cell(str(cell)) for cell in row) + r" \\" for row in rows]
        lines.append(r"\hline")
    return "\n".join([*lines, r"\end{tabular}"])


def latex_cell(text: str) -> str:
    if NUMBERS.fullmatch(text):
        return "$" + text.replace("±", r"\pm") + "$"
    return visible(text).translate(LATEX)
