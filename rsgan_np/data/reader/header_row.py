"""Find where a table's data begins: below any comments and titles, and perhaps a header."""

import re
from dataclasses import replace

import numpy as np

from rsgan_np.data.reader.cells import NO, NUMBER, UNRATED, YES
from rsgan_np.data.reader.headings import columns_by_heading, heading_is
from rsgan_np.data.reader.table import Options, Table

COMMENT = re.compile(r" *[#%]+(\s|$)")


def with_header(table: Table) -> Table:
    """Return the table with only its data rows, and with `header` filled in if it has one."""
    options = table.options
    only_data = table.origin == "matrix" or (table.origin == "python" and not options.header)
    if table.header or only_data:
        return table
    above: list[str] = []  # the last comment before the table
    if table.rows.ndim == 1 and table.origin != "python":  # a 2-D array has no blank rows
        kept = [any(map(str.strip, row)) and not COMMENT.match(row[0]) for row in table.rows]
        if any(kept) and not kept[0]:
            comment = table.rows[kept.index(True) - 1]
            above = [table.text(cell) for cell in comment if cell not in ("#", "%")]
        table = table.select(np.array(kept, bool))
    r, is_header = _first_row(table, table.top[:200])
    if not is_header:  # NumPy writes its header as a comment, such as `# user item`
        fits = len(above) == table.width and _has_id_headings(above, options)
        return replace(table.select(slice(r, None)), header=above if fits else ())
    data, header = table.select(slice(r + 1, None)), list(table.rows[r])
    if (data.cells(0) == header[0]).any():  # files that were joined repeat their header
        data = data.select(np.array([list(row) != header for row in data.rows]))
    return replace(data, header=[table.text(cell) for cell in header])


def _first_row(table: Table, rows: list[list[str]]) -> tuple[int, bool]:
    """Return the index of the first row below any titles, and whether that row is a header."""
    options = table.options
    for r, cells in enumerate(rows[:30]):
        if _has_id_headings(cells, options):  # a title such as "Users, items" passes too
            if not any(_has_id_headings(row, options) for row in rows[r + 1 : r + 2]):
                return r, True
        elif len(cells) == table.width and _is_data(rows[r:], options):
            break
    for r, cells in enumerate(rows[:30]):
        # A title is one cell, a sentence that was split at its spaces, or a remark after a #.
        short = len(cells) - cells.count("") == 1 and not re.search(r"([,;|\t]|\d )\d+$", cells[0])
        sentence = table.origin == "spaced" and len(cells) > table.width and not options.columns
        remark = cells[0].startswith("#") and len(cells) != table.width
        if not (short or sentence or remark) or _is_data([cells[:2], *rows[r + 1 :]], options):
            return r, _is_header(table, rows[r:]) if options.header is None else options.header
    return 0, False


def _has_id_headings(cells: list[str], options: Options) -> bool:
    """Whether a row has the headings that the caller gave, or else known headings for both ids."""
    if options.header is False:
        return False
    headings = {text for text in options.columns if not re.fullmatch(r"\d+|-|lists|grid", text)}
    if headings:
        return headings <= set(cells)
    ids = [cell for cell in cells if cell in options.known]  # as in a link from user1 to user2
    if any(map(NUMBER.fullmatch, cells)) or len(ids) > 1 or re.search(r"\d", "".join(ids)):
        return False
    return all(columns_by_heading(cells, options.kind, options.item_heading)[:2])


def _is_data(rows: list[list[str]], options: Options) -> bool:
    """Whether the first of `rows` looks like data.

    It does if it has a known id, or a cell that recurs lower in its column. Numbers count as equal
    here, so u1 recurs as u27.
    """

    def forms(row: list[str]) -> set[tuple[int, str]]:
        return {(k, re.sub(r"\d+", "0", cell[:100])) for k, cell in enumerate(row[:20]) if cell}

    first = forms(rows[0])
    recurs = any(first & forms(row) for row in rows[1:] if row != rows[0])
    return recurs or any(cell in options.known for cell in rows[0])


def _is_header(table: Table, rows: list[list[str]]) -> bool:
    """Decide whether a first row without known headings for both ids is a header, or ask.

    It is one if it begins with a heading for an id, or if it both has a known heading and differs
    from the rows below. If only one of those two holds, the caller is asked.
    """
    (cells, *below), options = rows, table.options
    left, right, value, time = columns_by_heading(cells, options.kind, options.item_heading)
    numbers = [str(k) for k in range(len(cells))]
    if options.columns == ["grid"]:  # its headings are items, which may be numbers
        marks = [NUMBER.fullmatch(c) or c.lower() in YES | NO | UNRATED for c in cells[1:]]
        if left or time or heading_is(cells[0], "name|id|") or not any(marks):
            return True
    elif below and cells in (numbers, ["", *numbers[:-1]]):  # as pandas heads unnamed columns
        return not (cells[0] and NUMBER.fullmatch(below[0][0]))
    elif not below or any(map(NUMBER.fullmatch, cells)) or _is_data(rows, options):
        return False
    else:
        familiar = left + right + [k for k in value + time if k != 1]
        unlike = _differs_from_rows_below(cells, below, options)
        if 0 in left + right or heading_is(cells[0], "name|id") or (familiar and unlike):
            return True
        if not familiar and not unlike:
            return False
    header = f"a header, above the {table.roles[0]} and then the {table.roles[1]}"
    answers = {table.arg("header", True): header, table.arg("header", False): "data"}
    raise table.ask(f"is the row that begins with {cells[0][:40]!r} a header?", answers)


def _differs_from_rows_below(cells: list[str], below: list[list[str]], options: Options) -> bool:
    """Whether a row stands out from those below it.

    It does if a cell lacks what all the others in its column have (a digit, an @, or a small first
    letter), or if most other rows have a cell that recurs.
    """
    for k, cell in enumerate(cells):
        column = [row[k] for row in below if k < len(row) and row[k]]
        if cell and len(column) >= (3 if k < 2 else 1):  # two ids may be alike by chance
            for trait in r"\d", "@", "^[a-z]":
                if all(re.search(trait, text) for text in column) and not re.search(trait, cell):
                    return True
    recurring = [_is_data([row, *below], options) for row in below[:20]]
    return sum(recurring) > max(3, len(recurring) / 2)
