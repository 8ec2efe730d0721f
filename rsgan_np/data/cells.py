"""Turn a column's text into ids, numbers or times. A cell that will not turn names its line."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.dataset import plain
from rsgan_np.data.table import NUMBER, Column, Table
from rsgan_np.errors import InputError

YES = {"yes", "y", "true", "up", "like", "accepted", "confirmed"}
NO = {"no", "n", "false", "down", "dislike", "blocked", "pending"}


def refuse(table: Table, column: Column, wrong: list[bool] | Array, cause: str) -> None:
    """Raise for the first row whose text is `wrong`. In `cause`, {} stands for that text."""
    if np.any(wrong):
        r = int(np.asarray(wrong)[column.codes].argmax())
        raise InputError(f"{table.where(r)}: {cause.replace('{}', repr(column.at(r)[:40]), 1)}")


def ids(table: Table, column: Column, role: str) -> Column:
    """In a file, spellings that no one could tell apart on screen are one id."""
    refuse(table, column, column.texts == "", f"the {role} is missing")
    if table.from_python:  # the caller will look these very strings up again
        return column
    broken = ["\n" in text for text in column.texts]
    refuse(table, column, broken, f"the {role} {{}} has a line break or an unclosed quote")
    return Column(np.array([*map(plain, column.texts)], object), column.codes)


def is_verdict(text: str) -> bool:
    return text.lower() in YES or text.lower() in NO


def verdicts(column: Column, yes: Iterable[str]) -> Array:
    """1 for each row that says one of the words `yes`, and 0 for any other."""
    words = {word.lower() for word in yes}
    return np.array([text.lower() in words for text in column.texts], float)[column.codes]


def numbers(table: Table, column: Column, role: str) -> Array:
    texts = column.texts
    refuse(table, column, texts == "", f"the {role} is missing")
    unreadable = [not NUMBER.fullmatch(text) for text in texts]
    refuse(table, column, unreadable, "the value {} is not a number")
    if not table.typed:  # a decimal comma is fine; what may be a thousands mark is not
        grouped = np.array([bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)) for text in texts])
        among_whole = not grouped.all() and all(map(str.isdigit, texts[~grouped]))
        wrong = grouped & np.array([among_whole or "," in text for text in texts])
        cause = "may be thousands or a decimal. Drop the mark, or add a 0 to a decimal"
        refuse(table, column, wrong, f"the value {{}} {cause}")
    values = np.array([float(text.replace(",", ".")) for text in texts])
    refuse(table, column, np.abs(values) > 1e38, "the value {} is too large")
    return values[column.codes]


def times(table: Table, column: Column) -> Array:
    """Each row's time: all numbers, or all ISO dates, which become seconds since 1970."""
    texts = column.texts
    numeric = np.fromiter(map(_is_number, texts), bool)
    if numeric.all():
        return texts.astype(float)[column.codes]
    dates = [*map(_date, texts)]
    unreadable = ~numeric & [date is None for date in dates]
    refuse(table, column, unreadable, "the time {} is neither a number nor a date like 2024-01-31")
    refuse(table, column, numeric, "the time {} is a number, among dates")
    zoneless = [date.tzinfo is None for date in dates if date]
    if not all(zoneless):
        refuse(table, column, zoneless, "the time {} has no time zone, and others have one")
    start = datetime(1970, 1, 1, tzinfo=None if all(zoneless) else UTC)
    return np.array([(date - start).total_seconds() for date in dates if date])[column.codes]


def _is_number(text: str) -> bool:
    """Whether a time is a number. The plain tests settle most texts, and are far quicker."""
    if text.isdigit():
        return text.isascii()
    return ":" not in text and "," not in text and bool(NUMBER.fullmatch(text))


def _date(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None
