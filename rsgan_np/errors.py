"""The exception for bad input, and helpers that word its messages."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral
from typing import Any

Spelling = Callable[[str, Any], str]


class InputError(ValueError):
    """A file, an id or a setting is wrong, and the message says how to put it right."""


class Pattern(str):
    """A word in a message that stands for a value of the caller's. It is shown with no quotes."""

    __repr__ = str.__str__


def in_python(name: str, value: Any) -> str:
    return name if value is None else f"{name}={value!r}"


_spellings: list[Spelling] = [in_python]


def arg(name: str, value: Any = None) -> str:
    """An argument as the caller would type it, for use in a message.

    `arg("min_rating")` is min_rating in Python, and --min-rating under a command.
    `arg("values", "counts")` is values='counts', or --values counts.
    """
    return _spellings[-1](name, value)


@contextmanager
def spelling(spell: Spelling) -> Iterator[None]:
    """Inside this block, `arg` writes arguments with `spell`."""
    _spellings.append(spell)
    try:
        yield
    finally:
        _spellings.pop()


def did_you_mean(text: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """Suggest the choices that look most like `text`, ignoring case, or return "" if none does.

    `cutoff` is the least similarity that counts, from 0 to 1.
    """
    folded = {choice.casefold(): choice for choice in choices}
    near = [repr(folded[x]) for x in get_close_matches(text.casefold(), folded, cutoff=cutoff)]
    return f"did you mean {' or '.join(near)}?" if near else ""


def whole(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    """The argument `name` as an int, if it is a whole number in this range."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if is_whole and value >= least and (most is None or value <= most):
        return int(value)
    allowed = f"{least} or more" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{arg(name)} must be a whole number, {allowed}, not {value!r}")
