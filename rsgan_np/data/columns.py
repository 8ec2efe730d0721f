"""Choose each role's column: as the caller says, by heading, or by position in a usual shape."""

from collections import Counter

from rsgan_np.data import contents
from rsgan_np.data.answers import Choice, column_answers, tie_answers, value_answers
from rsgan_np.data.contents import VALUES, holds, spare_columns
from rsgan_np.data.headings import NAMES, Layout, says
from rsgan_np.data.table import Table
from rsgan_np.errors import InputError


def choose(table: Table, layout: Layout) -> Choice:
    """Headings fill in any role that the caller left out; position counts only if neither does."""
    told = _as_told(table, layout)
    found = layout.named(["" if k in told else cell for k, cell in enumerate(table.header)])
    found[: len(told)] = [[] if k is None else [k] for k in told]
    if layout.has_values is False:
        found[2] = []
    choice: Choice = [columns[0] if len(columns) == 1 else None for columns in found]
    for n, columns in enumerate(found[:3]):  # a tie for the time matters only to who needs it
        if len(columns) > 1:
            answers = tie_answers(table, layout, found, n)
            raise table.ask(f"several columns could be the {layout.role(n)}", answers)
    if choice[:2].count(None) == 1 and layout.kind is not NAMES:
        choice[choice.index(None)] = _other_id(table, layout, choice)
    if None in choice[:2]:
        return _by_position(table, layout, choice)
    if not told and layout.kind is not NAMES and choice[2] is None:
        choice[2] = _unnamed_value(table, layout, choice)
    return choice


def _as_told(table: Table, layout: Layout) -> Choice:
    """Each of the caller's columns is a heading, a number from 1, or - for none."""
    uses, option, columns = Counter(table.header), layout.arg("columns"), layout.columns
    numbers = {str(k + 1): k for k in range(max(table.width, table.widths.max()))}
    headings = {cell: k for k, cell in enumerate(table.header) if uses[cell] == 1}
    choices: dict[str, int | None] = {**numbers, **headings, "-": None}
    for text in columns:
        if text not in choices or (text != "-" and columns.count(text) > 1):
            raise table.ask(f"{option} has {text!r}. Give each heading, or number from 1, once")
    roles = layout.kind.roles
    if len(columns) == 1 or len(columns) > len(roles) or "-" in columns[:2]:
        raise table.ask(f"{option} takes 2 or more of {', '.join(roles)}, in that order")
    return [choices[text] for text in columns]


def _other_id(table: Table, layout: Layout, choice: Choice) -> int | None:
    """Where a heading names one id, the other is the only column left before the value."""
    spare = [k for k in spare_columns(table, choice) if holds(table, k) != "times"]
    user, value = choice[0], choice[2]
    spare = [k for k in spare if value is not None and k < value] or spare
    if len(spare) != 1:
        return None
    if user is None:  # `title, year` has no user, so the heading must suit one
        return spare[0] if says(table.heading(spare[0]), "name|.+id") else None
    fits = contents.are_ids(table, layout, user, spare[0])
    return spare[0] if fits and not contents.may_be_wide(table, layout) else None


def _unnamed_value(table: Table, layout: Layout, choice: Choice) -> int | None:
    """A column with an unfamiliar heading is read only if asked for. If it may say no, ask."""
    if layout.has_values is False:
        return None
    spare = [k for k in spare_columns(table, choice) if not says(table.heading(k), ".*id")]
    valued = [k for k in spare if holds(table, k) in VALUES]
    if layout.has_values and len(valued) == 1:
        return valued[0]
    for k in spare:
        if contents.may_say_no(table, layout, [c for c in choice[:2] if c is not None], k):
            question = f"is {table.heading(k)[:40]!r} the {layout.role(2)}?"
            raise table.ask(question, value_answers(table, layout, choice, k))
    return None


def _by_position(table: Table, layout: Layout, by_heading: Choice) -> Choice:
    """The usual shapes: two ids, then perhaps a value, then perhaps a time."""
    filled = table.filled()
    if table.header[:1] == [""] and filled[2:] and holds(table, 0) in VALUES:
        filled = filled[1:]  # the row numbers that pandas and R write
    if len(filled) < 2:
        needed = f"{layout.role(0)} and {layout.role(1)}"
        raise InputError(f"{table.source} has one column, and needs two: {needed}")
    left, right, *rest = filled
    choice: Choice = [left, right]
    for k, fitting in zip(by_heading[2:], (VALUES, ("times",)), strict=False):
        fits = rest and (rest[0] == k or (k is None and holds(table, rest[0]) in fitting))
        choice.append(rest.pop(0) if fits else None)
    if by_heading[2:] and by_heading[2] is not None:  # so no later column can be the value
        choice[3], rest = by_heading[3], []
    agrees = all(k in (None, placed) for k, placed in zip(by_heading, choice, strict=True))
    if layout.kind is NAMES:  # a name is often followed by genres and the like
        in_words = not table.header and not table.spaced and holds(table, right) == "words"
        usual = not rest or in_words or by_heading[1] == right
    else:
        usual = (
            contents.are_ids(table, layout, left, right)
            and not contents.may_be_wide(table, layout)
            and all(contents.is_remark(table, k, choice[2] is not None) for k in rest)
        )
    if not (agrees and usual):
        question = f"which columns hold the {', '.join(layout.kind.roles)}?"
        raise table.ask(question, column_answers(table, layout, by_heading))
    return choice
