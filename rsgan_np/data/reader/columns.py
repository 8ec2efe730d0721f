"""Choose each role's column: as the caller says, by heading, or by position in a usual shape."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rsgan_np.data.reader.headings import DATE, FACTS, ID, MARK, REMARKS, THING, VALUE, named, says
from rsgan_np.data.reader.table import Table
from rsgan_np.errors import InputError, arg


class Choice(NamedTuple):
    left: int  # the column of the first id
    right: int
    value: int | None = None
    time: int | None = None


def choose(table: Table) -> Choice:
    """Headings fill in any role that the caller left out. Position counts only if neither does."""
    said, found = table.said, _as_told(table)
    header = ["" if k in found else heading for k, heading in enumerate(table.header)]
    for columns in named(header, said.kind, said.item_heading)[len(found) :]:
        if len(columns) > 1 and len(found) < (2 if said.values == "none" else 3):
            raise which(table, f"several columns could be the {table.roles[len(found)]}")
        found.append(columns[0] if len(columns) == 1 else None)
    choice = Choice(*found)
    if None in found[:2]:
        return _by_position(table, choice)
    if said.kind == "ratings" and says(table.heading(choice.right), "title") and not said.columns:
        for k in spare_columns(table, choice):  # under user,hotel,title it is a review's title
            if table.holds(k) == "words" and not says(table.heading(k), f"{FACTS}|{REMARKS}"):
                raise which(table, f"{table.name(k)} may be the item. Is it?")
    if choice.value is not None or said.columns or said.kind == "names" or said.values == "none":
        return choice
    spare = [k for k in spare_columns(table, choice) if _may_be_value(table, k)]
    valued = [k for k in spare if table.holds(k) == "values"]
    if said.expects_values and len(valued) == 1:
        return choice._replace(value=valued[0])
    if spare:
        raise which(table, f"{table.name(spare[0])} may be the {table.roles[2]}. Is it?")
    return choice


def _may_be_value(table: Table, k: int) -> bool:
    """Any column may, but for ids, names, familiar facts, times, one word, and remarks."""
    heading = table.heading(k)
    is_id = re.search(r"(\b|_)(?i:id)\b|[a-z]I[dD]\b", heading) and not says(
        heading, f"({VALUE})id"
    )
    if is_id or says(heading, f"{FACTS}|.*(name|title)") or table.holds(k) == "times":
        return False
    if table.holds(k) == "values" or table.all_match(k, r"\d"):  # 85% is no word
        return True
    return 2 <= len(set(map(str.lower, table.column(k).texts))) <= 20  # remarks differ more


def _as_told(table: Table) -> list[Any]:
    """Each of the caller's columns is a heading, a number from 1, or - for none."""
    columns = table.said.columns
    places = {str(k + 1): k for k in range(table.widths.max())}
    places |= {text: table.header.index(text) for text in columns if table.header.count(text) == 1}
    for n, text in enumerate(columns):
        fits = (text in places and columns.count(text) == 1) or (text == "-" and n >= 2)
        if not fits or not 2 <= len(columns) <= len(table.roles):
            cause = "Give the two ids first, and each heading, or number from 1, once"
            raise which(table, f"{table.arg('columns')} has {text!r}. {cause}")
    return [places.get(text) for text in columns]


def spare_columns(table: Table, chosen: Sequence[int | None]) -> list[int]:
    """The columns that are not chosen, not blank, and not row numbers such as pandas writes."""
    numbered = table.width > 2 and table.header and says(table.heading(0), "id|index|unnamed|")
    columns = range(1 if numbered else 0, min(table.width, 50))
    return [k for k in columns if k not in chosen and table.sample(k)]


def _by_position(table: Table, found: Choice) -> Choice:
    """The usual shapes: two ids, then perhaps a value, then perhaps a time, then perhaps words.

    A header must name one of the ids, and only it can name a value or a time.
    """
    headed = not table.said.header and not re.fullmatch(r"\d*", "".join(table.header))
    columns = spare_columns(table, found[2:])
    if len(columns) < 2 or (headed and found.left is None and found.right is None):
        raise which(table)
    left, right = columns[::-1] if columns[1:] == [found.left] else columns[:2]  # show,user,score
    if found.left not in (None, left) or found.right not in (None, right):
        raise which(table)
    value, time, rest = found.value, found.time, columns[2:]
    if table.said.kind == "names":  # a name is often followed by genres and the like
        is_name = found.right is not None or (not headed and table.holds(right) == "words")
        if rest and (table.origin == "spaced" or not is_name):
            raise which(table)
        return Choice(left, right)
    if rest and value is None and not headed and table.holds(rest[0]) == "values":
        value = rest.pop(0)
    if rest and time is None and not headed and table.holds(rest[0]) == "times":
        time = rest.pop(0)
    for k in rest:  # only remarks after the value, and under a heading what is no id, are skipped
        remarks = value is not None and k > value > right and table.holds(k) == "words"
        if not (remarks or (headed and _is_no_id(table, k))) or table.origin == "spaced":
            raise which(table)
    choice = Choice(left, right, value, time)
    if _may_be_no_ids(table, choice) or _may_be_no_pairs(table, choice):
        raise which(table)
    return choice


def _is_no_id(table: Table, k: int) -> bool:
    """Whether a column holds familiar facts, dates, or the same word in every row."""
    if says(table.heading(k), FACTS) or table.all_match(k, DATE):
        return True
    return table.holds(k) == "words" and len(table.column(k).texts) == 1


def _may_be_no_ids(table: Table, choice: Choice) -> bool:
    """Whether a column in the place of an id seems to hold facts, times or marks."""
    heading = table.heading(choice.right)
    if says(heading, FACTS) or says(table.heading(choice.left), FACTS):
        return True
    if table.said.kind == "friends" and says(heading, f"({THING}|blocked(user)?){ID}"):
        return True
    no_id = DATE + r"|1\d{9}$|\d[.,]5$"  # a date, seconds since 1970, or half a star
    if choice.value is None and not says(heading, r".+id|\d*"):
        no_id += f"|{MARK}"  # or any mark, as under user,note
    return table.all_match(choice.left, DATE) or table.all_match(choice.right, no_id)


def _may_be_no_pairs(table: Table, choice: Choice) -> bool:
    """Whether rows with a value may be a dense matrix, or lists such as `1 200 310` or `ann,x,`."""
    if choice.value is None:
        return False
    is_array = table.origin == "python" and table.rows.dtype.kind in "biuf"
    if is_array or {cell for row in table.top for cell in row} == {"0", "1"}:
        return True
    if choice.time is not None or table.header or table.said.expects_values:
        return False
    cells = [row[choice.value] for row in table.top if len(row) > choice.value]
    top = 5 if table.said.kind == "ratings" else 1
    large = any(cell.isdecimal() and float(cell) > top for cell in cells)
    numbered = table.origin != "python" and any(table.all_match(k, r"\d+$") for k in (0, 1))
    mostly_blank = cells.count("") >= len(cells) / 2
    return mostly_blank or (large and numbered and table.one_row_each())


def yes_flag(table: Table, words: str) -> str:
    """Test files share this argument with the ratings file."""
    return arg("friend_yes" if table.said.kind == "friends" else "yes", words)


def which(table: Table, question: str = "") -> InputError:
    """The answers are patterns to fill in, since a wrong example would be taken for advice."""
    roles, each = ",".join(table.roles), table.roles[1]
    if table.width < 2:
        return table.error(f"it has one column, and needs two: {table.roles[0]} and {each}")
    answers = {table.arg("columns", roles.upper()): "put headings or numbers here, or - for none"}
    if table.said.kind != "names":
        if table.said.values != "none":
            answers[yes_flag(table, "WORD")] = (
                f"with that, if only a {table.roles[2]} of WORD counts"
            )
        answers[table.arg("columns", "lists")] = f"each line is a user and their {each}s"
        answers[table.arg("columns", "grid")] = f"a wide table, with a column for each {each}"
    if table.origin == "python" and not table.header:
        answers["csr_array(...)"] = "Wrap a dense matrix in this, and whole columns in zip"
    return table.ask(question or f"which columns hold the {', '.join(table.roles)}?", answers)
