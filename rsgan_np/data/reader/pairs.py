"""Read the pairs of ids in a table, with their values and times."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.dataset import UNSETTLED
from rsgan_np.data.reader import cells, shapes
from rsgan_np.data.reader.columns import Choice, choose, flag, spare_columns, value_question
from rsgan_np.data.reader.headings import NAMES, RATINGS, Layout, says
from rsgan_np.data.reader.table import SAMPLE, Column, Table
from rsgan_np.errors import InputError


@dataclass
class Pairs:
    """(user, item), (user, user) or (item, name), for each row of `table`."""

    table: Table
    shape: str  # of the source: "table", "lists", "grid" or "matrix"
    choice: Choice
    left: Column
    right: Column
    note: str  # how the source was read, for the report
    left_out: list[str]  # a sentence for each kind of row or column that was not read
    values: Array | None = None
    worded: bool = False  # whether the values were words for yes and no
    times: Array | None = None
    why_no_times: str = "it has no time column"
    untimed: str = ""  # if there are times that cannot be used, the argument that leaves them out


def pairs_in(table: Table, layout: Layout) -> Pairs:
    """Find the shape of a table of data rows, then its columns, and read their cells."""
    shape, table, choice = _shaped(table, layout)
    if layout.values == "none" and shape != "grid":
        choice[2] = None
    used = {role: k for role, k in zip(layout.kind.roles, choice, strict=True) if k is not None}
    how = f"each line is a user, with their {layout.role(1)}s"
    if shape == "matrix":
        how = "a matrix, whose ids are its row and column numbers"
    elif shape == "table":
        start = table.where(0).removeprefix(f"{table.source}, ")
        how = f"data from {start}{'' if table.header else ', no header'}; "
        how += ", ".join(f"{role} = {table.name(k)}" for role, k in used.items())
    unread = ", ".join(table.name(k) for k in table.filled if k not in choice)
    left_out = [f"not read from {table.source}: {unread}"] if unread else []

    values, worded = None, False
    if choice[2:] and choice[2] is not None:
        values, worded = _values(table, choice, layout, shape)
        unrated, above = np.isnan(values), values > (layout.max_rating or np.inf)
        zero = (values == 0) & (shape == "grid" and layout.need_likes and not layout.unrated)
        why = {"not rated": unrated, f"zeros, which {UNSETTLED}": zero, "above the top": above}
        for cause, rows in why.items():
            left_out += [f"{rows.sum():,} rows of {table.source} are {cause}"] * bool(rows.any())
        if not (kept := ~(unrated | zero | above)).all():
            table, values = table.only(kept), values[kept]
    a, b = [*used.values()][:2]
    left = cells.ids(table, a, layout.role(0))
    right = table.column(b) if layout.kind is NAMES else cells.ids(table, b, layout.role(1))
    if values is None and layout.kind is not NAMES and len(left.texts) == len(left.codes):
        listed = [text for text in right.texts[:SAMPLE] if re.search(r"[,;|]|^\d+ [\d ]+$", text)]
        if len(listed) > max(1, len(right.texts[:SAMPLE]) / 3) and not layout.columns:
            cause = f"each {layout.role(1)} cell seems to be a list of ids. Write one pair a line"
            raise table.ask(cause, {flag(table, layout, [a, b]): "only if each cell is one id"})
    note, values = f"{Path(table.source).name}: {how}", None if layout.values == "none" else values
    pairs = Pairs(table, shape, choice, left, right, note, left_out, values, worded)
    if layout.kind is RATINGS and len(table.rows):
        _add_times(pairs, layout)
    return pairs


def _shaped(table: Table, layout: Layout) -> tuple[str, Table, Choice]:
    """The source's shape, a table with a row for each pair, and the columns of that table."""
    if table.origin == "matrix":
        if layout.columns not in ([], ["2", "1"]) or layout.yes or layout.kind is NAMES:
            raise InputError(f"{table.source} is a matrix: it has no names or columns to choose")
        a, b = (1, 0) if layout.columns else (0, 1)
        return "matrix", table, [a, b, 2 if table.width > 2 else None, None]
    if not len(table.rows):
        return "empty", table, [0, 1, None, None][: len(layout.kind.roles)]
    if layout.kind is not NAMES:
        if layout.columns == ["grid"]:
            _check_widths(table, layout, strict=True)
            return "grid", shapes.from_grid(table, layout), [0, 1, 2, None]
        if layout.columns == ["lists"] or (not layout.columns and shapes.are_lists(table)):
            return "lists", shapes.from_lists(table), [0, 1, None, None]
        if not (layout.columns or table.header):
            _check_widths(table, layout, strict=len(table.filled) < 3)
    choice = choose(table, layout)
    _check_widths(table, layout, strict=max(k or 0 for k in choice) in choice[:2])
    return "table", table, choice


def _check_widths(table: Table, layout: Layout, strict: bool) -> None:
    """A spare cell may be the rest of a number or, if `strict`, of the id that ends the row."""
    for r in np.flatnonzero(table.widths != table.width).tolist():
        row = [*map(table.text, table.rows[r])]
        if len(row) == 1 and len(re.split(r"[,;|\s]+", row[0])) == table.width:
            raise InputError(f"{table.where(r)}: the file mixes separators, or a row is cut short")
        if any(spare := row[table.width :]) and (strict or cells.NUMBER.fullmatch(spare[0])):
            cause = f"{len(row)} cells, not {table.width}. Quote a cell that holds the separator"
            if layout.kind is not NAMES and len(table.header) < 3 and table.one_row_each():
                raise table.ask(cause, {layout.arg("columns", "lists"): "a user and their list"}, r)
            raise InputError(f"{table.where(r)}: {cause}")


def _values(table: Table, choice: Choice, layout: Layout, shape: str) -> tuple[Array, bool]:
    """Each row's value, or NaN if it is not rated; and whether they were words for yes and no."""
    k = choice[2] or 0
    column = table.column(k)
    words = [*map(str.lower, column.texts)]
    if layout.yes:
        values = np.array([word in map(str.lower, layout.yes) for word in words], float)
        if not values.any() and layout.prefix != "test_":
            said = layout.arg("yes", ",".join(layout.yes))
            raise InputError(f"{table.source}: no {layout.role(2)} is as {said} says")
        return values[column.codes], True
    unrated = [*cells.UNRATED, *map(str.lower, layout.unrated)]
    worded = not any(cells.NUMBER.fullmatch(text) or text in cells.FAULTS for text in column.texts)
    coded = says(table.heading(k), "status") and not {*words} <= {"0", "1"}
    if (worded or coded) and not {*words} <= {*cells.YES, *cells.NO, *unrated}:
        raise value_question(table, layout, choice, k)
    values = cells.values(table, column, unrated)
    # A row that stops before its rating may be cut short, and a link cannot be "not rated".
    cut_short = (table.widths <= k) & (table.origin != "sheet")
    missing = cut_short if layout.kind is RATINGS or shape == "grid" else np.isnan(values)
    for r in np.flatnonzero(missing)[:1]:
        raise InputError(f"{table.where(r)}: the {layout.role(2)} is missing")
    return values, worded


def _add_times(pairs: Pairs, layout: Layout) -> None:
    """Times that are unreadable or ambiguous stop only a load that needs them."""
    table, (*choice, k) = pairs.table, pairs.choice
    timely = [k for k in spare_columns(table, choice) if cells.holds(table.sample(k)) == "times"]
    try:
        if k is not None:
            pairs.times = cells.times(table, k)
        elif len(layout.columns) < 4 and (spare := layout.named(table.header)[3] or timely):
            flags = " or ".join(flag(table, layout, [*choice, k]) for k in spare[:3])
            raise InputError(f"no one heading plainly names the time; say {flags}")
    except InputError as error:
        pairs.why_no_times, pairs.untimed = str(error), flag(table, layout, [*choice, None])
