"""Rows of text cells: the one form that files, DataFrames and sequences of ids are brought to."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, zip_longest
from typing import Any, NamedTuple, Self

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.errors import InputError

NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?")
SAMPLE = 1000  # the rows that are looked at to tell a table's shape


class Column(NamedTuple):
    """Row r holds `texts[codes[r]]`, so each distinct text is checked and converted once."""

    texts: Array  # `str` objects
    codes: Array

    def at(self, row: int) -> str:
        return self.texts[self.codes[row]]

    def matches(self, pattern: str) -> Array:
        """For each row, whether its text begins as the pattern says."""
        return np.array([*map(re.compile(pattern).match, self.texts)], bool)[self.codes]


def column_of(texts: Array, codes: Array) -> Column:
    """A column that keeps only those of `texts` that it uses."""
    used = np.bincount(codes, minlength=len(texts)) > 0
    return Column(texts[used], (np.cumsum(used, dtype=np.int32) - 1)[codes])


def numerals(numbers: Array) -> Column:
    """A column of ids that are whole numbers, none of them huge or negative."""
    numbers = numbers.astype(np.int32)
    used, codes = column_of(np.arange(numbers.max(initial=0) + 1), numbers)
    return Column(used.astype(str).astype(object), codes)


@dataclass(frozen=True)
class Table:
    """Row r has the cells `texts[cells[starts[r] : starts[r] + widths[r]]]`. No row is blank."""

    source: str  # what messages call it
    texts: Array  # the first is the empty cell
    cells: Array
    starts: Array
    widths: Array
    lines: Array  # each row's number in the source
    header: list[str] = field(default_factory=list)
    typed: bool = False  # its numbers were never text
    from_python: bool = False  # so it has no titles or comments, and its text is exact
    spaced: bool = False  # split at every space, so perhaps in the middle of a name

    def __len__(self) -> int:
        return len(self.starts)

    def row(self, r: int) -> list[str]:
        return self.texts[self.cells[self.starts[r] :][: self.widths[r]]].tolist()

    def heading(self, k: int) -> str:
        return self.header[k] if k < len(self.header) else ""

    def column(self, k: int) -> Column:
        cells = self.cells.take(self.starts + k, mode="clip")
        return column_of(self.texts, np.where(k < self.widths, cells, 0))

    def rows(self, which: Array | slice) -> Self:
        starts, widths, lines = self.starts[which], self.widths[which], self.lines[which]
        return replace(self, starts=starts, widths=widths, lines=lines)

    def sample(self, k: int) -> list[str]:
        """The first filled cells of a column, cut to a length that is quick to match."""
        starts = self.starts[:SAMPLE][k < self.widths[:SAMPLE]]
        return [text[:100] for text in self.texts[self.cells[starts + k]] if text]

    @cached_property
    def width(self) -> int:
        """The header's width, or else that of most rows."""
        rows = np.bincount(self.widths, minlength=3)[:1:-1]
        return len(self.header) or (len(rows) + 1 - int(rows.argmax()) if rows.any() else 1)

    def filled(self) -> list[int]:
        """Those of the first 50 columns that are not empty."""
        return [k for k in range(min(self.width, 50)) if self.sample(k)]

    def one_row_each(self) -> bool:
        """Whether no two rows begin alike, as when each is a user and all their items."""
        return len(self.column(0).texts) == len(self)

    def where(self, r: int) -> str:
        return f"{self.source}, {'row' if self.typed else 'line'} {self.lines[r]}"

    def ask(
        self, question: str, answers: dict[str, str] | None = None, r: int | None = None
    ) -> InputError:
        """An error with the question, about row `r` if given, the top rows, and the answers.

        `answers` has each argument that would settle the question, and what it means.
        """
        rows = [self.header] * bool(self.header) + [self.row(k) for k in range(min(4, len(self)))]
        shown = [[repr(cell[:24])[1:-1] for cell in row[:12]] for row in rows]
        numbers = [f"[{k + 1}]" for k in range(max(map(len, shown), default=0))]
        lines = [f"{self.source if r is None else self.where(r)}: {question}", "It begins:"]
        lines += _aligned([numbers, *shown])
        if answers:
            lines += ["Answer with:", *_aligned([*answers.items()][:8])]
        return InputError("\n".join(lines))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    sizes = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  " + "  ".join(map(str.ljust, row, sizes)).rstrip() for row in rows]


def _new_codes() -> dict[str, int]:
    """A dict that gives each new text the next number."""
    return defaultdict(count(1).__next__, {"": 0})


def table_of_text(source: str, rows: Iterable[tuple[int, list[str]]]) -> Table:
    """A table of (line number, cells). Empty cells at the end of a row are dropped."""
    codes, cells, widths, lines = _new_codes(), list[int](), list[int](), array("i")
    code = codes.__getitem__
    for line, row in rows:
        while row and not row[-1]:
            row.pop()
        if row:
            cells.extend(map(code, row))
            widths.append(len(row))
            lines.append(line)
    flat, sizes, numbers = (np.array(each, np.int32) for each in (cells, widths, lines))
    return Table(source, np.array([*codes], object), flat, np.cumsum(sizes) - sizes, sizes, numbers)


def table_of_objects(source: str, rows: Iterable[Iterable[Any]], first: int = 0) -> Table:
    """A table of Python objects, each as a file would have it. Rows count from `first`."""
    table = table_of_text(source, enumerate(([*map(as_text, row)] for row in rows), first))
    return replace(table, typed=True)


def table_of_columns(source: str, columns: Sequence[Array], first: int = 0) -> Table:
    """`table_of_objects` for the columns of an array or a DataFrame, with no loop over the rows."""
    codes, height = _new_codes(), max(map(len, columns), default=0)
    grid = np.empty((height, len(columns)), np.int32)
    for k, column in enumerate(columns):
        places = np.arange(len(column))
        if column.dtype != object:  # a number that recurs is spelt only once
            column, places = np.unique(column, return_inverse=True)
        texts = map(as_text, column.tolist())
        grid[:, k] = np.fromiter(map(codes.__getitem__, texts), np.int32)[places]
    kept = np.logical_or.accumulate(grid[:, ::-1] > 0, axis=1)[:, ::-1]
    rows = np.flatnonzero(kept.any(axis=1))
    sizes = kept.sum(axis=1, dtype=np.int32)[rows]
    starts = np.cumsum(sizes) - sizes
    return Table(
        source, np.array([*codes], object), grid[kept], starts, sizes, rows + first, typed=True
    )


def as_text(value: Any) -> str:
    """7.0 is 7, and every kind of missing value is the empty cell."""
    if isinstance(value, (str, int)):
        return str(value)
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return "" if text in ("None", "nan", "NaT", "<NA>") else text
