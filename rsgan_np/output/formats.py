"""Rows as a table, as CSV or as JSON. A user's text never acts on a terminal or a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, TextIO
from unicodedata import combining, east_asian_width

Row = Sequence[Any]  # of text, numbers, lists of text, and dicts from text to a number

# Control characters, line separators, the marks that reverse text, and halves of characters.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
FORMULA = re.compile(r"(?![-+][0-9]*\.?[0-9]*$)\s*[-+=@＝＋－＠]")  # but -5 is only a number
LISTED: dict[type, int] = {list: 4, dict: 3}  # a table shows this many entries
WIDEST = 48  # a longer cell is printed whole, but does not widen its column


def visible(text: str) -> str:
    """`text` with each control character spelt out, as in \\x1b."""
    return text if text.isprintable() else UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def table_cell(value: Any) -> str:
    if type(value) in LISTED:
        first = [*islice(value, LISTED[type(value)])]
        if isinstance(value, dict):
            first = [f"{name} ({value[name]:.2f})" for name in first]
        more = f" and {len(value) - len(first)} more" if len(value) > len(first) else ""
        value = ", ".join(first) + more or "-"
    return f"{value:.4f}" if isinstance(value, float) else visible(str(value))


def screen_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def write_table(columns: Sequence[str], rows: Iterable[Row], out: TextIO) -> None:
    """Aligned columns, whose widths come from the first rows so that the rest can stream."""
    headings = [column.replace("_", " ") for column in columns]
    lines = ([*map(table_cell, row)] for row in chain([headings], rows))
    first = list(islice(lines, 1000))
    widths = [min(max(map(screen_width, cells)), WIDEST) for cells in zip(*first, strict=True)]
    for line in chain(first, lines):
        padded = (c + " " * (w - screen_width(c)) for c, w in zip(line, widths, strict=True))
        print("  ".join(padded).rstrip(), file=out)
    if len(first) == 1:
        print("(nothing to list)", file=out)


def csv_cell(value: Any) -> Any:
    """A leading apostrophe makes a spreadsheet show a formula instead of running it."""
    if isinstance(value, int | float):
        return value
    if isinstance(value, dict):
        value = [f"{name}: {number:.6g}" for name, number in value.items()]
    text = visible(" | ".join(value) if isinstance(value, list) else value)
    return "'" + text if FORMULA.match(text) else text


def write_csv(columns: Sequence[str], rows: Iterable[Row], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows(map(csv_cell, row) for row in chain([columns], rows))


def write_json(columns: Sequence[str], rows: Iterable[Row], out: TextIO) -> None:
    """One array, with an object on each line. JSON's own escapes keep the text exact."""
    out.write("[")
    for place, row in enumerate(rows):
        out.write((",\n" if place else "\n") + json.dumps(dict(zip(columns, row, strict=True))))
    out.write("\n]\n")


WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}
