"""Split text into a `Table`, using the separator that fits most of its lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.reader.cells import NUMBER
from rsgan_np.data.reader.table import Table, table_of_rows
from rsgan_np.errors import InputError

SEPARATORS = ("\t", ";", ",", "::", "|")  # in order of preference
GAP, SPACE = r"[ \t]{2,}", r"[ \t]+"  # patterns for files that have none of SEPARATORS


def table_of_text(source: str, text: str) -> Table:
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(f"{source} is JSON, not a table. Save it as CSV, with one pair a line")
    separator, origin = _separator(text), "text"
    if text.endswith("\n\n") or not text.endswith("\n"):
        text = text.rstrip("\n") + "\n"
    if separator == SPACE:
        text, separator, origin = text.replace("\t", " "), " ", "spaced"
    elif len(separator) > 1:  # NumPy and csv take only a one-character separator
        text, separator = re.sub(separator, "\t", text), "\t"
    if (grid := _rectangular_cells(text, separator)) is not None:
        return Table(source, origin, grid, np.arange(len(grid)) + 1)
    return table_of_rows(source, origin, dict(_rows(source, text, separator)))


def _separator(text: str) -> str:
    """Return the separator that splits the most lines into equally many cells.

    Spaces also occur inside names, so they win only if they fit over twice as many lines.
    """
    lines = (match[0].strip(" ") for match in re.finditer(r"(?m)^[^#%\n].{0,999}", text))
    sample = [re.sub(r'"[^"]*"|(?<=[,;])\t', "q", line) for line in islice(lines, 200)]

    def agreement(pattern: str) -> int:
        """The largest number of lines that this pattern splits into equally many cells."""
        widths = Counter(len(re.findall(pattern, line)) for line in sample)
        return max((lines for width, lines in widths.items() if width), default=0)

    scores = {separator: agreement(re.escape(separator)) for separator in SEPARATORS}
    if all(re.match(r"[^,\s]+\s[^,]*\s\d+,\d+(\s[^,]*)?$", line) for line in sample if "," in line):
        scores[","] = 0  # "ann x 4,5": these are decimal commas
    best = max(scores, key=scores.__getitem__)
    if 2 * scores[best] >= max(agreement(SPACE), 1):
        return best
    has_words = any(re.search(r"[^\d\s.,] \S", line) for line in sample)
    return GAP if has_words and agreement(GAP) >= agreement(SPACE) else SPACE


def _rectangular_cells(text: str, separator: str) -> Array | None:
    """Split the text with NumPy, which is fast. Return None unless all lines are equally wide."""
    to_skip = rf'[\s#%{separator}]|""'  # how a blank row or a comment may begin
    if re.match(to_skip, text) or re.search(rf"\n(?:{to_skip})", text):
        return None
    if separator == " " and ("  " in text or " \n" in text):
        return None
    if '"' in text:  # then each must open or close a cell
        opening = text.count(separator + '"') + text.count('\n"') + text.startswith('"')
        closing = text.count('"' + separator) + text.count('"\n')
        if not 2 * opening == 2 * closing == text.count('"'):
            return None
    load = partial(np.loadtxt, delimiter=separator, quotechar='"', comments=None, ndmin=2)
    ends = re.split(f"[\n{separator}]", text[:10_000] + "\n" + text[-10_000:])
    room = (max(map(len, ends)) + 10) // 8 * 8  # short cells are kept as bytes of this size
    try:
        grid = load(io.BytesIO(text.encode()), f"S{room}", encoding="latin1") if room < 50 else None
        if grid is None or grid.view(np.uint8)[:, room - 1 :: room].any():
            grid = load(text.split("\n"), object)
    except ValueError:
        return None
    return grid if len(grid) == text.count("\n") else None


def _rows(source: str, text: str, separator: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield each row's line number and cells. The csv module is slower, but reads any text."""
    if separator != " ":  # keep the quotes of `"Weird Al" Yankovic`
        partly = rf'([{separator}\n]) *("[^"{separator}\n]+" *[^"{separator}\s][^{separator}\n]*)'
        text = re.sub(partly, lambda m: m[1] + '"' + m[2].replace('"', '""') + '"', "\n" + text)[1:]
    lines, done = text.split("\n"), 0
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            line, done = done + 1, reader.line_num
            if done > line:  # a quoted cell ran on, perhaps over other rows
                inside = (each.split(separator) for each in lines[line:done])
                if done == len(lines) or any(_looks_like_row(each, cells) for each in inside):
                    raise InputError(f"{source}, line {line}: a line break or an unclosed quote")
            if cells:
                yield line, tuple(cells)
    except csv.Error:
        raise InputError(f"{source}, line {done + 1}: a huge cell or an unclosed quote") from None


def _looks_like_row(line: list[str], row: list[str]) -> bool:
    """Whether a line inside a quoted cell looks like a row, which suggests an unclosed quote."""
    numbers = [[bool(NUMBER.fullmatch(cell.strip())) for cell in cells] for cells in (line, row)]
    return numbers[0] == numbers[1] and (any(numbers[0]) or all(c[:1] != " " for c in line))
