"""What a column's cells look like. A look can raise a question, but never overrule a heading."""

import re
from collections.abc import Sequence

import numpy as np

from rsgan_np.data.cells import YES, is_verdict
from rsgan_np.data.headings import PERSON, RATINGS, THING, Layout, says
from rsgan_np.data.likes import like_rule
from rsgan_np.data.table import NUMBER, Table

DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ](\d\d){1,2}|\w+ \d+, \d{4})(?![-\d])"
MOMENT = DATE + r"|\d\d?:\d\d|\d{8,}(\.\d*)?$|1[.,]\d+[eE]\+?(09|12)$"
VALUES = ("small numbers", "numbers", "yes or no")


def holds(table: Table, k: int) -> str:
    """One of `VALUES`, "times" or "words". No single cell hides a column of values."""
    cells = table.sample(k)
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell) and not re.match(MOMENT, cell)]
    if numbers:
        typical = np.median([abs(float(cell.replace(",", "."))) for cell in numbers])
        return "small numbers" if typical <= 10 else "numbers"
    if any(re.match(MOMENT, cell) for cell in cells):
        return "times"
    return "yes or no" if all(map(is_verdict, cells)) else "words"


def numbers_rows(table: Table, k: int) -> bool:
    """Whether a column is headed as row numbers are: `id`, `index`, or not at all."""
    return bool(table.header) and says(table.heading(k), "id|index|unnamed|")


def spare_columns(table: Table, chosen: Sequence[int | None]) -> list[int]:
    """The columns that are not chosen, but for row numbers."""
    return [k for k in table.filled() if k not in chosen and not numbers_rows(table, k)]


def are_ids(table: Table, layout: Layout, left: int, right: int) -> bool:
    """Whether two columns could hold ids, and not row numbers, times or stars."""
    first, second = table.sample(left), table.sample(right)
    timed = DATE + (r"|1\d{9}$" if layout.kind is RATINGS and not table.header else "")
    small = holds(table, right) == "small numbers"
    return not (
        (table.width > 2 and numbers_rows(table, left))
        or all(re.match(DATE, cell) for cell in first)
        or all(re.match(timed, cell) for cell in second)
        or (small and any(re.fullmatch(r"\d[.,]5", cell) for cell in second))
        or (small and left > 0 and not table.header)  # the users' column may be the empty one
    )


def may_be_wide(table: Table, layout: Layout) -> bool:
    """Whether `0 1 0` may be a row of a matrix, `ann 5 1` two ratings, or `1 20 31` two items."""
    if {cell for k in range(3) for cell in table.sample(k)} == {"0", "1"} and table.width > 2:
        return True
    if layout.has_values is not None or not table.one_row_each():
        return False
    worded = table.header and not table.heading(1).isdigit()
    if worded and holds(table, 1) == "small numbers" and holds(table, 0) not in VALUES:
        return True
    if table.from_python or len(table) < 3 or table.width != 3 or holds(table, 2) == "times":
        return False
    whole = all(map(str.isdecimal, table.sample(1) + table.sample(2)))
    return whole and max(map(int, table.sample(2))) > (5 if layout.kind is RATINGS else 1)


def is_remark(table: Table, k: int, after_value: bool) -> bool:
    """Whether a further column is harmless words: they follow the value, or never vary."""
    constant = len(table) > 1 and len({*table.sample(k)}) == 1
    return holds(table, k) == "words" and not table.spaced and (after_value or constant)


def may_say_no(table: Table, layout: Layout, ids: list[int], k: int) -> bool:
    """Whether leaving column `k` unread might make a like, or a link, of a row that says no.

    Numbers might, unless they are plainly counts. So might a few words in any language, unless
    they only describe an id, as a genre describes a film.
    """
    cells, contents = table.column(k), holds(table, k)
    if contents == "times" or says(table.heading(k), "genre|category|source|device"):
        return False
    if contents == "yes or no":
        return not {*map(str.lower, cells.texts)} <= YES
    if contents != "words":
        numerals = filter(NUMBER.fullmatch, table.sample(k))
        values = np.array([float(cell.replace(",", ".")) for cell in numerals]).clip(-1, 11)
        rule = like_rule(values, None)
        graded = layout.kind is RATINGS and np.ptp(values) > 0 and (rule.stars or rule.doubt)
        return bool(graded or values.min() <= 0)

    def describes(column: int) -> bool:
        """Each id has one word, and the heading or some repeats show this to be no chance."""
        names, codes = table.column(column)
        pairs = np.unique(codes.astype(np.int64) * len(cells.texts) + cells.codes)
        shown = says(table.heading(k), f"({PERSON}|{THING}).+") or len(table) >= len(names) + 5
        return len(pairs) == len(names) and shown

    few = 2 <= len(cells.texts) <= np.clip(len(table) - 1, 2, 10)
    return few and not any(map(describes, ids))
