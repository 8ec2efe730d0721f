"""Parse a table's cells into ids, values and times. An error names the line of a bad cell."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.reader.cells import NO, NUMBER, SHEET_ERROR, UNRATED, YES
from rsgan_np.data.reader.columns import ChosenColumns, ask_for_columns, unused_columns, yes_flag
from rsgan_np.data.reader.header_row import with_header
from rsgan_np.data.reader.headings import heading_is
from rsgan_np.data.reader.shapes import as_pair_rows
from rsgan_np.data.reader.table import Column, Table
from rsgan_np.errors import InputError, arg


class Pairs(NamedTuple):
    """The parsed rows of `table`, which are (user, item), (user, user) or (item, name) pairs."""

    table: Table
    choice: ChosenColumns
    left: Column
    right: Column
    values: Array  # all NaN if there are none
    times: Array  # all NaN if there are none
    why_no_times: str  # "" if there are times
    left_out: list[str]  # a sentence for each kind of row or column that was not read
    stars_doubt: str  # see `Dataset.stars_doubt`

    def layout(self) -> str:
        """The report's line on where the data begins and which columns were read."""
        table, name = self.table, Path(self.table.source).name
        by_user = table.options.columns in (["lists"], ["grid"]) or table.origin == "matrix"
        if by_user or not table.top:
            return f"{name}: each row is a user, with their {table.roles[1]}s"
        roles = zip(table.roles, self.choice, strict=False)
        used = ", ".join(f"{role} = {table.name(k)}" for role, k in roles if k is not None)
        return f"{name}: data from {table.line(0)}{'' if table.header else ', no header'}; {used}"


def parse_pairs(table: Table) -> Pairs:
    """Find a table's header, its shape and its columns, and read their cells."""
    table, choice = as_pair_rows(with_header(table))
    options, is_grid = table.options, table.options.columns == ["grid"]
    unread = ", ".join(table.name(k) for k in unused_columns(table, choice))
    left_out = [f"not read from {table.source}: {unread}"] if unread else []
    stars_doubt = ""
    if choice.value is not None and (options.values != "none" or is_grid):
        values = _values(table, choice.value)
        top = options.max_rating or np.inf
        drop = {"not rated": np.isnan(values), "above the top": values > top}
        zeros = "zeros, which may be marks or mean not rated"
        if is_grid and options.need_likes and not options.unrated:
            drop[zeros] = values == 0
        sentences = {
            cause: f"left out {rows.sum():,} of the {len(rows):,} rows of {table.source}: {cause}"
            for cause, rows in drop.items()
            if rows.any()
        }
        left_out += sentences.values()
        stars_doubt = sentences.get(zeros, "")
        if (dropped := np.any(list(drop.values()), axis=0)).any():
            table, values = table.select(~dropped), values[~dropped]
    if choice.value is None or options.values == "none":
        choice, values = choice._replace(value=None), np.full(len(table.rows), np.nan)
    left, right = _ids(table, choice.left, 0), _ids(table, choice.right, 1)
    if options.kind != "names" and choice.value is None and not options.columns:
        # Where each user has one row, a cell such as "bob, cat" may be all their friends.
        listed = [bool(re.search(r"[,;|]|^\d+ [\d ]+$", text)) for text in right.texts[:1000]]
        if len(left.texts) == len(table.rows) and sum(listed) > max(1, len(listed) / 3):
            raise ask_for_columns(
                table, "a cell seems to be a list of ids. If so, write one pair a line"
            )
    times = np.full(len(table.rows), np.nan)
    why_no_times = f"it has no time column, unless you name one in {table.arg('columns')}"
    if choice.time is not None and options.kind == "ratings":
        try:
            times, why_no_times = _times(table, choice.time), ""
        except InputError as error:  # kept, and raised later only if the times are needed
            why_no_times = str(error)
    return Pairs(table, choice, left, right, values, times, why_no_times, left_out, stars_doubt)


def _check_cells(table: Table, column: Column, wrong: list[bool] | Array, cause: str) -> None:
    """Raise an error at the first row whose text is marked `wrong`, with that text in `cause`."""
    if np.any(wrong):
        r = int(np.asarray(wrong)[column.codes].argmax())
        raise table.error(cause.format(repr(column.texts[column.codes[r]][:40])), r)


def _ids(table: Table, k: int, n: int) -> Column:
    """Return column k, checked as the ids of role n: 0 for the left id, and 1 for the right."""
    column, role = table.column(k), table.roles[n]
    if role == "name":  # it may be any text, or none
        return column
    _check_cells(
        table, column, column.texts == "", f"the {role} is missing, or the separators are mixed"
    )
    if table.origin != "python":
        wrong = [
            "\n" in text or ("#" in text and bool(SHEET_ERROR.match(text))) for text in column.texts
        ]
        cause = "a spreadsheet's error, or has a line break or an unclosed quote"
        _check_cells(table, column, wrong, f"the {role} is {{}}, which is {cause}")
    return column


def _values(table: Table, k: int) -> Array:
    """Return each row's number: 1 for a yes, 0 for a no, and NaN if it is not rated."""
    options, column, role = table.options, table.column(k), table.roles[2]
    words = [text.lower() for text in column.texts]
    if options.yes:
        is_yes = np.array([word in map(str.lower, options.yes) for word in words], float)
        if not is_yes.any() and options.prefix != "test_":
            raise table.error(f"no {role} is as {yes_flag(table, ','.join(options.yes))} says")
        return is_yes[column.codes]
    meanings = dict.fromkeys([*UNRATED, *map(str.lower, options.unrated)], "nan")
    are_codes = heading_is(table.heading(k), "status|state") and not set(words) <= {"0", "1"}
    if set(words) <= {*YES, *NO, *meanings}:
        meanings = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0") | meanings
    elif are_codes or table.kind_of(k) == "words":
        answers = {yes_flag(table, "WORD"): "add this: only the rows with your WORD count"}
        if options.columns != ["grid"]:
            answers[table.arg("columns", ",".join([*table.roles[:2], "-"]).upper())] = "all count"
        raise table.ask(f"which words for the {role} mean yes?", answers)
    wrong = [not (word in meanings or NUMBER.fullmatch(word)) for word in words]
    remedy = f". If it means not rated, name it in {arg('unrated')}" if role == "rating" else ""
    _check_cells(table, column, wrong, "the value {} is not a number" + remedy)
    if table.is_text:
        # 1,500 could be 1500 or 1.5. So could 1.500, if all the other numbers are whole.
        grouped = {word for word in words if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", word)}
        among_whole = {word.isdigit() for word in set(words) - {*grouped, *meanings}} == {True}
        wrong = [word in grouped and (among_whole or "," in word) for word in words]
        _check_cells(
            table, column, wrong, "the value {} may be thousands. Drop the mark, or add a 0"
        )
    values = np.array([float(meanings.get(word, word).replace(",", ".")) for word in words])
    _check_cells(table, column, np.abs(values) > 1e38, "the value {} is too large")
    codes = [float(text) for text in options.unrated if re.fullmatch(r"-?\d+(\.\d+)?", text)]
    values = np.where(np.isin(values, codes), np.nan, values)[column.codes]
    # A line that stops before its rating may be cut short, and a link cannot be "not rated".
    missing = (table.widths <= k) & (table.origin != "sheet")
    if options.kind == "friends" and options.columns != ["grid"]:
        missing = np.isnan(values)
    if missing.any():
        raise table.error(
            f"the {role} is missing, or the separators are mixed", int(missing.argmax())
        )
    return values


def _times(table: Table, k: int) -> Array:
    """Return each row's time. All must be numbers, or all ISO dates, which become Unix time."""
    cells = table.cells(k)
    with suppress(ValueError, TypeError, OverflowError):
        if len(cells) and np.isfinite(seconds := _fast_times(cells, table.text(cells[0]))).all():
            return seconds
    column = table.column(k)
    seconds = np.array([_seconds(text, column.texts[0]) for text in column.texts])
    cause = "does not fit: write all as numbers, or as 2024-01-31, with a time zone on all or none"
    _check_cells(table, column, ~np.isfinite(seconds), f"the time {{}} {cause}")
    return seconds[column.codes]


def _fast_times(cells: Array, first: str) -> Array:
    """Convert a whole column at once. This is fast, but all cells must be in `first`'s form."""
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?", first)
    if is_date or cells.dtype.kind == "S":
        texts = cells.astype(f"S{len(first) + 1}")
        if (np.strings.str_len(texts) == len(first)).all():
            if is_date:
                return texts.astype("datetime64[us]").astype(np.int64) / 1e6
            digits = texts.view(np.uint8).reshape(len(texts), -1)[:, :-1] - ord("0")
            if digits.max() <= 9:
                return np.einsum("rd,d", digits, 10.0 ** np.arange(len(first))[::-1])
    return cells.astype(float)


def _seconds(text: str, first: str) -> float:
    """Parse one time. Return NaN unless it is of the same kind as `first`.

    The kinds are numbers, ISO dates with a time zone, and ISO dates without one.
    """
    try:
        if NUMBER.fullmatch(first):
            return float(text)
        start = datetime(1970, 1, 1, tzinfo=UTC if datetime.fromisoformat(first).tzinfo else None)
        return np.nan if text.isdigit() else (datetime.fromisoformat(text) - start).total_seconds()
    except (ValueError, TypeError):
        return np.nan
