"""Rearrange matrices, lists of items and wide tables so that each row holds one pair."""

from dataclasses import replace

import numpy as np

from rsgan_np.data.reader.cells import DATE, NUMBER, RATING_LIKE
from rsgan_np.data.reader.columns import ChosenColumns, choose_columns
from rsgan_np.data.reader.headings import USER, heading_is
from rsgan_np.data.reader.table import Table


def as_pair_rows(table: Table) -> tuple[Table, ChosenColumns]:
    """Return the table with one pair a row, and the columns to read."""
    options = table.options
    if table.origin == "matrix":
        if options.columns not in ([], ["2", "1"]) or options.yes or options.kind == "names":
            raise table.error("it is a matrix, and has no names or columns to choose")
        left, right = (1, 0) if options.columns else (0, 1)
        return table, ChosenColumns(left, right, 2 if table.width > 2 else None)
    if not len(table.rows):
        return table, ChosenColumns(0, 1)
    if options.kind != "names" and (options.columns == ["lists"] or _are_lists(table)):
        return _from_lists(table), ChosenColumns(0, 1)
    if options.kind != "names" and options.columns == ["grid"]:
        _check_widths(table, ends_in_id=True)
        return _from_grid(table), ChosenColumns(0, 1, 2)
    choice = choose_columns(table)
    _check_widths(table, ends_in_id=max(k for k in choice if k is not None) in choice[:2])
    return table, choice


def _check_widths(table: Table, ends_in_id: bool) -> None:
    """Refuse a row with extra cells if they could be the rest of its last number or id."""
    for r in np.flatnonzero(table.widths > table.width).tolist():
        spare = [table.text(cell) for cell in table.rows[r][table.width :]]
        if any(spare) and (ends_in_id or NUMBER.fullmatch(spare[0])):
            remedy = f"Quote a cell with a separator in it, or say {table.arg('columns', 'lists')}"
            raise table.error(f"{table.widths[r]} cells, not {table.width}. {remedy}", r)


def _are_lists(table: Table) -> bool:
    """Whether this is LightGCN's format: whole numbers, a line for each user, of many lengths."""
    if table.options.columns or table.header or not table.is_text:
        return False
    counts = np.bincount(table.widths)
    many_lengths = np.count_nonzero(counts) >= 3 and counts.max() <= 0.9 * len(table.rows)
    whole = all("".join(row).isdecimal() for row in table.top)
    return bool(many_lengths and whole and table.one_row_each())


def _from_lists(table: Table) -> Table:
    """Pair each row's first cell with each of its others."""
    users = np.repeat(table.cells(0), table.widths - 1)
    others = np.fromiter((cell for row in table.rows for cell in row[1:]), users.dtype)
    rows, lines = np.column_stack([users, others]), np.repeat(table.lines, table.widths - 1)
    options = table.options._replace(columns=["lists"])
    table = replace(table, rows=rows, lines=lines, header=(), options=options)
    texts, codes = table.column(1)
    return table.select((texts != "")[codes])


def _from_grid(table: Table) -> Table:
    """Turn a wide table into (user, item, value) rows, where each column's heading is an item.

    Columns of dates, names and emails, such as an online form adds, are not items.
    """
    columns = [k for k in range(min(table.width, 50)) if not table.all_match(k, DATE)]
    first, person = min(columns, default=0), "|".join([*USER, "name"])
    words = [k for k in columns if table.kind_of(k) == "words"]
    people = [k for k in columns if heading_is(table.heading(k), person) and k in [first, *words]]
    # Take the most varied of these columns, as another may say "anonymous" in every row.
    user = max(people, key=lambda k: len(table.column(k).texts), default=0)
    if first in words and first not in people:
        user = first
    if table.all_match(user, RATING_LIKE) and not heading_is(table.heading(user), f"{person}|id|"):
        raise table.error(f"{table.name(user)} seems to hold ratings. Head a column of ids 'user'")
    items = [k for k in [*columns, *range(50, table.width)] if k not in [user, *people]]
    if user > 0 and 0 in items and heading_is(table.heading(0), "id|"):  # row numbers
        items.remove(0)
    rows, users = np.empty((len(table.rows), len(items), 3), object), table.cells(user)
    for place, k in enumerate(items):
        rows[:, place, 0], rows[:, place, 2] = users, table.cells(k)
        rows[:, place, 1] = table.heading(k) if table.header else place + 1
    lines = np.repeat(table.lines, len(items))
    return replace(table, rows=rows.reshape(-1, 3), lines=lines, header=())
