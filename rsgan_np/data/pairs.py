"""One set of rules from any input to its pairs of ids, with their values and times."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from rsgan_np.arrays import Array, checked_entries
from rsgan_np.data import cells
from rsgan_np.data.answers import Choice, flag, spare_times, value_answers
from rsgan_np.data.columns import choose
from rsgan_np.data.header import with_header
from rsgan_np.data.headings import COUNTS, NAMES, RATINGS, STARS, Layout, says
from rsgan_np.data.table import NUMBER, SAMPLE, Column, Table, column_of, numerals, table_of_objects
from rsgan_np.errors import InputError


@dataclass(frozen=True)
class Pairs:
    """Rows of (user, item), (user, user) or (item, name)."""

    source: str  # what messages call these rows
    left: Column
    right: Column
    values: Array | None = None
    # What is known of the values: "stars", "counts" or "yes or no"; or else just that their column
    # was "chosen" by the caller, or has an "unfamiliar" heading.
    scale: str | None = None
    times: Array | None = None
    why_no_times: str = "it has no time column"
    untimed: str = ""  # if there are times that cannot be used, the argument that leaves them out
    table: Table | None = None  # row for row, if they came from one
    lists: bool = False  # whether each line of the source was a user and their items
    right_heading: str = ""
    swapped: str = ""  # if neither heading is familiar, the argument that swaps the two ids
    notes: tuple[str, ...] = ()  # how the source was read, for the report
    unread: str = ""  # the columns that were not

    def __len__(self) -> int:
        return len(self.left.codes)

    def rows(self, keep: Array) -> Self:
        return replace(
            self,
            left=column_of(self.left.texts, self.left.codes[keep]),
            right=column_of(self.right.texts, self.right.codes[keep]),
            values=None if self.values is None else self.values[keep],
            times=None if self.times is None else self.times[keep],
            table=self.table and self.table.rows(keep),
        )

    def ask(self, question: str, answers: dict[str, str], r: int) -> InputError:
        """An error about the value of row `r`, which shows the first rows."""
        if self.table:
            return self.table.ask(question, answers, r)
        values = () if self.values is None else self.values[:4]
        rows = [(self.left.at(k), self.right.at(k), value) for k, value in enumerate(values)]
        place = f"{self.source}, at ({self.left.at(r)}, {self.right.at(r)})"
        return table_of_objects(place, rows).ask(question, answers)


def pairs_of_matrix(matrix: Any, source: str, layout: Layout, first: int) -> Pairs:
    """The ids are the row and column numbers, from `first`. An entry stored twice is a repeat."""
    if [*layout.columns] not in ([], ["2", "1"]) or layout.yes or layout.kind is NAMES:
        raise InputError(f"{source} is a matrix, so it has no names, words or columns to choose")
    entries = checked_entries(matrix.T if layout.columns else matrix, source)
    valued = (entries.data != 1).any() if layout.has_values is None else layout.has_values
    values = entries.data.astype(float) if valued else None
    notes = (f"{Path(source).name}: a matrix, with ids that count from 1",) if first else ()
    ids = numerals(entries.row + first), numerals(entries.col + first)
    return Pairs(source, *ids, values, notes=notes)


def pairs_in(table: Table, layout: Layout) -> Pairs:
    """Find the header, then the table's shape, then its columns, and read their cells."""
    grid, lists = layout.columns == ["grid"], layout.columns == ["lists"]
    table = with_header(table, layout._replace(header=True) if grid else layout)
    if not len(table):
        return Pairs(table.source, table.column(0), table.column(0))
    unasked = not layout.columns and layout.kind is not NAMES
    if layout.kind is not NAMES and (grid or lists or (unasked and _are_lists(table))):
        return _of_lists(table, layout, grid)
    if unasked and not table.header:
        _check_widths(table, layout, ends_in_id=table.width < 3)
    choice = choose(table, layout)
    _check_widths(table, layout, ends_in_id=max(k or 0 for k in choice) in choice[:2])
    pairs = _of_columns(table, layout, choice)
    if unasked and _hold_lists(pairs, layout):
        raise table.ask(
            f"each {layout.role(1)} cell seems to be a list of ids. Write one pair on each line",
            {flag(table, layout, choice): "only if each cell is really one id"},
        )
    return _with_times(pairs, table, layout, choice) if layout.kind is RATINGS else pairs


def _are_lists(table: Table) -> bool:
    """LightGCN's format: whole numbers, one line for each user, and lines of many lengths."""
    widths = np.bincount(table.widths)
    many_lengths = np.count_nonzero(widths) >= 3 and widths.max() <= 0.9 * len(table)
    if table.header or table.typed or not many_lengths:
        return False
    used = column_of(table.texts, table.cells[table.starts[0] :]).texts
    return all(map(str.isdecimal, used)) and table.one_row_each()


def _of_lists(table: Table, layout: Layout, grid: bool) -> Pairs:
    """Pair each row's first cell with each of its others; in a grid, with their headings."""
    if grid:
        _check_widths(table, layout, ends_in_id=True)
    r = np.repeat(np.arange(len(table)), table.widths)
    k = np.arange(len(r)) - (np.cumsum(table.widths) - table.widths)[r]
    codes = table.cells[table.starts[r] + k]
    filled = (k > 0) & (codes > 0)
    rows, others = table.rows(r[filled]), column_of(table.texts, codes[filled])
    right = column_of(np.array(table.header, object), k[filled]) if grid else others
    left, right = cells.ids(rows, rows.column(0), "user"), cells.ids(rows, right, layout.role(1))
    note = f"{Path(table.source).name}: each line is a user, with their {layout.role(1)}s"
    pairs = Pairs(table.source, left, right, lists=not grid, notes=(note,))
    if not grid or not len(pairs):
        return pairs
    values = _values(rows, others, layout)
    pairs = replace(pairs, values=None if layout.has_values is False else values)
    return pairs.rows(values != 0)  # as in a matrix, a zero is no pair


def _check_widths(table: Table, layout: Layout, ends_in_id: bool) -> None:
    """Spare cells are harmless only where they cannot be the rest of an id or of a number."""
    for r in np.flatnonzero(table.widths == 1)[:1]:
        if len(re.split(r"[,;|\s]+", table.row(r)[0])) == table.width > 1:
            raise InputError(f"{table.where(r)}: the file mixes separators, or a row is cut short")
    wide = np.flatnonzero(table.widths > table.width)
    spare = table.rows(wide).column(table.width)
    harmful = np.array([ends_in_id or bool(NUMBER.fullmatch(text)) for text in spare.texts], bool)
    for r in wide[harmful[spare.codes]][:1]:
        cause = f"{table.widths[r]} cells, not {table.width}. Quote a cell that holds the separator"
        if layout.kind is not NAMES and len(table.header) < 3 and table.one_row_each():
            lists = {layout.arg("columns", "lists"): "each line is a user and their list"}
            raise table.ask(cause, lists, r)
        raise InputError(f"{table.where(r)}: {cause}")


def _of_columns(table: Table, layout: Layout, choice: Choice) -> Pairs:
    def name(k: int) -> str:
        return repr(table.heading(k)[:40]) if table.heading(k) else f"column {k + 1}"

    used = {role: k for role, k in zip(layout.kind.roles, choice, strict=True) if k is not None}
    if layout.has_values is False:
        used.pop(layout.role(2), None)
    a, b = [*used.values()][:2]
    unread = ", ".join(name(k) for k in table.filled() if k not in used.values())
    note = (
        f"{Path(table.source).name}: data from {table.where(0).rpartition(', ')[2]}"
        f"{'' if table.header else ', no header'}; "
        + ", ".join(f"{role} = {name(k)}" for role, k in used.items())
        + (f"; not read: {unread}" if unread else "")
    )
    left, right = cells.ids(table, table.column(a), layout.role(0)), table.column(b)
    if layout.kind is NAMES:
        return Pairs(table.source, left, right, notes=(note,))
    pairs = Pairs(table.source, left, cells.ids(table, right, layout.role(1)), notes=(note,))
    pairs = replace(pairs, table=table, right_heading=table.heading(b), unread=unread)
    if table.header and not layout.columns and not any(layout.named(table.header)[:2]):
        pairs = replace(pairs, swapped=flag(table, layout, [b, a, *choice[2:]]))
    if (c := used.get(layout.role(2))) is None:
        return pairs
    column, heading = table.column(c), table.heading(c)
    worded = not any(map(NUMBER.fullmatch, column.texts))
    coded = says(heading, "status") and not {*column.texts} <= {"0", "1"}
    if (worded or coded) and not layout.yes:
        unclear = np.array([not cells.is_verdict(text) for text in column.texts])[column.codes]
        if unclear.any():
            r = int(unclear.argmax())
            question = f"the value {column.at(r)[:40]!r} is no rating, and no plain yes or no"
            raise table.ask(question, value_answers(table, layout, choice, c), r)
    scales = {
        "yes or no": worded or bool(layout.yes),
        "stars": says(heading, STARS),
        "counts": says(heading, COUNTS),
        "chosen": bool(layout.columns),
        "unfamiliar": not says(heading, r"\d*"),
    }
    scale = next((scale for scale, applies in scales.items() if applies), None)
    return replace(pairs, values=_values(table, column, layout), scale=scale)


def _values(table: Table, column: Column, layout: Layout) -> Array:
    """Each row's number; a yes is 1 and a no is 0."""
    if not layout.yes and not all(map(cells.is_verdict, column.texts)):
        return cells.numbers(table, column, layout.role(2))
    values = cells.verdicts(column, layout.yes or cells.YES)
    if layout.yes and not values.any() and layout.prefix != "test_":
        raise table.ask(f"no {layout.role(2)} is as {layout.arg('yes', ','.join(layout.yes))} says")
    return values


def _with_times(pairs: Pairs, table: Table, layout: Layout, choice: Choice) -> Pairs:
    """Times that are unreadable or ambiguous stop only a load that needs them."""
    if choice[3] is not None:
        try:
            return replace(pairs, times=cells.times(table, table.column(choice[3])))
        except InputError as error:
            why = str(error)
    elif len(layout.columns) < 4 and (spare := spare_times(table, layout, choice)):
        flags = (flag(table, layout, [*choice[:3], k]) for k in spare[:3])
        why = f"no one heading plainly names the time; say {' or '.join(flags)}"
    else:
        return pairs
    return replace(pairs, why_no_times=why, untimed=flag(table, layout, [*choice[:3], None]))


def _hold_lists(pairs: Pairs, layout: Layout) -> bool:
    """Whether the cells are like "bob, cat": their pieces are users, or recur in other cells."""
    if len(pairs.left.texts) < len(pairs):
        return False
    texts, of_items = pairs.right.texts[:SAMPLE], layout.kind is RATINGS
    between = r"[,;|]|(?<=\d) (?=\d)" if of_items else r"[,;|] ?| "
    lists = [{piece.strip(" []'\"") for piece in re.split(between, text)} for text in texts]
    seen = Counter(piece for pieces in lists for piece in pieces)
    ids = {piece for piece in seen if (seen[piece] > 1 if of_items else piece in layout.known)}
    listed = [
        len(pieces) > 1
        and text not in layout.known
        and (2 * len(pieces & ids) >= len(pieces) or all(map(str.isdecimal, pieces)))
        for text, pieces in zip(texts, lists, strict=True)
    ]
    return 3 * sum(listed) >= len(texts)
