"""Check that the ids of one input are those of another. Nothing here changes an id."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from rsgan_np.errors import InputError


def check_match(source: str, ids: Iterable[str], what: str, known: Collection[str]) -> None:
    """Refuse ids of which none is known. `what` is such as "a user in ratings.csv"."""
    if (ids := {*ids}) and ids.isdisjoint(known):
        raise InputError(
            f"No id in {source} matches {what}: the first has ids such as {min(ids)!r}, the "
            f"second such as {min(known)!r}"
        )


def check_spelling(source: str, ids: Iterable[str], what: str, known: Collection[str]) -> None:
    """Refuse ids of which more would be known, if they were spelt in another way, than are."""
    new = (ids := {*ids}).difference(known)
    spellings = {_loosely(text).lstrip("0"): text for text in known} if new else {}
    near = {text: spellings.get(_loosely(text).lstrip("0")) for text in new}
    if len(misspelt := [text for text in near if near[text]]) > len(ids - new):
        raise InputError(
            f"{'Hardly any' if ids - new else 'No'} id in {source} matches {what}, but for letter "
            f"case or zeros: the first has {min(misspelt)!r}, the second {near[min(misspelt)]!r}. "
            "Spell the ids alike in both"
        )


def look_alikes(role: str, ids: Iterable[str]) -> list[str]:
    """A warning for ids such as ann and Ann, or 7 and 7.0, which stay distinct."""
    first: dict[str, str] = {}
    for text in ids:
        if (other := first.setdefault(_loosely(text), text)) != text:
            return [f"warning: some {role} ids look alike but stay distinct: {other!r}, {text!r}"]
    return []


def _loosely(text: str) -> str:
    return normalize("NFKC", text).strip().casefold().removesuffix(".0").rstrip(".")
