"""Choose each role's column: as the caller says, by heading, or by position in a usual shape."""

import re

import numpy as np

from rsgan_np.data.cells import NO, is_verdict
from rsgan_np.data.headings import FRIENDS, NAMES, Layout, says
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
        cells = {cell.lower() for cell in table.sample(k)}
        if _holds(table, k) == "small numbers" and len(cells) > 1:
            may_say_no = layout.roles is not FRIENDS or any(cell[0] in "-0" for cell in cells)
        else:
            stars = any(re.match(r"[★⭐👎]|\d(\.5)? ?(stars?|/ ?(5|10))$", cell) for cell in cells)
            may_say_no = stars or (len(cells) <= 10 and "m" not in cells and bool(cells & NO))
        if may_say_no:
            skip, use = (flag(table, layout, [*choice[:2], c, choice[3]]) for c in (None, k))
            raise table.ask(
                f"is the column {table.heading(k)[:40]!r} a {layout.role(2)}? If not, and every "
                f"row counts, say {skip}. If it is, and more is better, say {use}."
            )
    return None


def _by_position(table: Table, layout: Layout, by_heading: Choice) -> Choice:
    """The usual shapes: two ids, then perhaps a value, then perhaps a time."""
    unheaded = [k for k, cell in enumerate(table.header) if not cell]
    filled = [k for k in range(min(table.width, 50)) if table.sample(k) and k not in unheaded]
    if len(filled) < 2:
        needed = f"{layout.role(0)} and {layout.role(1)}"
        raise InputError(f"{table.source} has one column, and needs two: {needed}")
    choice: Choice = [*filled[:2]]
    rest = [k for k in filled[2:] if k in by_heading or _holds(table, k) != "one word"]
    for k, contents in zip(by_heading[2:], (VALUES, ("times",)), strict=False):
        fits = rest and (rest[0] == k or (k is None and _holds(table, rest[0]) in contents))
        choice.append(rest.pop(0) if fits else None)
    if layout.roles is NAMES and not (by_heading[1] is None if table.header else table.spaced):
        rest = []  # names are often followed by genres and the like
    agrees = all(k in (None, placed) for k, placed in zip(by_heading, choice, strict=True))
    dated = any(all(re.match(DATE, cell) for cell in table.sample(k)) for k in filled[:2])
    numbered = layout.roles is not NAMES and filled[2:] and filled[0] not in _spare(table, [])
    one_row_each = layout.roles is not NAMES and len(table.column(filled[0]).texts) == len(table)
    listed = one_row_each and _may_be_lists(table, layout, choice)
    if agrees and not (rest or dated or numbered or listed):
        return choice
    raise _unusual_shape(table, layout, by_heading, filled if one_row_each else [])


def _unusual_shape(table: Table, layout: Layout, by_heading: Choice, wide: list[int]) -> InputError:
    """`wide` has the filled columns if no user has a second row, as in a list or a grid."""
    question = (
        f"which columns hold the {', '.join(layout.roles)}? Give their headings or numbers in that "
        f"order, with - for none, as in {flag(table, layout, _guess(table, by_heading))}."
    )
    others, each = {_holds(table, k) for k in wide[1:]}, layout.role(1)
    if others and not table.header and "times" not in others:
        shape = f"each line is a user and their {each}s, say {layout.arg('columns', 'lists')}"
    elif others and others <= {*VALUES}:
        shape = (
            f"this is a wide table, a column for each {each}, say {layout.arg('columns', 'grid')}"
        )
    else:
        return table.ask(question)
    return table.ask(f"if {shape}. If not, {question}")


def _may_be_lists(table: Table, layout: Layout, choice: Choice) -> bool:
    """Whether `1 20 31` may be a user and two items."""
    if (
        table.header
        or table.from_python
        or layout.has_values is not None
        or choice[2:] != [2, None]
    ):
        return False
    whole = len(table) > 2 and all(map(str.isdecimal, table.sample(1) + table.sample(2)))
    return whole and max(map(int, table.sample(2))) > (1 if layout.roles is FRIENDS else 5)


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
