"""Tables with a line for each user become tables with a row for each pair."""

import re
from dataclasses import replace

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
    pairs = [(r, cell) for r, row in enumerate(table.rows) for cell in row[1:] if table.text(cell)]
    rows = [(table.rows[r][0], cell) for r, cell in pairs]
    return replace(table, rows=rows, lines=[table.lines[r] for r, _ in pairs], header=())


def from_grid(table: Table, layout: Layout) -> Table:
    """Pair each row's user with each column's heading. A form's dates and names are no items."""
    dates = [k for k in table.filled if all(re.match(DATE, cell) for cell in table.sample(k))]
    words = [k for k in table.filled if holds(table.sample(k)) == "words"]
    people = [k for k in words if says(table.heading(k), "|".join(USER))]
    first = min((k for k in table.filled if k not in dates), default=0)
    user = people[0] if people and says(table.heading(first), "id|") else first
    items = [k for k in range(first + 1, table.width) if k not in dates + people]
    items = [k for k in items if table.heading(k) or table.sample(k)]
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
