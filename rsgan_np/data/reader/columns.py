"""Choose each role's column: as the caller says, by heading, or by position in a usual shape."""

import re
from collections.abc import Sequence

from rsgan_np.data.reader.cells import DATE, NUMBER, YES, holds
from rsgan_np.data.reader.headings import FACTS, ID, NAMES, RATINGS, THING, Layout, says
from rsgan_np.data.reader.table import Table
from rsgan_np.errors import InputError

Choice = list[int | None]  # a column for each role
MARK = re.compile(r"(\d|10)([.,]\d+)?")  # a cell that may be a rating


def choose(table: Table, layout: Layout) -> Choice:
    """Headings fill in any role that the caller left out. Position counts only if neither does."""
    told = _as_told(table, layout)
    found = layout.named(["" if k in told else cell for k, cell in enumerate(table.header)])
    found[: len(told)] = [[] if k is None else [k] for k in told]
    for n, columns in enumerate(found[: 2 if layout.values == "none" else 3]):
        if len(columns) > 1:
            raise _which(table, layout, f"several columns could be the {layout.role(n)}")
    choice: Choice = [columns[0] if len(columns) == 1 else None for columns in found]
    if None in choice[:2]:
        return _by_position(table, layout, choice)
    if not told and choice[2:3] == [None] and layout.values != "none":
        choice[2] = _unnamed_value(table, layout, choice)
    return choice


def _as_told(table: Table, layout: Layout) -> Choice:
    """Each of the caller's columns is a heading, a number from 1, or - for none."""
    option, columns = layout.arg("columns"), layout.columns
    choices = {str(k + 1): k for k in range(table.widths.max())}
    choices |= {text: table.header.index(text) for text in columns if table.header.count(text) == 1}
    for text in columns:
        if text != "-" and (text not in choices or columns.count(text) > 1):
            cause = f"{option} has {text!r}. Give each heading, or number from 1, once"
            raise _which(table, layout, cause)
    if len(columns) == 1 or len(columns) > len(layout.kind.roles) or "-" in columns[:2]:
        raise _which(table, layout, f"{option} takes two ids, and then perhaps the rest")
    return [choices.get(text) for text in columns]


def spare_columns(table: Table, chosen: Sequence[int | None]) -> list[int]:
    """The columns that are not chosen, but for row numbers such as pandas and R write."""
    numbered = table.width > 2 and table.header and says(table.heading(0), "id|index|unnamed|")
    return [k for k in table.filled if k not in chosen and (k or not numbered)]


def _unnamed_value(table: Table, layout: Layout, choice: Choice) -> int | None:
    """A column with an unfamiliar heading is read only if asked for. If it may be a value, ask."""
    spare = [k for k in spare_columns(table, choice) if not says(table.heading(k), f".*id|{FACTS}")]
    valued = [k for k in spare if holds(table.sample(k)) == "values"]
    if layout.expects_values and len(valued) == 1:
        return valued[0]
    for k in (k for k in spare if holds(table.sample(k)) != "times"):
        texts = {*map(str.lower, table.column(k).texts)}
        # Remarks and titles are many different words. Grades are few, or begin with a digit.
        grades = 2 <= len(texts) <= 20 or all(text[0].isdigit() for text in table.sample(k))
        if (k in valued or grades) and not texts <= {*YES, "1"}:
            raise value_question(table, layout, choice, k)
    return None


def _by_position(table: Table, layout: Layout, named: Choice) -> Choice:
    """The usual shapes: two ids, then perhaps a value, then perhaps a time, then perhaps words.

    A header must name one of the ids, and only it can name a value or a time.
    """
    headed = not layout.header and not says("".join(table.header), r"\d*")
    columns = spare_columns(table, named[2:])
    # Two friends' columns under any headings can at worst be the wrong way round.
    unnamed = headed and named[:2] == [None, None] and (layout.kind is RATINGS or table.width > 2)
    if len(columns) < 2 or unnamed:
        raise _which(table, layout)
    ids, rest = columns[::-1] if columns[1:] == named[:1] else columns[:2], columns[2:]
    choice: Choice = [*ids, *named[2:]]
    for n, fitting in zip(range(2, len(choice)), ("values", "times"), strict=False):
        if rest and choice[n] is None and not headed and holds(table.sample(rest[0])) == fitting:
            choice[n] = rest.pop(0)
    if layout.kind is NAMES:  # a name is often followed by genres and the like
        usual = not rest or named[1] or (not headed and holds(table.sample(ids[1])) == "words")
    else:
        usual = all(_is_harmless(table, k, choice[2]) for k in rest)
        usual = usual and not _may_be_another_shape(table, layout, choice)
    agrees = all(k in (None, placed) for k, placed in zip(named, choice, strict=True))
    if not (agrees and usual) or (rest and table.origin == "spaced"):
        raise _which(table, layout)
    return choice


def _is_harmless(table: Table, k: int, value: int | None) -> bool:
    """Whether a further column is dates, or words that follow the value or never vary."""
    cells = table.sample(k)
    if table.header and all(re.match(DATE, cell) for cell in cells):
        return True
    constant = len({*cells}) == 1 < len(cells)
    return holds(cells) == "words" and (constant or (value is not None and k > value))


def _may_be_another_shape(table: Table, layout: Layout, choice: Choice) -> bool:
    users, others, values = ([] if k is None else table.sample(k) for k in choice[:3])
    heading, of_items = table.heading(choice[1]), layout.kind is RATINGS
    only_marks = not values and all(map(MARK.fullmatch, others)) and not says(heading, r".+id|\d*")
    no_ids = (
        all(re.match(DATE, cell) for cell in users)
        or all(re.match(DATE + r"|1\d{9}$|\d[.,]5$" * of_items, cell) for cell in others)
        or says(heading, FACTS if of_items else f"({THING}|blocked(user)?){ID}")
        or (only_marks and of_items)
    )
    is_array = (
        table.origin == "python"
        and not isinstance(table.rows, list)
        and table.rows.dtype.kind in "iuf"
    )
    numbers = values and all(map(NUMBER.fullmatch, users + others + values))
    matrix = numbers and (is_array or {*users, *others, *values} == {"0", "1"})
    # Are `ann,x,` and `1 200 310` a pair with no rating and a pair with a count, or lists?
    mostly_blank = 0 < len(values) <= sum(row[2:3] == [""] for row in table.top)
    whole = len(values) > 2 and all(map(str.isdecimal, others + values))
    large = whole and max(map(float, values)) > (5 if of_items else 1) and table.origin != "python"
    explained = choice[3] or table.header or layout.expects_values
    lists = not explained and (mostly_blank or (large and table.one_row_each()))
    return bool(no_ids or matrix or lists)


def _which(table: Table, layout: Layout, question: str = "") -> InputError:
    """The answers are patterns to fill in, since a wrong example would be taken for advice."""
    if len(table.filled) < 2:
        needed = f"{layout.role(0)} and {layout.role(1)}"
        return InputError(f"{table.source} has one column, and needs two: {needed}")
    roles, each = ",".join(layout.kind.roles), layout.role(1)
    answers = {layout.arg("columns", roles.upper()): "put headings or numbers here, or - for none"}
    if layout.kind is not NAMES:
        answers[layout.arg("columns", "lists")] = f"each line is a user and their {each}s"
        answers[layout.arg("columns", "grid")] = f"a wide table, with a column for each {each}"
    if table.origin == "python" and not table.header:
        answers["csr_array(...)"] = "Wrap a dense matrix in this, and whole columns in zip"
    return table.ask(question or f"which columns hold the {roles.replace(',', ', ')}?", answers)


def value_question(table: Table, layout: Layout, choice: Choice, k: int) -> InputError:
    skip, use = (flag(table, layout, [*choice[:2], value]) for value in (None, k))
    answers = {skip: "leave it unread: every row counts"}
    if holds(table.sample(k)) == "values":
        answers[use] = "read it: more is better"
    answers[f"{use} {layout.arg('yes', 'WORD')}"] = "only the rows with your WORD in it count"
    return table.ask(f"{table.name(k)} may be the {layout.role(2)}. How is it to be read?", answers)


def flag(table: Table, layout: Layout, choice: Sequence[int | None]) -> str:
    """The argument that makes this choice."""

    def name(k: int) -> str:
        plain = re.fullmatch(r"\w[\w :]{0,40}", heading := table.heading(k))
        return heading if plain and table.header.count(heading) == 1 else str(k + 1)

    return layout.arg("columns", ",".join("-" if k is None else name(k) for k in choice))
