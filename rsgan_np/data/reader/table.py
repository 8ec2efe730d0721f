"""The form that every input is converted to: rows of cells, with the options for reading them."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, zip_longest
from typing import Any, NamedTuple

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array
from rsgan_np.data.dataset import plain
from rsgan_np.data.reader.cells import DATE_OR_TIME, NO, NUMBER, SHEET_ERROR, UNRATED, YES
from rsgan_np.errors import InputError, arg

ROLES = {  # what the columns of each kind of table mean; only the first two are required
    "ratings": ["user", "item", "rating", "time"],
    "friends": ["user", "friend", "trust", "time"],
    "names": ["item", "name"],
}


class Options(NamedTuple):
    """What is known about a table before it is opened. Most are arguments of `read_dataset`."""

    kind: str = "ratings"
    prefix: str = ""  # begins the names of its arguments, as "friend_" does in `friend_columns`
    columns: Sequence[str] = ()
    header: bool | None = None
    yes: Sequence[str] = ()
    unrated: Sequence[str] = ()
    values: str | None = None
    min_rating: float | None = None
    max_rating: float | None = None
    need_likes: bool = True
    known: Container[str] = ()  # ids from the ratings file
    item_heading: str = ""  # the heading of the items in the ratings file

    @property
    def expects_values(self) -> bool:
        return (self.values, self.min_rating, self.max_rating) != (None, None, None)


class Column(NamedTuple):
    """Row r holds `texts[codes[r]]`, so each distinct text is checked and converted once."""

    texts: Array
    codes: Array


@dataclass(frozen=True)
class Table:
    source: str  # its name in messages
    origin: str  # "text", "spaced" (text split at every space), "sheet", "matrix" or "python"
    rows: Array  # 2-D, or 1-D with a sequence of any length for each row
    lines: Array  # each row's number in the source
    header: Sequence[str] = ()
    options: Options = Options()

    @property
    def roles(self) -> list[str]:
        return ROLES[self.options.kind]

    @property
    def is_text(self) -> bool:
        return self.origin in ("text", "spaced")

    @cached_property
    def widths(self) -> Array:
        if self.rows.ndim == 2:
            return np.full(len(self.rows), self.rows.shape[1])
        return np.fromiter(map(len, self.rows), int)

    @cached_property
    def width(self) -> int:
        """The header's width, or else the commonest row width above 1. A tie goes to the wider."""
        counts = np.bincount(self.widths[self.widths > 1], minlength=2)  # no rows: width 1
        return len(self.header) or int(np.flatnonzero(counts == counts.max())[-1])

    @cached_property
    def top(self) -> list[list[str]]:
        """The first 1,000 rows and 50 columns as text. The table's layout is judged from these."""
        return [[self.text(cell) for cell in row[:50]] for row in self.rows[:1000]]

    def select(self, kept: Array | slice) -> "Table":
        return replace(self, rows=self.rows[kept], lines=self.lines[kept])

    def text(self, cell: Any) -> str:
        """Return a cell as text. Cells from files are stripped, and their Unicode is normalised."""
        return as_text(cell) if self.origin == "python" else plain(as_text(cell)).strip()

    def cells(self, k: int) -> Array:
        """Column k as it was stored. A row that is too short has a blank there."""
        if self.rows.ndim == 2 and k < self.rows.shape[1]:
            return self.rows[:, k]
        return np.fromiter((row[k] if k < len(row) else "" for row in self.rows), object)

    def column(self, k: int) -> Column:
        """Return column k as text."""
        distinct, codes = _distinct(self.cells(k))
        if distinct.dtype.kind == "S" and self.origin != "python":  # decode all in one call
            lines = plain(b"\n".join(distinct.tolist()).decode()).split("\n")
            texts = np.fromiter(map(str.strip, lines), object, len(distinct))
        else:
            texts = np.fromiter(map(self.text, distinct.tolist()), object)
        if len(set(texts)) < len(texts):  # cells that differ, such as " a" and "a", may be one text
            texts, merged = _distinct(texts)
            codes = merged[codes]
        return Column(texts, codes)

    def sample(self, k: int) -> list[str]:
        """The first filled cells of a column, cut to a length that is quick to match."""
        cells = [row[k] for row in self.top if k < len(row) and row[k]]
        return [text[:100] for text in cells or self.column(k).texts[:1000] if text]

    def kind_of(self, k: int) -> str:
        """Say whether a column holds "values", "times" or "words". One number makes it values."""
        cells = self.sample(k)
        has_number = any(NUMBER.fullmatch(c) and not DATE_OR_TIME.match(c) for c in cells)
        if has_number or any(map(SHEET_ERROR.match, cells)):
            return "values"
        if any(map(DATE_OR_TIME.match, cells)):
            return "times"
        return "values" if set(map(str.lower, cells)) <= YES | NO | UNRATED else "words"

    def all_match(self, k: int, pattern: str) -> bool:
        return all(re.match(pattern, cell) for cell in self.sample(k))

    def heading(self, k: int | None) -> str:
        return self.header[k] if k is not None and k < len(self.header) else ""

    def name(self, k: int) -> str:
        return repr(self.heading(k)[:40]) if self.heading(k) else f"column {k + 1}"

    def one_row_each(self) -> bool:
        """Whether no first cell is repeated, as when each row is a user and all their items."""
        return len(self.column(0).texts) == len(self.rows)

    def arg(self, name: str, value: Any = None) -> str:
        return arg(self.options.prefix + name, value)

    def line(self, r: int) -> str:
        return f"{'line' if self.is_text else 'row'} {self.lines[r]}"

    def error(self, cause: str, r: int | None = None) -> InputError:
        place = self.source if r is None else f"{self.source}, {self.line(r)}"
        return InputError(f"{place}: {cause}")

    def ask(self, question: str, answers: dict[str, str], r: int | None = None) -> InputError:
        """Make an error that shows a question, the first rows, and the arguments that answer it."""
        rows = filter(None, [self.header, *self.top[:4]])
        shown = [[repr(cell[:24])[1:-1] for cell in row[:12]] for row in rows]
        numbers = [f"[{k + 1}]" for k in range(max(map(len, shown), default=0))]
        lines = [question, "It begins:", *_aligned([numbers, *shown])]
        lines += ["Answer with:", *_aligned(list(answers.items()))]
        return self.error("\n".join(lines), r)


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    sizes = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  " + "  ".join(map(str.ljust, row, sizes)).rstrip() for row in rows]


def table_of_rows(source: str, origin: str, rows: dict[int, Any], header: Any = ()) -> Table:
    """Make a `Table` of `rows`, which maps each line's number to its cells."""
    return Table(source, origin, np.fromiter(rows.values(), object), np.fromiter(rows, int), header)


def _distinct(cells: Array) -> tuple[Array, Array]:
    """Return the distinct cells, and each cell's index among them."""
    if cells.dtype != object and cells.itemsize % 8 == 0:  # the kernel compares 8 bytes at a time
        words = np.ascontiguousarray(cells).view(np.uint64).reshape(-1, cells.itemsize // 8)
        firsts, codes = backend.number_rows(words)
        return cells[firsts], codes
    keys = cells.tolist()
    if not set(map(type, keys)) <= {str, int, float}:  # other types may not be hashable
        keys = [as_text(key) for key in keys]
    places: dict[Any, int] = defaultdict(count().__next__)  # a new key gets the next number
    codes = np.fromiter(map(places.__getitem__, keys), np.intp, len(keys))
    return np.fromiter(places, object), codes


def as_text(value: Any) -> str:
    """Write a value as a file would have it: 7.0 becomes 7, and any missing value becomes blank."""
    if isinstance(value, (str, int)):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, (float, np.floating)) and value.is_integer():
        return str(int(value))
    return "" if str(value) in ("None", "nan", "NaT", "<NA>") else str(value)
