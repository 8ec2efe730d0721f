"""Tell a table's data from what lies above it: comments, titles and perhaps a header."""

import re
from dataclasses import replace

import numpy as np

from rsgan_np.data.headings import FRIENDS, Layout, family, says
from rsgan_np.data.table import NUMBER, Table

TOP = 30  # the rows, comments aside, among which the data must begin
# What all the cells of a column may have, and its heading lack.
MARKS = [re.compile(mark).search for mark in (r"\d", "@", "^[a-z]")]


def with_header(table: Table, layout: Layout) -> Table:
    """The table's data rows, with `header` filled in if it has one."""
    only_data = table.entries or (table.from_python and not layout.header)
    if not len(table) or table.header or only_data:
        return table
    first = table.column(0)
    comment = np.array([bool(re.match(r"[#%]+(\s|$)", text)) for text in first.texts])[first.codes]
    above, table = [table.row(r) for r in range(comment.argmin())], table.rows(~comment)
    rows = [table.row(r) for r in range(min(len(table), 200))]
    start, header = _named_header(rows, table.width, layout)
    if not header and above:  # as NumPy writes it: `# user item`
        last = above[-1][above[-1][0] in "#%" and len(above[-1]) > table.width :]
        header = last if len(last) == table.width and _names_both(last, layout) else []
    if not header and rows:
        titles = (_is_title(rows, r, table, layout) for r in range(min(len(rows), TOP)))
        start = next((r for r, title in enumerate(titles) if not title), 0)
        said, rest = layout.header, table.rows(slice(start, None))
        if said or (said is None and _stands_out(rest, rows[start:], layout)):
            start, header = start + 1, rows[start]
    data, first = np.arange(len(table)) >= start, table.column(0)
    for r in np.flatnonzero((first.texts == header[0])[first.codes]) if header else ():
        data[r] &= table.row(int(r)) != header  # files that were joined repeat their header
    return replace(table.rows(data), header=header)


def _named_header(rows: list[list[str]], width: int, layout: Layout) -> tuple[int, list[str]]:
    """The row after a header that names both main columns, and that header."""
    for r, cells in enumerate(rows[:TOP]):
        if _names_both(cells, layout):
            if not any(_names_both(row, layout) for row in rows[r + 1 : r + 2]):
                return r + 1, cells
        elif len(cells) == width and _is_data(rows[r:], layout):
            break
    return 0, []


def _names_both(cells: list[str], layout: Layout) -> bool:
    if layout.header is False:
        return False
    if headings := {text for text in layout.columns if not re.fullmatch(r"\d+|-|lists|grid", text)}:
        return headings <= set(cells)
    ids = [cell for cell in cells if cell in layout.known]
    if any(map(NUMBER.fullmatch, cells)) or len(ids) > 1 or re.search(r"\d", "".join(ids)):
        return False
    return all(layout.named(cells)[:2])


def _is_data(rows: list[list[str]], layout: Layout) -> bool:
    """Whether the first row has a known id, or a cell of the same family as one below it."""

    def kinds(row: list[str]) -> set[tuple[int, str]]:
        return {(k, family(cell)) for k, cell in enumerate(row[:20]) if cell}

    ours = kinds(rows[0])
    has_kin = any(ours & kinds(row) for row in rows[1:] if row != rows[0])
    return has_kin or any(cell in layout.known for cell in rows[0])


def _is_title(rows: list[list[str]], r: int, table: Table, layout: Layout) -> bool:
    filled = [cell for cell in rows[r] if cell]
    if len(rows[r]) != table.width and filled[0][0] in "#%":
        return True
    words = table.spaced and len(filled) > table.width and not layout.columns
    numbers = re.search(r"[,;|\t]\d+$|\d \d+$", filled[0][-100:])  # a row with another separator
    return (len(filled) == 1 or words) and not numbers and not _is_data(rows[r:], layout)


def _stands_out(table: Table, rows: list[list[str]], layout: Layout) -> bool:
    """Whether a first row of unfamiliar words is a header. Two signs say so; one is a question."""
    cells, below = rows[0][:50], table.rows(slice(1, None))
    filled = [cell for cell in cells if cell]
    if len(filled) > 1 and filled == [str(k) for k in range(len(filled))] and len(below):
        ids = below.sample(0)  # pandas writes 0, 1, 2 above columns that have no names
        return bool(ids) and not (cells[0] and any(map(NUMBER.fullmatch, ids)))
    if len(cells) < 2 or any(NUMBER.fullmatch(cell) or len(cell) > 100 for cell in cells):
        return False
    if not cells[0] and len(cells) > 2 and below.sample(0):  # the corner of a wide table
        return True
    if _is_data(rows, layout):
        return False
    familiar = [says(cell, "|".join(["name|id", *layout.roles.values()])) for cell in cells]
    if familiar[0] or sum(familiar) > 1:
        return True
    signs = [f"{cells[k]!r} may be a heading" for k in range(2, len(cells)) if familiar[k]]
    for k, cell in enumerate(cells):
        column = below.sample(k)
        if len(column) >= (3 if k < 2 else 1) and all(map(NUMBER.fullmatch, column)):
            signs.append(f"{cell[:40]!r} is not a number, as the cells below it are")
        elif len(column) >= 3 and _is_unlike(cell, column):
            signs.append(f"{cell[:40]!r} is unlike the cells below it")
    if _is_alone(table, rows, layout):
        signs.append("its ids occur nowhere else")
    if len(signs) == 1:
        answers = {layout.arg("header", True): "a header", layout.arg("header", False): "data"}
        raise table.ask(f"{signs[0]}. Is this row a header, or data?", answers, 0)
    return len(signs) > 1


def _is_unlike(cell: str, column: list[str]) -> bool:
    numbered_alike = len(set(map(family, column))) == 1 < len(set(column))
    return numbered_alike or any(all(map(has, column)) and not has(cell) for has in MARKS)


def _is_alone(table: Table, rows: list[list[str]], layout: Layout) -> bool:
    """Whether nearly every row but the first has an id that occurs elsewhere."""
    if layout.roles is FRIENDS:
        alone = np.array([not any(cell in layout.known for cell in row) for row in rows])
        return len(rows) > 2 and alone[1:].mean() < 0.1
    once = np.bincount(table.cells) == 1
    alone = once[table.cells[table.starts]] & once[table.cells.take(table.starts + 1, mode="clip")]
    return len(table) > 6 and alone[0] and alone[1:].mean() < 0.1
