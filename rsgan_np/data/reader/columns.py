"""Choose the column for each role: by the caller's arguments, by heading, or by position."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rsgan_np.data.reader.cells import DATE, RATING_LIKE
from rsgan_np.data.reader.headings import (
    ID,
    ITEM_WORDS,
    METADATA,
    REMARKS,
    VALUE,
    columns_by_heading,
    heading_is,
)
from rsgan_np.data.reader.table import Table
from rsgan_np.errors import InputError, arg


class ChosenColumns(NamedTuple):
    """Column numbers from 0. `left` and `right` hold the two ids, such as user and item."""

    left: int
    right: int
    value: int | None = None
    time: int | None = None


def choose_columns(table: Table) -> ChosenColumns:
    """Use the caller's columns first, then the headings, and positions as a last resort."""
    options, found = table.options, _from_arguments(table)
    header = ["" if k in found else heading for k, heading in enumerate(table.header)]
    for columns in columns_by_heading(header, options.kind, options.item_heading)[len(found) :]:
        if len(columns) > 1 and len(found) < (2 if options.values == "none" else 3):
            raise ask_for_columns(table, f"several columns could be the {table.roles[len(found)]}")
        found.append(columns[0] if len(columns) == 1 else None)
    choice = ChosenColumns(*found)
    if None in found[:2]:
        return _by_position(table, choice)
    if options.columns or options.kind == "names":
        return choice
    if options.kind == "ratings" and heading_is(table.heading(choice.right), "title"):
        for k in unused_columns(table, choice):  # in user,hotel,title the item is hotel
            is_known = heading_is(table.heading(k), f"{METADATA}|{REMARKS}")
            if table.kind_of(k) == "words" and not is_known:
                raise ask_for_columns(table, f"{table.name(k)} may be the item. Is it?")
    if choice.value is not None or options.values == "none":
        return choice
    spare = [k for k in unused_columns(table, choice) if _may_be_value(table, k)]
    valued = [k for k in spare if table.kind_of(k) == "values"]
    if options.expects_values and len(valued) == 1:
        return choice._replace(value=valued[0])
    if spare:
        raise ask_for_columns(table, f"{table.name(spare[0])} may be the {table.roles[2]}. Is it?")
    return choice


def _may_be_value(table: Table, k: int) -> bool:
    """Whether an unused column could hold the ratings.

    Ids, names, metadata, times, free text and a single repeated word could not.
    """
    heading = table.heading(k)
    mentions_id = re.search(r"(\b|_)(?i:id)\b|[a-z]I[dD]\b", heading)
    is_id = mentions_id and not heading_is(heading, f"({VALUE})id")
    if is_id or heading_is(heading, f"{METADATA}|.*(name|title)") or table.kind_of(k) == "times":
        return False
    if table.kind_of(k) == "values" or table.all_match(k, r"\d"):  # such as 85%
        return True
    return 2 <= len(set(map(str.lower, table.column(k).texts))) <= 20  # free text varies more


def _from_arguments(table: Table) -> list[Any]:
    """Look up the caller's columns. Each is a heading, a number from 1, or - for none."""
    columns = table.options.columns
    places = {str(k + 1): k for k in range(table.widths.max())}
    places |= {text: table.header.index(text) for text in columns if table.header.count(text) == 1}
    for n, text in enumerate(columns):
        fits = (text in places and columns.count(text) == 1) or (text == "-" and n >= 2)
        if not fits or not 2 <= len(columns) <= len(table.roles):
            cause = "Give the two ids first, and each heading, or number from 1, once"
            raise ask_for_columns(table, f"{table.arg('columns')} has {text!r}. {cause}")
    return [places.get(text) for text in columns]


def unused_columns(table: Table, chosen: Sequence[int | None]) -> list[int]:
    """The columns that are not chosen, not blank, and not row numbers such as pandas writes."""
    numbered = table.header and heading_is(table.heading(0), "id|index|unnamed|")
    columns = range(1 if numbered and table.width > 2 else 0, min(table.width, 50))
    return [k for k in columns if k not in chosen and table.sample(k)]


def _by_position(table: Table, found: ChosenColumns) -> ChosenColumns:
    """Assume the usual order: two ids, and then optionally a value, a time and free text.

    If there is a header, it must name one of the ids, and a value or a time is then found only by
    its heading. `found` holds the columns that the headings gave.
    """
    headed = not table.options.header and not re.fullmatch(r"\d*", "".join(table.header))
    columns = unused_columns(table, found[2:])
    if len(columns) < 2 or (headed and found.left is None and found.right is None):
        raise ask_for_columns(table)
    left, right = columns[::-1] if columns[1:] == [found.left] else columns[:2]  # or item first
    if found.left not in (None, left) or found.right not in (None, right):
        raise ask_for_columns(table)
    value, time, rest = found.value, found.time, columns[2:]
    if table.options.kind == "names":  # a name is often followed by genres and the like
        is_name = found.right is not None or (not headed and table.kind_of(right) == "words")
        if rest and (table.origin == "spaced" or not is_name):
            raise ask_for_columns(table)
        return ChosenColumns(left, right)
    if rest and value is None and not headed and table.kind_of(rest[0]) == "values":
        value = rest.pop(0)
    if rest and time is None and not headed and table.kind_of(rest[0]) == "times":
        time = rest.pop(0)
    # Skip only free text after the value, and headed columns that cannot be an id.
    for k in rest:
        remarks = value is not None and k > value > right and table.kind_of(k) == "words"
        if not (remarks or (headed and _cannot_be_id(table, k))) or table.origin == "spaced":
            raise ask_for_columns(table)
    choice = ChosenColumns(left, right, value, time)
    if _ids_are_doubtful(table, choice) or _may_be_matrix_or_lists(table, choice):
        raise ask_for_columns(table)
    return choice


def _cannot_be_id(table: Table, k: int) -> bool:
    """Whether a column holds metadata, dates, or the same word in every row."""
    if heading_is(table.heading(k), METADATA) or table.all_match(k, DATE):
        return True
    return table.kind_of(k) == "words" and len(table.column(k).texts) == 1


def _ids_are_doubtful(table: Table, choice: ChosenColumns) -> bool:
    """Whether a column that was chosen as an id seems to hold metadata, times or ratings."""
    heading = table.heading(choice.right)
    if heading_is(heading, METADATA) or heading_is(table.heading(choice.left), METADATA):
        return True
    no_friend = f"({ITEM_WORDS}|blocked(user)?){ID}"
    if table.options.kind == "friends" and heading_is(heading, no_friend):
        return True
    no_id = DATE + r"|1\d{9}$|\d[.,]5$"  # a date, seconds since 1970, or half a star
    if choice.value is None and not heading_is(heading, r".+id|\d*"):
        no_id += f"|{RATING_LIKE}"  # or any rating, as under the header user,note
    return table.all_match(choice.left, DATE) or table.all_match(choice.right, no_id)


def _may_be_matrix_or_lists(table: Table, choice: ChosenColumns) -> bool:
    """Whether (id, id, value) rows could really be a dense matrix, or lists like `1 200 310`."""
    if choice.value is None:
        return False
    is_array = table.origin == "python" and table.rows.dtype.kind in "biuf"
    if is_array or {cell for row in table.top for cell in row} == {"0", "1"}:
        return True
    if choice.time is not None or table.header or table.options.expects_values:
        return False
    cells = [row[choice.value] for row in table.top if len(row) > choice.value]
    top = 5 if table.options.kind == "ratings" else 1
    large = any(cell.isdecimal() and float(cell) > top for cell in cells)
    numbered = table.origin != "python" and any(table.all_match(k, r"\d+$") for k in (0, 1))
    mostly_blank = cells.count("") >= len(cells) / 2
    return mostly_blank or (large and numbered and table.one_row_each())


def yes_flag(table: Table, words: str) -> str:
    """The argument that lists this table's words for yes. Test files share the ratings file's."""
    return arg("friend_yes" if table.options.kind == "friends" else "yes", words)


def ask_for_columns(table: Table, question: str = "") -> InputError:
    """Make the error that asks which columns to read.

    Its answers are patterns to fill in, because a wrong example would be taken for advice.
    """
    roles, each = ",".join(table.roles), table.roles[1]
    if table.width < 2:
        return table.error(f"it has one column, and needs two: {table.roles[0]} and {each}")
    answers = {table.arg("columns", roles.upper()): "put headings or numbers here, or - for none"}
    if table.options.kind != "names":
        if table.options.values != "none":
            answers[yes_flag(table, "WORD")] = (
                f"with that, if only a {table.roles[2]} of WORD counts"
            )
        answers[table.arg("columns", "lists")] = f"each line is a user and their {each}s"
        answers[table.arg("columns", "grid")] = f"a wide table, with a column for each {each}"
    if table.origin == "python" and not table.header:
        answers["csr_array(...)"] = "Wrap a dense matrix in this, and whole columns in zip"
    return table.ask(question or f"which columns hold the {', '.join(table.roles)}?", answers)
