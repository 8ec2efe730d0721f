"""Split text into a `Table`, at the separator that most of its lines agree on."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.reader.cells import NUMBER
from rsgan_np.data.reader.table import Table
from rsgan_np.errors import InputError

SEPARATORS = ("\t", ";", ",", "::", "|")  # in order of preference
GAP, SPACE = r"[ \t]{2,}", r"[ \t]+"  # patterns, for files that have none of those
SHORT = 24  # bytes: room for most ids, and for a date with its time


def table_of_text(source: str, text: str) -> Table:
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(f"{source} is JSON, not a table. Save it as CSV, with one pair a line")
    text, separator, origin = text.rstrip("\n") + "\n", _separator(text), "text"
    if separator == SPACE:
        text, separator, origin = text.replace("\t", " "), " ", "spaced"
    elif len(separator) > 1:  # the libraries split at one character
        text, separator = re.sub(separator, "\t", text), "\t"
    if (grid := _regular(text, separator)) is not None:
        return Table(source, origin, grid, range(1, len(grid) + 1))
    rows = dict(_rows(source, text, separator))
    return Table(source, origin, [*rows.values()], [*rows])


def _separator(text: str) -> str:
    """The separator that splits the most lines. Spaces must do so twice as often to win."""
    lines = (match[0].strip(" ") for match in re.finditer(r"(?m)^[^#%\n].{0,999}", text))
    sample = [re.sub(r'"[^"]*"|(?<=[,;])\t', "q", line) for line in islice(lines, 200)]

    def agreement(pattern: str) -> int:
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


def _regular(text: str, separator: str) -> Array | None:
    """The cells as bytes, if all lines are alike and unquoted. NumPy reads that far faster."""
    if text.isspace() or '"' in text or "\n" + text[: text.index("\n") + 1] in text:
        return None
    try:
        file = io.BytesIO(text.encode())
        grid = np.loadtxt(file, f"S{SHORT}", None, separator, encoding="latin1", ndmin=2)
    except ValueError:
        return None
    cut_short = grid.view(np.uint8)[:, SHORT - 1 :: SHORT].any()
    skipped = np.isin(grid.view(np.uint8)[:, 0], [*b"\0 \t#%"]).any()  # a blank row, or a comment
    padded = separator == " " and (grid == b"").any()
    return None if cut_short or skipped or padded or len(grid) != text.count("\n") else grid


def _rows(source: str, text: str, separator: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The line number and the cells of each row of any text."""
    if '"' in text and separator != " ":  # keep the quotes of `"Weird Al" Yankovic`
        rest = f"[^{separator}\n]"
        partly_quoted = rf'(?<!{rest}) *("[^"{separator}\n]+" *[^"{separator}\s]{rest}*)'
        text = re.sub(partly_quoted, lambda cell: '"' + cell[1].replace('"', '""') + '"', text)
    lines, done = text.split("\n"), 0
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            line, done = done + 1, reader.line_num
            if done > line:  # a quoted cell ran on, perhaps over other rows
                inside = (_alike(each.split(separator), cells) for each in lines[line:done])
                if done == len(lines) or any(inside):
                    raise InputError(f"{source}, line {line}: a line break or an unclosed quote")
            if cells:
                yield line, (*cells,)
    except csv.Error:
        raise InputError(f"{source}, line {done + 1}: a huge cell or an unclosed quote") from None


def _alike(line: list[str], row: list[str]) -> bool:
    """Whether a line inside quotes is no prose, but has the shape of the row that it is in."""
    numbers = [[bool(NUMBER.fullmatch(cell.strip())) for cell in cells] for cells in (line, row)]
    return numbers[0] == numbers[1] and (any(numbers[0]) or all(c[:1] != " " for c in line))
