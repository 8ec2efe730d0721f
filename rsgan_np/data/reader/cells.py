"""Turn a column's cells into ids, numbers or times. A cell that will not turn names its place."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.reader.table import Column, Table
from rsgan_np.errors import InputError

NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?")
DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ](\d\d){1,2}|\w+ \d+, \d{4})(?![-\d])"
TIME = re.compile(DATE + r"|\d\d?:\d\d|\d{8,}(\.\d*)?$|1[.,]\d+[eE]\+?(09|12)$")
YES = ("yes", "y", "true", "up", "like", "accepted", "confirmed")
NO = ("no", "n", "false", "down", "dislike", "blocked", "pending")
UNRATED = ("", "na", "n/a", "null", "none", "\\n")
NO_VALUE = "a formula with no stored value"  # what such a cell of a workbook is read as
FAULTS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", NO_VALUE}


def holds(texts: Sequence[str]) -> str:
    """Whether some cells are "values", "times" or "words". One number is enough for values."""
    if any(text in FAULTS or (NUMBER.fullmatch(text) and not TIME.match(text)) for text in texts):
        return "values"
    if any(map(TIME.match, texts)):
        return "times"
    return "values" if {*map(str.lower, texts)} <= {*YES, *NO, *UNRATED} else "words"


def refuse(table: Table, column: Column, wrong: list[bool] | Array, cause: str) -> None:
    """Raise for the first row whose text is `wrong`. In `cause`, {} stands for that text."""
    if np.any(wrong):
        r = int(np.asarray(wrong)[column.codes].argmax())
        text, place = column.at(r), table.where(r)
        if table.origin == "sheet" and text in FAULTS:
            from openpyxl.utils import get_column_letter

            place += f", cell {get_column_letter(table.rows[r].index(text) + 1)}{table.lines[r]}"
        raise InputError(f"{place}: {cause.replace('{}', repr(text[:40]), 1)}")


def ids(table: Table, k: int, role: str) -> Column:
    column = table.column(k)
    refuse(table, column, column.texts == "", f"the {role} is missing")
    if table.origin != "python":
        faults = [text in FAULTS for text in column.texts]
        refuse(table, column, faults, f"the {role} is {{}}, which is a spreadsheet's error")
        broken = ["\n" in text for text in column.texts]
        refuse(table, column, broken, f"the {role} {{}} has a line break or an unclosed quote")
    return column


def values(table: Table, column: Column, unrated: Sequence[str]) -> Array:
    """Each row's number. A yes is 1, a no is 0, and one of the words `unrated` is NaN."""
    words = {*map(str.lower, column.texts)} - {*unrated}
    meanings = dict.fromkeys(unrated, "nan")
    if words <= {*YES, *NO}:
        meanings |= {word: "1" if word in YES else "0" for word in words}
    unreadable = [not (NUMBER.fullmatch(text) or text.lower() in meanings) for text in column.texts]
    refuse(table, column, unreadable, "the value {} is not a number")
    if table.origin in (
        "text",
        "spaced",
    ):  # a decimal comma is fine; what may be a thousands mark is not
        grouped = {word for word in words if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", word)}
        among_whole = grouped != words and all(map(str.isdigit, words - grouped))
        wrong = [text in grouped and (among_whole or "," in text) for text in column.texts]
        cause = "may be thousands or a decimal. Drop the mark, or add a 0 to a decimal"
        refuse(table, column, wrong, f"the value {{}} {cause}")
    numbers = [float(meanings.get(text.lower(), text).replace(",", ".")) for text in column.texts]
    refuse(table, column, np.abs(numbers) > 1e38, "the value {} is too large")
    codes = [float(text) for text in unrated if re.fullmatch(r"-?\d+(\.\d+)?", text)]
    return np.where(np.isin(numbers, codes), np.nan, numbers)[column.codes]


def times(table: Table, k: int) -> Array:
    """Each row's time: all numbers, or all ISO dates, which become seconds since 1970."""
    with suppress(ValueError, TypeError, OverflowError):
        if np.isfinite(
            seconds := _alike_times(table.cells(k), table.text(table.cells(k)[0]))
        ).all():
            return seconds
    column = table.column(k)
    dates = [*map(_date, column.texts)]
    if None in dates:
        odd = np.array([date is None for date in dates])
        words = odd & [not NUMBER.fullmatch(text) for text in column.texts]
        refuse(table, column, words, "the time {} is neither a number nor a date like 2024-01-31")
        refuse(table, column, odd, "the time {} is a number, among dates")
    zoneless = [date.tzinfo is None for date in dates if date]
    if not all(zoneless):
        refuse(table, column, zoneless, "the time {} has no time zone, and others have one")
    start = datetime(1970, 1, 1, tzinfo=None if all(zoneless) else UTC)
    return np.array([(date - start).total_seconds() for date in dates if date])[column.codes]


def _alike_times(cells: Array, first: str) -> Array:
    """Read times that are all written as the first is, with no loop over the cells."""
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?", first)
    if is_date or cells.dtype.kind == "S":
        texts = cells.astype(f"S{len(first) + 1}")
        letters = texts.view(np.uint8).reshape(len(texts), -1)
        if first and letters[:, -2].all() and not letters[:, -1].any():  # they have the same length
            if is_date:
                return texts.astype("datetime64[us]").astype(np.int64) / 1e6
            if (digits := letters[:, :-1] - ord("0")).max() <= 9:
                return np.einsum("ij,j", digits, 10.0 ** np.arange(len(first))[::-1])
    return cells.astype(float)


def _date(text: str) -> datetime | None:
    try:
        return None if text.isdigit() else datetime.fromisoformat(text)
    except ValueError:
        return None
