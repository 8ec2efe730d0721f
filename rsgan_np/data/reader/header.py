"""Tell a table's data from the rest: blank rows, comments, titles and perhaps a header."""

import re
from dataclasses import replace

from rsgan_np.data.reader.cells import NUMBER, holds
from rsgan_np.data.reader.headings import NAMES, Layout, says
from rsgan_np.data.reader.table import Table
from rsgan_np.errors import InputError

Rows = list[list[str]]
COMMENT = re.compile(r" *[#%]+(\s|$)")
TRAITS = (r"\d", "@", "^[a-z]")  # what all the cells of a column may have, and its heading lack


def with_header(table: Table, layout: Layout) -> Table:
    """The table's data rows, with `header` filled in if it has one."""
    if table.header or table.origin == "matrix" or (table.origin == "python" and not layout.header):
        return table
    opening = table.top[0][table.origin == "spaced" :] if len(table.rows) else []
    if isinstance(table.rows, list) and table.origin != "python":  # an array has no blank rows
        table = table.only([any(map(str.strip, r)) and not COMMENT.match(r[0]) for r in table.rows])
    start, has_header = _start(table, table.top[:200], layout)
    header = [*map(table.text, table.rows[start])] if has_header else []
    if not header and len(opening) == table.width and _names_both(opening, layout):
        header = opening  # NumPy writes its header as a comment: `# user item`
    first = start + has_header
    data = replace(table, rows=table.rows[first:], lines=table.lines[first:], header=header)
    if has_header and (data.cells(0) == table.rows[start][0]).any():  # as in files that were joined
        return data.only([[*row] != [*table.rows[start]] for row in data.rows])
    return data


def _start(table: Table, rows: Rows, layout: Layout) -> tuple[int, bool]:
    """Which of the top rows begins the table, and whether it is a header."""
    for r, cells in enumerate(rows[:30]):
        if _names_both(cells, layout):
            if not any(_names_both(row, layout) for row in rows[r + 1 : r + 2]):
                return r, True
        elif len(cells) == table.width and _is_data(rows[r:], layout):
            break
    for r, cells in enumerate(rows[:30]):
        # A title is one cell, a sentence that was split at its spaces, or a remark after a #.
        sentence = table.origin == "spaced" and len(cells) > table.width and not layout.columns
        short = len([*filter(None, cells)]) == 1 and not re.search(r"([,;|\t]|\d )\d+$", cells[0])
        remark = cells[0].startswith("#") and len(cells) != table.width
        if not (short or sentence or remark) or _is_data(rows[r:], layout):
            said = layout.header
            return r, _is_header(table, rows[r:], layout) if said is None else said
    return 0, False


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


def _is_header(table: Table, rows: Rows, layout: Layout) -> bool:
    """Whether a row that does not name both ids is a header all the same. If it may be, ask."""
    cells, *below = rows
    if layout.columns == ["grid"]:  # its headings are items, which may be numbers
        if layout.named(cells)[0] or not cells[0] or holds(cells[1:]) != "values":
            return True
        raise _question(table, cells, layout)
    numbers = [*map(str, range(len(cells)))]
    if below and cells in (numbers, ["", *numbers[:-1]]):  # as pandas heads unnamed columns
        return not (cells[0] and NUMBER.fullmatch(below[0][0]))
    if not below or any(map(NUMBER.fullmatch, cells)) or _is_data(rows, layout):
        return False
    familiar = [
        k for n, columns in enumerate(layout.named(cells)) for k in columns if n < 2 or k > 1
    ]
    # It is unlike the rest if it lacks a trait of a whole column, or if only its cells are new.
    repeating = [_is_data([row, *below], layout) for row in below[:20]]
    unlike = sum(repeating) > max(3, len(repeating) / 2)
    for k, cell in enumerate(cells):
        column = [row[k] for row in below if row[k:] and row[k]]
        if cell and len(column) >= (3 if k < 2 else 1):
            shared = [trait for trait in TRAITS if all(re.search(trait, text) for text in column)]
            unlike |= not all(re.search(trait, cell) for trait in shared)
    if 0 in familiar or says(cells[0], "id") or (unlike and (familiar or layout.kind is NAMES)):
        return True
    if unlike or familiar:
        raise _question(table, cells, layout)
    return False


def _question(table: Table, cells: list[str], layout: Layout) -> InputError:
    header = f"a header, above the {layout.role(0)} and then the {layout.role(1)}"
    answers = {layout.arg("header", True): header, layout.arg("header", False): "data"}
    return table.ask(f"is the row that begins with {cells[0][:40]!r} a header?", answers)
