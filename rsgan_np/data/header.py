"""Tell a table's data from what lies above it: comments, titles and perhaps a header."""

import re
from dataclasses import replace

import numpy as np

from rsgan_np.data.headings import FRIENDS, NAMES, Layout, says
from rsgan_np.data.table import NUMBER, Table

Rows = list[list[str]]
TOP = 30  # the rows, comments aside, among which the data must begin
MARKS = (r"\d", "@", "^[a-z]")  # what all the cells of a column may have, and its heading lack


def with_header(table: Table, layout: Layout) -> Table:
    """The table's data rows, with `header` filled in if it has one."""
    if not len(table) or table.header or (table.from_python and not layout.header):
        return table
    comment = table.column(0).matches(r"[#%]+(\s|$)")
    above, table = [table.row(r) for r in range(comment.argmin())], table.rows(~comment)
    start, header = _top(table, layout) if len(table) else (0, [])
    if above and not header:  # NumPy writes its header as a comment: `# user item`
        last = above[-1][-table.width :]
        fits = above[-1][: -table.width] in ([], ["#"], ["%"])
        header = last if fits and _names_both(last, layout) else []
    data, first = np.arange(len(table)) >= start, table.column(0)
    for r in np.flatnonzero((first.texts == header[0])[first.codes]) if header else ():
        data[r] &= table.row(int(r)) != header  # files that were joined repeat their header
    return replace(table.rows(data), header=header)


def _top(table: Table, layout: Layout) -> tuple[int, list[str]]:
    """The first row of data, and the header. All else above the data is a title."""
    rows = [table.row(r) for r in range(min(len(table), 200))]
    for r, cells in enumerate(rows[:TOP]):
        if _names_both(cells, layout):
            if not any(_names_both(row, layout) for row in rows[r + 1 : r + 2]):
                return r + 1, cells
        elif len(cells) == table.width and _is_data(rows[r:], layout):
            break
    r = next((r for r in range(len(rows[:TOP])) if not _is_title(rows[r:], table, layout)), 0)
    said, rest = layout.header, table.rows(slice(r, None))
    is_header = _stands_out(rest, rows[r:], layout) if said is None else said
    return (r + 1, rows[r]) if is_header else (r, [])


def _names_both(cells: list[str], layout: Layout) -> bool:
    """Whether a row has the headings that the caller gave, or else names both main roles."""
    if layout.header is False:
        return False
    if headings := {text for text in layout.columns if not re.fullmatch(r"\d+|-|lists|grid", text)}:
        return headings <= set(cells)
    ids = [cell for cell in cells if cell in layout.known]  # as in a link from user1 to user2
    if any(map(NUMBER.fullmatch, cells)) or len(ids) > 1 or re.search(r"\d", "".join(ids)):
        return False
    return all(layout.named(cells)[:2])


def _is_data(rows: Rows, layout: Layout) -> bool:
    """Whether the first row has a known id, or a cell that recurs below it but for its digits."""

    def forms(row: list[str]) -> set[tuple[int, str]]:
        return {(k, re.sub(r"\d+", "0", cell[:100])) for k, cell in enumerate(row[:20]) if cell}

    first = forms(rows[0])
    recurs = any(first & forms(row) for row in rows[1:] if row != rows[0])
    return recurs or any(cell in layout.known for cell in rows[0])


def _is_title(rows: Rows, table: Table, layout: Layout) -> bool:
    """Whether the first row is one cell, or a sentence that was split at its spaces."""
    cells = [cell for cell in rows[0] if cell]
    if len(rows[0]) != table.width and cells[0][0] in "#%":
        return True
    sentence = table.spaced and len(cells) > table.width and not layout.columns
    other_separator = re.search(r"([,;|\t]|\d )\d+$", cells[0][-100:])
    return (len(cells) == 1 or sentence) and not other_separator and not _is_data(rows, layout)


def _stands_out(table: Table, rows: Rows, layout: Layout) -> bool:
    """Whether a first row of unfamiliar words is a header. Two signs say so; one is a question."""
    cells, below = rows[0][:50], table.rows(slice(1, None))
    if not len(below) or len(cells) < 2:
        return False
    if not cells[0] and len(cells) > 2 and below.sample(0):  # the corner above row numbers
        return not any(map(NUMBER.fullmatch, cells)) or cells[1:3] == ["0", "1"]
    if cells == [str(k) for k in range(len(cells))]:  # what pandas calls columns with no names
        return not any(map(NUMBER.fullmatch, below.sample(0)))
    if any(map(NUMBER.fullmatch, cells)) or _is_data(rows, layout):
        return False
    named = layout.named(cells)
    if says(cells[0], "name|id") or any(0 in columns for columns in named):
        return True
    familiar = [k for role, columns in enumerate(named) for k in columns if role < 2 or k >= 2]
    signs = [f"{cells[k]!r} may be a heading" for k in familiar]
    for k, cell in enumerate(cells):
        column = below.sample(k)
        marks = [mark for mark in MARKS if all(re.search(mark, text) for text in column)]
        if len(column) >= (3 if k < 2 else 1) and not all(re.search(m, cell) for m in marks):
            signs.append(f"{cell[:40]!r} is unlike the cells below it")
    if _is_alone(table, rows, layout):
        signs.append("its ids occur nowhere else")
    if len(signs) == 1 and layout.kind is not NAMES:  # there, an unknown id would name nothing
        answers = {layout.arg("header", True): "a header", layout.arg("header", False): "data"}
        raise table.ask(f"{signs[0]}. Is this row a header, or data?", answers, 0)
    return bool(signs)


def _is_alone(table: Table, rows: Rows, layout: Layout) -> bool:
    """Whether the first row has no id that occurs elsewhere, though most rows have one."""
    if layout.kind is FRIENDS:
        alone = np.array([not any(cell in layout.known for cell in row) for row in rows])
        return bool(alone.mean() < 0.4)
    once = np.bincount(table.cells) == 1
    alone = once[table.cells[table.starts]] & once[table.cells.take(table.starts + 1, mode="clip")]
    return bool(alone[0] and alone.mean() < 0.2)
