"""Tables with a line for each user become tables with a row for each pair."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from rsgan_np.data.reader.cells import DATE, holds
from rsgan_np.data.reader.headings import USER, Layout, says
from rsgan_np.data.reader.table import Table


def are_lists(table: Table) -> bool:
    """LightGCN's format: whole numbers, one line for each user, and lines of many lengths."""
    lengths = np.bincount(table.widths)
    many_lengths = np.count_nonzero(lengths) >= 3 and lengths.max() <= 0.9 * len(table.rows)
    if table.header or table.origin not in ("text", "spaced") or not many_lengths:
        return False
    return all("".join(row).isdecimal() for row in table.top) and table.one_row_each()


def from_lists(table: Table) -> Table:
    """Pair each row's first cell with each of its others."""
    users = np.repeat(table.cells(0), table.widths - 1)
    others = np.fromiter(chain.from_iterable(row[1:] for row in table.rows), table.cells(0).dtype)
    rows, lines = np.column_stack([users, others]), np.repeat(table.lines, table.widths - 1)
    table = replace(table, rows=rows, lines=lines, header=())
    texts, codes = table.column(1)
    return table.only((texts != "")[codes])


def from_grid(table: Table, layout: Layout) -> Table:
    """Pair each row's user with each column's heading. A form's dates and names are no items."""
    dates = [k for k in table.filled if all(re.match(DATE, cell) for cell in table.sample(k))]
    words = [k for k in table.filled if holds(table.sample(k)) == "words"]
    people = [k for k in words if says(table.heading(k), "|".join(USER))]
    first = min((k for k in table.filled if k not in dates), default=0)
    is_user = first in words or says(table.heading(first), "|".join(USER))
    user = first if is_user or not people else people[0]
    items = [k for k in range(table.width) if k not in [user, *dates, *people]]
    items = [k for k in items if table.heading(k) or table.sample(k)]
    items = [k for k in items if k > user or not says(table.heading(k), "id|")]  # row numbers
    rows = np.empty((len(table.rows), len(items), 3), object)
    for place, k in enumerate(items):
        item = table.heading(k) if table.header else place + 1
        rows[:, place, 0], rows[:, place, 1], rows[:, place, 2] = (
            table.cells(user),
            item,
            table.cells(k),
        )
    lines = np.repeat(table.lines, len(items))
    return replace(table, rows=rows.reshape(-1, 3), lines=lines, header=())
