"""Choose each role's column: as the caller says, by heading, or by position in a usual shape."""

import re
from collections import Counter

from rsgan_np.data import contents
from rsgan_np.data.contents import DATE, MOMENT, VALUES, holds
from rsgan_np.data.headings import NAMES, Layout, says
from rsgan_np.data.table import Table
from rsgan_np.errors import InputError

Choice = list[int | None]  # a column for each role


def choose(table: Table, layout: Layout) -> Choice:
    """Headings fill in any role that the caller left out; position counts only if neither does."""
    if table.entries and not layout.columns and layout.kind is not NAMES:
        return [0, 1, 2 if table.width > 2 else None, None]
    told = _as_told(table, layout)
    found = layout.named(["" if k in told else cell for k, cell in enumerate(table.header)])
    found[: len(told)] = [[] if k is None else [k] for k in told]
    if layout.has_values is False:
        found[2] = []
    choice: Choice = [columns[0] if len(columns) == 1 else None for columns in found]
    for n, columns in enumerate(found[:3]):  # a tie for the time matters only to who needs it
        if len(columns) > 1:
            guess = _example(table, [each[0] if each else None for each in found])
            answers = {flag(table, layout, [*guess[:n], k, *guess[n + 1 :]]): "" for k in columns}
            answers |= _other_shapes(table, layout)
            raise table.ask(f"several columns could be the {layout.role(n)}", answers)
    if choice[:2].count(None) == 1 and layout.kind is not NAMES:
        choice[choice.index(None)] = _other_id(table, layout, choice)
    if None in choice[:2]:
        return _by_position(table, layout, choice)
    if not told and layout.kind is not NAMES and choice[2] is None:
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
    timely = [k for k in _spare(table, choice) if holds(table, k) == "times"]
    return [k for k in layout.named(table.header)[3] if k not in choice] or timely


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


def value_answers(table: Table, layout: Layout, choice: Choice, k: int) -> dict[str, str]:
    """The ways to read column `k` as the value, or not at all."""
    skip, use = (flag(table, layout, [*choice[:2], c, choice[3]]) for c in (None, k))
    answers = {skip: "leave it unread: every row counts"}
    if holds(table, k) in VALUES and not says(table.heading(k), "status"):
        return answers | {use: "read it: more is better"}
    for word in [*dict.fromkeys(table.sample(k))][:5]:
        answers[f"{use} {layout.arg('yes', word)}"] = "only such rows count"
    return answers


def _other_id(table: Table, layout: Layout, choice: Choice) -> int | None:
    """Where a heading names one id, the other may be the only column that is left for it."""
    spare = [k for k in _spare(table, choice) if holds(table, k) != "times"]
    ids = [k for k in spare if says(table.heading(k), ".+id")]
    if choice[0] is None:  # `title, year` has no user, so the heading must suit one
        return spare[0] if len(spare) == 1 and says(table.heading(spare[0]), "name|.+id") else None
    if ids == [choice[0] + 1]:  # as in `user_id, recipe_id, comment`
        return ids[0]
    fits = len(spare) == 1 and contents.are_ids(table, layout, choice[0], spare[0])
    return spare[0] if fits and not contents.may_be_wide(table, layout) else None


def _unnamed_value(table: Table, layout: Layout, choice: Choice) -> int | None:
    """A column with an unfamiliar heading is read only if asked for. If it may say no, ask."""
    if layout.has_values is False:
        return None
    spare = [k for k in _spare(table, choice) if not says(table.heading(k), ".*id")]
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
    if layout.kind is NAMES:  # a name is often followed by genres and the like
        in_words = not table.header and not table.spaced and holds(table, right) == "words"
        usual = not rest or in_words or by_heading[1] == right
    else:
        usual = contents.are_ids(table, layout, left, right)
        usual = usual and not contents.may_be_wide(table, layout)
        if by_heading[2] is None:
            usual = usual and all(_is_remark(table, k, choice[2] is not None) for k in rest)
        else:  # so no later column can be the value
            choice[3] = by_heading[3]
    if usual and all(k in (None, placed) for k, placed in zip(by_heading, choice, strict=True)):
        return choice
    example = _example(table, by_heading)
    answers = _other_shapes(table, layout)
    if rest and example[2:3] == [None] and len({*table.sample(rest[0])}) == 2:
        answers |= value_answers(table, layout, [left, right, None, None], rest[0])
    answers[flag(table, layout, example)] = "for example: headings or numbers, with - for none"
    raise table.ask(f"which columns hold the {', '.join(layout.kind.roles)}?", answers)


def _is_remark(table: Table, k: int, after_value: bool) -> bool:
    """Whether a further column is harmless words: they follow the value, or never vary."""
    constant = len(table) > 1 and len({*table.sample(k)}) == 1
    return holds(table, k) == "words" and not table.spaced and (after_value or constant)


def _other_shapes(table: Table, layout: Layout) -> dict[str, str]:
    """What a table may be, if it has just one row for each user."""
    if layout.kind is NAMES or not table.one_row_each():
        return {}
    others, each = {holds(table, k) for k in _spare(table, [0])}, layout.role(1)
    if table.header and others <= {*VALUES}:
        return {layout.arg("columns", "grid"): f"a wide table, with a column for each {each}"}
    if len(others) == 1 or others <= {*VALUES}:
        return {layout.arg("columns", "lists"): f"each line is a user and their {each}s"}
    return {}


def _example(table: Table, by_heading: Choice) -> Choice:
    """A likely choice to show in a question. It is never used unasked."""
    fits = [rf"(?!{DATE}|-?\d+\.\d+$)"] * 2 + [r"([0-5](\.\d+)?|yes|no)$", MOMENT]
    guess = [*by_heading]
    for n in (n for n, k in enumerate(by_heading) if k is None):
        spare = _spare(table, guess)
        fitting = [k for k in spare if all(re.match(fits[n], cell) for cell in table.sample(k))]
        guess[n] = next(iter(fitting or (spare if n < 2 else [])), None)
    return guess


def _spare(table: Table, choice: Choice) -> list[int]:
    """The columns outside the choice, but for row numbers."""
    return [k for k in table.filled() if k not in choice and not contents.numbers_rows(table, k)]
