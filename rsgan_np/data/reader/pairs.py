"""Turn a table's cells into ids, values and times. A cell that will not turn names its place."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.reader.columns import Choice, spare_columns, which, yes_flag
from rsgan_np.data.reader.header import with_header
from rsgan_np.data.reader.headings import FAULT, NO, NUMBER, UNRATED, YES, says
from rsgan_np.data.reader.shapes import shaped
from rsgan_np.data.reader.table import Column, Table
from rsgan_np.errors import InputError, arg


class Pairs(NamedTuple):
    """(user, item), (user, user) or (item, name), for each row of `table`."""

    table: Table
    choice: Choice
    left: Column
    right: Column
    values: Array  # all NaN if there are none
    times: Array  # the same
    why_no_times: str  # or nothing, if there are times
    left_out: list[str]  # a sentence for each kind of row or column that was not read
    stars_doubt: str  # see `Dataset.stars_doubt`

    def layout(self) -> str:
        """The report's line on where the data begins and which columns were read."""
        table, name = self.table, Path(self.table.source).name
        if table.said.columns in (["lists"], ["grid"]) or table.origin == "matrix" or not table.top:
            return f"{name}: each row is a user, with their {table.roles[1]}s"
        roles = zip(table.roles, self.choice, strict=False)
        used = ", ".join(f"{role} = {table.name(k)}" for role, k in roles if k is not None)
        return f"{name}: data from {table.line(0)}{'' if table.header else ', no header'}; {used}"


def pairs_in(table: Table) -> Pairs:
    """Find a table's header, its shape and its columns, and read their cells."""
    table, choice = shaped(with_header(table))
    said, is_grid = table.said, table.said.columns == ["grid"]
    unread = ", ".join(table.name(k) for k in spare_columns(table, choice))
    left_out = [f"not read from {table.source}: {unread}"] if unread else []
    stars_doubt = ""
    if choice.value is not None and (said.values != "none" or is_grid):
        values = _values(table, choice.value)
        top = said.max_rating or np.inf
        drop = {"not rated": np.isnan(values), "above the top": values > top}
        zeros = "zeros, which may be marks or mean not rated"
        if is_grid and said.need_likes and not said.unrated:
            drop[zeros] = values == 0
        sentences = {
            cause: f"left out {rows.sum():,} of the {len(rows):,} rows of {table.source}: {cause}"
            for cause, rows in drop.items()
            if rows.any()
        }
        left_out += sentences.values()
        stars_doubt = sentences.get(zeros, "")
        if (dropped := np.any(list(drop.values()), axis=0)).any():
            table, values = table.only(~dropped), values[~dropped]
    if choice.value is None or said.values == "none":
        choice, values = choice._replace(value=None), np.full(len(table.rows), np.nan)
    left, right = _ids(table, choice.left, 0), _ids(table, choice.right, 1)
    if said.kind != "names" and choice.value is None and not said.columns:
        # Where each user has one row, a cell such as "bob, cat" may be all their friends.
        listed = [bool(re.search(r"[,;|]|^\d+ [\d ]+$", text)) for text in right.texts[:1000]]
        if len(left.texts) == len(table.rows) and sum(listed) > max(1, len(listed) / 3):
            raise which(table, "a cell seems to be a list of ids. If so, write one pair a line")
    times = np.full(len(table.rows), np.nan)
    why_no_times = f"it has no time column, unless you name one in {table.arg('columns')}"
    if choice.time is not None and said.kind == "ratings":
        try:
            times, why_no_times = _times(table, choice.time), ""
        except InputError as error:  # it stops only a load that needs the times
            why_no_times = str(error)
    return Pairs(table, choice, left, right, values, times, why_no_times, left_out, stars_doubt)


def _refuse(table: Table, column: Column, wrong: list[bool] | Array, cause: str) -> None:
    """Raise for the first row whose text is `wrong`. In `cause`, {} stands for that text."""
    if np.any(wrong):
        r = int(np.asarray(wrong)[column.codes].argmax())
        raise table.error(cause.format(repr(column.texts[column.codes[r]][:40])), r)


def _ids(table: Table, k: int, n: int) -> Column:
    """Column k, in role n."""
    column, role = table.column(k), table.roles[n]
    if role == "name":  # it may be any text, or none
        return column
    _refuse(
        table, column, column.texts == "", f"the {role} is missing, or the separators are mixed"
    )
    if table.origin != "python":
        wrong = ["\n" in text or ("#" in text and bool(FAULT.match(text))) for text in column.texts]
        cause = "a spreadsheet's error, or has a line break or an unclosed quote"
        _refuse(table, column, wrong, f"the {role} is {{}}, which is {cause}")
    return column


def _values(table: Table, k: int) -> Array:
    """Each row's number: 1 for a yes, 0 for a no, and NaN if it is not rated."""
    said, column, role = table.said, table.column(k), table.roles[2]
    words = [text.lower() for text in column.texts]
    if said.yes:
        is_yes = np.array([word in map(str.lower, said.yes) for word in words], float)
        if not is_yes.any() and said.prefix != "test_":
            raise table.error(f"no {role} is as {yes_flag(table, ','.join(said.yes))} says")
        return is_yes[column.codes]
    meanings = dict.fromkeys([*UNRATED, *map(str.lower, said.unrated)], "nan")
    are_codes = says(table.heading(k), "status|state") and not set(words) <= {"0", "1"}
    if set(words) <= {*YES, *NO, *meanings}:
        meanings = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0") | meanings
    elif are_codes or table.holds(k) == "words":
        answers = {yes_flag(table, "WORD"): "add this: only the rows with your WORD count"}
        if said.columns != ["grid"]:
            answers[table.arg("columns", ",".join([*table.roles[:2], "-"]).upper())] = "all count"
        raise table.ask(f"which words for the {role} mean yes?", answers)
    wrong = [not (word in meanings or NUMBER.fullmatch(word)) for word in words]
    remedy = f". If it means not rated, name it in {arg('unrated')}" if role == "rating" else ""
    _refuse(table, column, wrong, "the value {} is not a number" + remedy)
    if table.is_text:
        # 1,500 is always in doubt, and 1.500 is if all the other numbers are whole.
        grouped = {word for word in words if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", word)}
        among_whole = {word.isdigit() for word in set(words) - {*grouped, *meanings}} == {True}
        wrong = [word in grouped and (among_whole or "," in word) for word in words]
        _refuse(table, column, wrong, "the value {} may be thousands. Drop the mark, or add a 0")
    values = np.array([float(meanings.get(word, word).replace(",", ".")) for word in words])
    _refuse(table, column, np.abs(values) > 1e38, "the value {} is too large")
    codes = [float(text) for text in said.unrated if re.fullmatch(r"-?\d+(\.\d+)?", text)]
    values = np.where(np.isin(values, codes), np.nan, values)[column.codes]
    # A line that stops before its rating may be cut short, and a link cannot be "not rated".
    missing = (table.widths <= k) & (table.origin != "sheet")
    if said.kind == "friends" and said.columns != ["grid"]:
        missing = np.isnan(values)
    if missing.any():
        raise table.error(
            f"the {role} is missing, or the separators are mixed", int(missing.argmax())
        )
    return values


def _times(table: Table, k: int) -> Array:
    """Each row's time: all numbers, or all ISO dates, which become seconds since 1970."""
    cells = table.cells(k)
    with suppress(ValueError, TypeError, OverflowError):
        if len(cells) and np.isfinite(seconds := _at_once(cells, table.text(cells[0]))).all():
            return seconds
    column = table.column(k)
    seconds = np.array([_seconds(text, column.texts[0]) for text in column.texts])
    cause = "does not fit: write all as numbers, or as 2024-01-31, with a time zone on all or none"
    _refuse(table, column, ~np.isfinite(seconds), f"the time {{}} {cause}")
    return seconds[column.codes]


def _at_once(cells: Array, first: str) -> Array:
    """Most times are distinct, so NumPy reads the whole column if all are written as the first."""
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
    """NaN unless `text` is like `first`: a number, or an ISO date with a time zone or without."""
    try:
        if NUMBER.fullmatch(first):
            return float(text)
        start = datetime(1970, 1, 1, tzinfo=UTC if datetime.fromisoformat(first).tzinfo else None)
        return np.nan if text.isdigit() else (datetime.fromisoformat(text) - start).total_seconds()
    except (ValueError, TypeError):
        return np.nan
