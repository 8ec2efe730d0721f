"""Rows of cells: the one form that files, DataFrames, matrices and sequences are brought to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count, zip_longest
from typing import Any, NamedTuple

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array
from rsgan_np.data.dataset import plain
from rsgan_np.errors import InputError

SAMPLE = 1000  # the rows that are looked at to tell a table's shape


class Column(NamedTuple):
    """Row r holds `texts[codes[r]]`, so each distinct text is checked and converted once."""

    texts: Array
    codes: Array

    def at(self, row: int) -> str:
        return self.texts[self.codes[row]]


@dataclass(frozen=True)
class Table:
    source: str  # what messages call it
    origin: str  # "text", "spaced" (text split at every space), "sheet", "matrix" or "python"
    rows: Any  # a 2-D array, or a list of rows of any lengths
    lines: Sequence[int] | Array  # each row's number in the source
    header: Sequence[str] = ()

    @cached_property
    def widths(self) -> Array:
        if isinstance(self.rows, np.ndarray):
            return np.full(*self.rows.shape)
        return np.fromiter(map(len, self.rows), int)

    @cached_property
    def width(self) -> int:
        """The header's width, or else that of most rows. One cell is a title, and not a row."""
        counts = np.bincount(self.widths, minlength=3)[:1:-1]
        return len(self.header) or (len(counts) + 1 - int(counts.argmax()) if counts.any() else 1)

    @cached_property
    def top(self) -> list[list[str]]:
        return [[*map(self.text, row[:50])] for row in self.rows[:SAMPLE]]

    @cached_property
    def filled(self) -> list[int]:
        """Those of the first 50 columns that are not blank."""
        return [k for k in range(min(self.width, 50)) if self.sample(k)]

    def only(self, kept: Any) -> "Table":
        """The rows for which `kept` is true."""
        is_array = isinstance(self.rows, np.ndarray)
        rows = self.rows[np.array(kept, bool)] if is_array else [*compress(self.rows, kept)]
        return replace(self, rows=rows, lines=np.array(self.lines)[np.array(kept, bool)])

    def text(self, cell: Any) -> str:
        """In a file, spellings that no one could tell apart on screen are one text."""
        exact = self.origin in ("python", "matrix")
        return as_text(cell) if exact else plain(as_text(cell)).strip()

    def cells(self, k: int) -> Array:
        """Column k as it was stored. A row that is too short has a blank there."""
        if isinstance(self.rows, np.ndarray) and k < self.rows.shape[1]:
            return self.rows[:, k]
        return np.fromiter((row[k] if k < len(row) else "" for row in self.rows), object)

    def column(self, k: int) -> Column:
        cells = self.cells(k)
        if cells.dtype == object or cells.itemsize % 8:
            distinct, codes = _numbered(cells.tolist())
        else:
            words = np.ascontiguousarray(cells).view(np.uint64).reshape(-1, cells.itemsize // 8)
            firsts, codes = backend.number_rows(words)
            distinct = cells[firsts].tolist()
        if cells.dtype.kind == "S" and self.origin != "python":  # one text is quicker than many
            texts = [*map(str.strip, plain(b"\n".join(distinct).decode()).split("\n"))]
        else:
            texts = [*map(self.text, distinct)]
        if len({*texts}) != len(distinct):
            texts, places = _numbered(texts[: len(distinct)])
            codes = places[codes]
        return Column(np.array(texts, object), codes)

    def sample(self, k: int) -> list[str]:
        """The first filled cells of a column, cut to a length that is quick to match."""
        cells = [row[k] for row in self.top if k < len(row) and row[k]]
        return [text[:100] for text in cells or self.column(k).texts[:SAMPLE] if text]

    def heading(self, k: int | None) -> str:
        return self.header[k] if k is not None and k < len(self.header) else ""

    def name(self, k: int) -> str:
        return repr(self.heading(k)[:40]) if self.heading(k) else f"column {k + 1}"

    def one_row_each(self) -> bool:
        """Whether no two rows begin alike, as when each is a user and all their items."""
        return len(self.column(0).texts) == len(self.rows)

    def where(self, r: int) -> str:
        if self.origin == "matrix":
            return f"{self.source}, at ({self.rows[r, 0]:.0f}, {self.rows[r, 1]:.0f})"
        unit = "row" if self.origin in ("sheet", "python") else "line"
        return f"{self.source}, {unit} {self.lines[r]}"

    def ask(self, question: str, answers: dict[str, str], r: int | None = None) -> InputError:
        """An error with a question, perhaps about row `r`, the first rows, and the answers.

        `answers` has each argument that would settle the question, and what it means.
        """
        rows = [self.header] * bool(self.header) + self.top[:4]
        shown = [[repr(cell[:24])[1:-1] for cell in row[:12]] for row in rows]
        numbers = [f"[{k + 1}]" for k in range(max(map(len, shown), default=0))]
        lines = [f"{self.source if r is None else self.where(r)}: {question}", "It begins:"]
        lines += [*_aligned([numbers, *shown]), "Answer with:", *_aligned([*answers.items()])]
        return InputError("\n".join(lines))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    sizes = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  " + "  ".join(map(str.ljust, row, sizes)).rstrip() for row in rows]


def _numbered(cells: list[Any]) -> tuple[list[Any], Array]:
    """The distinct cells, and each cell's place among them."""
    if not {*map(type, cells)} <= {str, bytes, int, float}:  # others may not suit a dict
        cells = [*map(as_text, cells)]
    places: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
    return [*places], codes


def as_text(value: Any) -> str:
    """A cell as a file would have it: 7.0 is 7, and every kind of missing value is blank."""
    if isinstance(value, (str, int)):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, (float, np.floating)) and value.is_integer():
        return str(int(value))
    return "" if str(value) in ("None", "nan", "NaT", "<NA>") else str(value)
