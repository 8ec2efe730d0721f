"""The arguments that a question about columns offers. Nothing here decides how a table is read."""

import re

from rsgan_np.data.contents import DATE, MOMENT, VALUES, holds, spare_columns
from rsgan_np.data.headings import NAMES, Layout, says
from rsgan_np.data.table import Table

Choice = list[int | None]  # a column for each role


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
    timely = [k for k in spare_columns(table, choice) if holds(table, k) == "times"]
    return [k for k in layout.named(table.header)[3] if k not in choice] or timely


def value_answers(table: Table, layout: Layout, choice: Choice, k: int) -> dict[str, str]:
    """The ways to read column `k` as the value, or not at all."""
    skip, use = (flag(table, layout, [*choice[:2], c, choice[3]]) for c in (None, k))
    answers = {skip: "leave it unread: every row counts"}
    if holds(table, k) in VALUES and not says(table.heading(k), "status"):
        return answers | {use: "read it: more is better"}
    for word in [*dict.fromkeys(table.sample(k))][:5]:
        answers[f"{use} {layout.arg('yes', word)}"] = "only such rows count"
    return answers


def _other_shapes(table: Table, layout: Layout) -> dict[str, str]:
    """What a table may be, if it has just one row for each user."""
    if layout.kind is NAMES or not table.one_row_each():
        return {}
    others, each = {holds(table, k) for k in spare_columns(table, [0])}, layout.role(1)
    answers, valued = {}, others <= {*VALUES}
    if valued and (table.header or not table.row(0)[0].isdecimal()):
        answers[layout.arg("columns", "grid")] = f"a wide table, with a column for each {each}"
    if table.width > 2 and (not table.header if valued else len(others) == 1):
        answers[layout.arg("columns", "lists")] = f"each line is a user and their {each}s"
    return answers


def _example(table: Table, by_heading: Choice) -> Choice:
    """A likely choice to show in a question. It is never used unasked."""
    fits = [rf"(?!{DATE}|-?\d+\.\d+$)"] * 2 + [r"([0-5](\.\d+)?|yes|no)$", MOMENT]
    guess = [*by_heading]
    for n in (n for n, k in enumerate(by_heading) if k is None):
        spare = spare_columns(table, guess)
        fitting = [k for k in spare if all(re.match(fits[n], cell) for cell in table.sample(k))]
        guess[n] = next(iter(fitting or (spare if n < 2 else [])), None)
    return guess


def column_answers(table: Table, layout: Layout, found: Choice) -> dict[str, str]:
    """The ways to read a table of no usual shape, given the columns that headings name."""
    guess, answers = _example(table, found), _other_shapes(table, layout)
    if None in guess[:2]:
        return answers
    if guess[2:3] == [None]:
        for k in spare_columns(table, guess)[:1]:
            if len({*table.sample(k)}) <= (2 if answers else 5):  # perhaps yeses and noes
                answers |= value_answers(table, layout, guess, k)
    return answers | {
        flag(table, layout, guess): "for example: headings or numbers, with - for none"
    }


def tie_answers(table: Table, layout: Layout, found: list[list[int]], n: int) -> dict[str, str]:
    """The ways to settle a tie for role `n`."""
    guess = _example(table, [columns[0] if columns else None for columns in found])
    answers = {flag(table, layout, [*guess[:n], k, *guess[n + 1 :]]): "" for k in found[n]}
    return answers | _other_shapes(table, layout)
