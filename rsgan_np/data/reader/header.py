"""Find where a table's data begins: below any comments and titles, and perhaps a header."""

import re
from dataclasses import replace

import numpy as np

from rsgan_np.data.reader.headings import NO, NUMBER, UNRATED, YES, named, says
from rsgan_np.data.reader.table import Said, Table

COMMENT = re.compile(r" *[#%]+(\s|$)")


def with_header(table: Table) -> Table:
    """The table's data rows, with `header` filled in if it has one."""
    said = table.said
    if table.header or table.origin == "matrix" or (table.origin == "python" and not said.header):
        return table
    above: list[str] = []  # the last comment before the table
    if table.rows.ndim == 1 and table.origin != "python":  # a 2-D array has no blank rows
        kept = [any(map(str.strip, row)) and not COMMENT.match(row[0]) for row in table.rows]
        if any(kept) and not kept[0]:
            above = [
                table.text(cell)
                for cell in table.rows[kept.index(True) - 1]
                if cell not in ("#", "%")
            ]
        table = table.only(np.array(kept, bool))
    r, is_header = _start(table, table.top[:200])
    if not is_header:  # NumPy writes its header as a comment, such as `# user item`
        fits = len(above) == table.width and _names_both(above, said)
        return replace(table.only(slice(r, None)), header=above if fits else ())
    data, header = table.only(slice(r + 1, None)), list(table.rows[r])
    if (data.cells(0) == header[0]).any():  # files that were joined repeat their header
        data = data.only(np.array([list(row) != header for row in data.rows]))
    return replace(data, header=[table.text(cell) for cell in header])


def _start(table: Table, rows: list[list[str]]) -> tuple[int, bool]:
    """Which of the top rows begins the table, and whether it is a header."""
    said = table.said
    for r, cells in enumerate(rows[:30]):
        if _names_both(cells, said):  # so may a title, as in "Users, items, ratings"
            if not any(_names_both(row, said) for row in rows[r + 1 : r + 2]):
                return r, True
        elif len(cells) == table.width and _is_data(rows[r:], said):
            break
    for r, cells in enumerate(rows[:30]):
        # A title is one cell, a sentence that was split at its spaces, or a remark after a #.
        short = len(cells) - cells.count("") == 1 and not re.search(r"([,;|\t]|\d )\d+$", cells[0])
        sentence = table.origin == "spaced" and len(cells) > table.width and not said.columns
        remark = cells[0].startswith("#") and len(cells) != table.width
        if not (short or sentence or remark) or _is_data([cells[:2], *rows[r + 1 :]], said):
            return r, _is_header(table, rows[r:]) if said.header is None else said.header
    return 0, False


def _names_both(cells: list[str], said: Said) -> bool:
    """Whether a row has the headings that the caller gave, or else names both ids."""
    if headings := {text for text in said.columns if not re.fullmatch(r"\d+|-|lists|grid", text)}:
        return headings <= set(cells) and said.header is not False
    ids = [cell for cell in cells if cell in said.known]  # as in a link from user1 to user2
    if any(map(NUMBER.fullmatch, cells)) or len(ids) > 1 or re.search(r"\d", "".join(ids)):
        return False
    return all(named(cells, said.kind, said.item_heading)[:2]) and said.header is not False


def _is_data(rows: list[list[str]], said: Said) -> bool:
    """Whether the first row has a known id, or a cell that recurs below it but for its digits."""

    def forms(row: list[str]) -> set[tuple[int, str]]:
        return {(k, re.sub(r"\d+", "0", cell[:100])) for k, cell in enumerate(row[:20]) if cell}

    first = forms(rows[0])
    recurs = any(first & forms(row) for row in rows[1:] if row != rows[0])
    return recurs or any(cell in said.known for cell in rows[0])


def _is_header(table: Table, rows: list[list[str]]) -> bool:
    """Whether a row that does not name both ids is a header all the same. If it may be, ask."""
    (cells, *below), said = rows, table.said
    left, right, value, time = named(cells, said.kind, said.item_heading)
    numbers = [str(k) for k in range(len(cells))]
    if said.columns == ["grid"]:  # its headings are items, which may be numbers
        marks = [NUMBER.fullmatch(c) or c.lower() in YES | NO | UNRATED for c in cells[1:]]
        if left or time or says(cells[0], "name|id|") or not any(marks):
            return True
    elif below and cells in (numbers, ["", *numbers[:-1]]):  # as pandas heads unnamed columns
        return not (cells[0] and NUMBER.fullmatch(below[0][0]))
    elif not below or any(map(NUMBER.fullmatch, cells)) or _is_data(rows, said):
        return False
    else:
        familiar = left + right + [k for k in value + time if k != 1]
        unlike = _is_unlike(cells, below, said)
        if 0 in left + right or says(cells[0], "name|id") or (familiar and unlike):
            return True
        if not familiar and not unlike:
            return False
    header = f"a header, above the {table.roles[0]} and then the {table.roles[1]}"
    answers = {table.arg("header", True): header, table.arg("header", False): "data"}
    raise table.ask(f"is the row that begins with {cells[0][:40]!r} a header?", answers)


def _is_unlike(cells: list[str], below: list[list[str]], said: Said) -> bool:
    """Whether a row lacks a trait of a whole column, or is new where most other rows recur."""
    for k, cell in enumerate(cells):
        column = [row[k] for row in below if k < len(row) and row[k]]
        if cell and len(column) >= (3 if k < 2 else 1):  # two ids may be alike by chance
            for trait in r"\d", "@", "^[a-z]":
                if all(re.search(trait, text) for text in column) and not re.search(trait, cell):
                    return True
    recurring = [_is_data([row, *below], said) for row in below[:20]]
    return sum(recurring) > max(3, len(recurring) / 2)
