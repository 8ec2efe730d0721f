"""Choose each role's column: as the caller says, by heading, or by position in a usual shape."""

import re

import numpy as np

from rsgan_np.data.cells import NO, is_verdict
from rsgan_np.data.headings import FRIENDS, NAMES, RATINGS, Layout, family, says
from rsgan_np.data.table import NUMBER, Table
from rsgan_np.errors import InputError

Choice = list[int | None]  # a column for each role
DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ](\d\d){1,2}|\w+ \d+, \d{4})(?![-\d])"
MOMENT = DATE + r"|\d\d?:\d\d|\d{8,}(\.\d*)?$|1[.,]\d+[eE]\+?(09|12)$"
ROW_NUMBER = "id|index|row|unnamed|"  # or no heading at all
VALUES = ("small numbers", "numbers", "yes or no")


def choose(table: Table, layout: Layout) -> Choice:
    """Headings fill in any role that the caller left out; position counts only if neither does."""
    if table.entries and not layout.columns:
        return [0, 1, 2 if table.width > 2 else None, None]
    told = _as_told(table, layout)
    found = layout.named(["" if k in told else cell for k, cell in enumerate(table.header)])
    found[: len(told)] = [[] if k is None else [k] for k in told]
    if layout.has_values is False:
        found[2] = []
    choice: Choice = [columns[0] if len(columns) == 1 else None for columns in found]
    for n, columns in enumerate(found[:3]):  # a tie for the time matters only to who needs it
        if len(columns) > 1:
            guess = _guess(table, [each[0] if each else None for each in found])
            flags = (flag(table, layout, [*guess[:n], k, *guess[n + 1 :]]) for k in columns[:5])
            raise table.ask(
                f"several columns could be the {layout.role(n)}. Say {' or '.join(flags)}."
            )
    if choice[:2] in ([0, None], [None, 1]) and 2 in choice[2:] and _are_ids(table, layout, [0, 1]):
        choice[:2] = 0, 1  # the usual shape, with one unfamiliar heading
    if None in choice[:2]:
        return _by_position(table, layout, choice)
    if not told and layout.roles is not NAMES and choice[2] is None:
        choice[2] = _unnamed_value(table, layout, choice)
    return choice


def flag(table: Table, layout: Layout, choice: Choice) -> str:
    """The argument that makes this choice."""

    def name(k: int) -> str:
        heading = table.heading(k)
        usable = re.fullmatch(r"\w[^,]{0,40}", heading) and table.header.count(heading) == 1
        return heading if usable and heading.isprintable() else str(k + 1)

    if choice[3:] == [None] and not spare_times(table, layout, choice):
        choice = choice[:3]
    return layout.arg("columns", ",".join("-" if k is None else name(k) for k in choice))


def spare_times(table: Table, layout: Layout, choice: Choice) -> list[int]:
    """The columns outside the choice that might hold each row's time."""
    timely = [k for k in _spare(table, choice) if _holds(table, k) == "times"]
    return [k for k in layout.named(table.header)[3] if k not in choice] or timely


def _as_told(table: Table, layout: Layout) -> Choice:
    """Each of the caller's columns is a heading, a number from 1, or - for none."""
    numbers = {str(k + 1): k for k in range(max(table.width, table.widths.max()))}
    headings = {cell: k for k, cell in enumerate(table.header) if table.header.count(cell) == 1}
    choices: dict[str, int | None] = {**numbers, **headings, "-": None}
    option, columns = layout.arg("columns"), layout.columns
    for text in columns:
        if text not in choices or (text != "-" and columns.count(text) > 1):
            raise table.ask(f"{option} has {text!r}: give each heading, or number from 1, once.")
    if len(columns) == 1 or len(columns) > len(layout.roles) or "-" in columns[:2]:
        raise table.ask(f"{option} takes 2 or more of {', '.join(layout.roles)}, in that order.")
    return [choices[text] for text in columns]


def _unnamed_value(table: Table, layout: Layout, choice: Choice) -> int | None:
    """A column with an unfamiliar heading is read only if asked for. If it may say no, ask."""
    spare = [k for k in _spare(table, choice) if not says(table.heading(k), ".*id")]
    valued = [k for k in spare if _holds(table, k) in VALUES]
    if layout.has_values is False or (layout.has_values and len(valued) == 1):
        return valued[0] if layout.has_values else None
    for k in spare:
        if _may_say_no(table, layout, choice, k):
            skip, use = (flag(table, layout, [*choice[:2], c, choice[3]]) for c in (None, k))
            raise table.ask(
                f"is the column {table.heading(k)[:40]!r} the {layout.role(2)}? If not, and every "
                f"row counts, say {skip}. If it is, and more is better, say {use}."
            )
    return None


def _may_say_no(table: Table, layout: Layout, choice: Choice, k: int) -> bool:
    cells = {cell.lower() for cell in table.sample(k)}
    if _holds(table, k) == "small numbers":
        return len(cells) > 1 and (layout.roles is RATINGS or any(c[0] in "-0" for c in cells))
    if any(re.match(r"[★⭐👎]|not |\d(\.5)? ?(stars?|/ ?(5|10))$", cell) for cell in cells):
        return len(cells) <= 20
    if _holds(table, k) in ("numbers", "times") or says(table.heading(k), "source|device|gender"):
        return False
    # Any two words may be a yes and a no, unless they go with one of the ids, as a genre does.
    column = table.column(k)
    varies = (
        len(np.unique(2 * ids.codes + column.codes)) > len(ids.texts)
        for ids in (table.column(c) for c in choice[:2] if c is not None)
    )
    two_words = len(column.texts) == 2 and (all if layout.roles is RATINGS else any)(varies)
    return two_words or (len(cells) <= 10 and bool(cells & NO))


def _by_position(table: Table, layout: Layout, by_heading: Choice) -> Choice:
    """The usual shapes: two ids, then perhaps a value, then perhaps a time."""
    filled = [k for k in range(min(table.width, 50)) if table.sample(k)]
    if table.header[:1] == [""] and filled[2:] and _holds(table, 0) in VALUES:
        filled.pop(0)  # the row numbers that pandas and R write
    if len(filled) < 2:
        needed = f"{layout.role(0)} and {layout.role(1)}"
        raise InputError(f"{table.source} has one column, and needs two: {needed}")
    choice: Choice = [*filled[:2]]
    rest = [k for k in filled[2:] if k in by_heading or _holds(table, k) != "one word"]
    for k, contents in zip(by_heading[2:], (VALUES, ("times",)), strict=False):
        fits = rest and (rest[0] == k or (k is None and _holds(table, rest[0]) in contents))
        choice.append(rest.pop(0) if fits else None)
    if layout.roles is NAMES:  # a name is often followed by genres and the like
        in_words = not table.header and not table.spaced and _holds(table, filled[1]) == "words"
        usual = not rest or in_words or by_heading[1] is not None
    else:
        usual = not rest and _are_ids(table, layout, filled) and not _may_be_wide(table, layout)
    if usual and all(k in (None, placed) for k, placed in zip(by_heading, choice, strict=True)):
        return choice
    raise _unusual_shape(table, layout, by_heading)


def _are_ids(table: Table, layout: Layout, filled: list[int]) -> bool:
    """Whether the first two of these columns could hold ids: not times, stars or row numbers."""
    first, second = (table.sample(k) for k in filled[:2])
    if table.header and table.width > 2 and says(table.heading(filled[0]), ROW_NUMBER):
        return False
    if _holds(table, filled[1]) == "small numbers":
        shifted = filled[0] > 0 and not table.header  # the users' column may be the empty one
        bits = filled[2:] and {*first, *second, *table.sample(filled[2])} == {"0", "1"}
        return not (shifted or bits or any(re.fullmatch(r"\d[.,]5", cell) for cell in second))
    timed = DATE + (r"|1\d{9}$" if layout.roles is RATINGS and not table.header else "")
    return not all(re.match(DATE, c) for c in first) and not all(re.match(timed, c) for c in second)


def _may_be_wide(table: Table, layout: Layout) -> bool:
    """Whether `1 20 31` may be a user and two items, or `ann 5 1` her ratings of two."""
    if table.from_python or layout.has_values is not None or not table.one_row_each():
        return False
    if table.header:
        return _holds(table, 1) == "small numbers" and _holds(table, 0) not in VALUES
    if len(table) < 3 or table.width != 3 or _holds(table, 2) == "times":
        return False
    whole = all(map(str.isdecimal, table.sample(1) + table.sample(2)))
    return whole and max(map(int, table.sample(2))) > (1 if layout.roles is FRIENDS else 5)


def _unusual_shape(table: Table, layout: Layout, by_heading: Choice) -> InputError:
    question = (
        f"which columns hold the {', '.join(layout.roles)}? Give their headings or numbers in that "
        f"order, with - for none, as in {flag(table, layout, _guess(table, by_heading))}."
    )
    if layout.roles is not NAMES and table.one_row_each():
        others, each = {_holds(table, k) for k in _spare(table, [0])}, layout.role(1)
        lists, grid = layout.arg("columns", "lists"), layout.arg("columns", "grid")
        if table.header and others <= {*VALUES}:
            question = (
                f"if the table is wide, a column for each {each}, say {grid}. Else {question}"
            )
        elif len(set(map(family, table.header[1:]))) < 2 and "times" not in others:
            question = f"if each line is a user and their {each}s, say {lists}. Else {question}"
    return table.ask(question)


def _guess(table: Table, by_heading: Choice) -> Choice:
    """A likely choice, only ever shown as an example."""
    fits = [rf"(?!{DATE}|-?\d+\.\d+$)"] * 2 + [r"([0-5](\.\d+)?|yes|no)$", MOMENT]
    guess = [*by_heading]
    for n in (n for n, k in enumerate(by_heading) if k is None):
        spare = _spare(table, guess)
        fitting = [k for k in spare if all(re.match(fits[n], cell) for cell in table.sample(k))]
        guess[n] = next(iter(fitting or spare * (n < 2)), None)
    return guess


def _spare(table: Table, choice: Choice) -> list[int]:
    """The columns outside the choice, but for empty ones and row numbers."""
    columns = [k for k in range(min(table.width, 50)) if k not in choice and table.sample(k)]
    return [k for k in columns if not (table.header and says(table.heading(k), ROW_NUMBER))]


def _holds(table: Table, k: int) -> str:
    """What a column seems to hold. No single cell can hide a column of values."""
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
