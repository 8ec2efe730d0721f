"""What a column's cells look like. A look can raise a question, but never overrule a heading."""

import re

import numpy as np

from rsgan_np.data.cells import NO, is_verdict
from rsgan_np.data.headings import RATINGS, Layout, says
from rsgan_np.data.table import NUMBER, Table

DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ](\d\d){1,2}|\w+ \d+, \d{4})(?![-\d])"
MOMENT = DATE + r"|\d\d?:\d\d|\d{8,}(\.\d*)?$|1[.,]\d+[eE]\+?(09|12)$"
VALUES = ("small numbers", "numbers", "yes or no")


def holds(table: Table, k: int) -> str:
    """One of `VALUES`, "times", "one word" or "words". No single cell hides a column of values."""
    cells = table.sample(k)
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell) and not re.match(MOMENT, cell)]
    if numbers:
        typical = np.median([abs(float(cell.replace(",", "."))) for cell in numbers])
        return "small numbers" if typical <= 10 else "numbers"
    if any(re.match(MOMENT, cell) for cell in cells):
        return "times"
    if all(map(is_verdict, cells)):
        return "yes or no"
    return "one word" if len(set(cells)) == 1 < len(cells) and not table.spaced else "words"


def numbers_rows(table: Table, k: int) -> bool:
    """Whether a column is headed as row numbers are: `id`, `index`, or not at all."""
    return bool(table.header) and says(table.heading(k), "id|index|row|unnamed|")


def are_ids(table: Table, layout: Layout, filled: list[int]) -> bool:
    """Whether the first two of these columns could hold ids: not times, stars or row numbers."""
    first, second = (table.sample(k) for k in filled[:2])
    if table.width > 2 and numbers_rows(table, filled[0]):
        return False
    timed = DATE + (r"|1\d{9}$" if layout.roles is RATINGS and not table.header else "")
    if all(re.match(DATE, cell) for cell in first) or all(re.match(timed, cell) for cell in second):
        return False
    if holds(table, filled[1]) != "small numbers":
        return True
    shifted = filled[0] > 0 and not table.header  # the users' column may be the empty one
    matrix = len(filled) > 2 and {*first, *second, *table.sample(filled[2])} == {"0", "1"}
    return not (shifted or matrix or any(re.fullmatch(r"\d[.,]5", cell) for cell in second))


def may_be_wide(table: Table, layout: Layout) -> bool:
    """Whether `1 20 31` may be a user and two items, or `ann 5 1` her ratings of two."""
    if layout.has_values is not None or not table.one_row_each():
        return False
    if table.header and not table.heading(1).isdigit():
        return holds(table, 1) == "small numbers" and holds(table, 0) not in VALUES
    if table.from_python or len(table) < 3 or table.width != 3 or holds(table, 2) == "times":
        return False
    whole = all(map(str.isdecimal, table.sample(1) + table.sample(2)))
    return whole and max(map(int, table.sample(2))) > (5 if layout.roles is RATINGS else 1)


def may_say_no(table: Table, layout: Layout, ids: list[int], k: int) -> bool:
    """Whether leaving column `k` unread might make a like, or a link, of a row that says no."""
    cells, contents = {cell.lower() for cell in table.sample(k)}, holds(table, k)
    if contents == "small numbers":
        return len(cells) > 1 and (layout.roles is RATINGS or any(c[0] in "-0" for c in cells))
    if contents == "times" or says(table.heading(k), "source|device|gender"):
        return False
    judged = r"[★⭐👎]|not |\d(\.5)? ?(stars?|/ ?(5|10))$"
    if len(cells) <= 10 and any(cell in NO or re.match(judged, cell) for cell in cells):
        return True
    # Any two words may be a yes and a no, unless they go with an id, as a genre goes with a film.
    words = table.column(k)
    if len(words.texts) != 2 or contents == "numbers":
        return False
    varies = [
        len(np.unique(2 * column.codes + words.codes)) > len(column.texts)
        for column in map(table.column, ids)
    ]
    return all(varies) if layout.roles is RATINGS else any(varies)
