"""Check that the ids of one input are those of another. Nothing here changes an id."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from rsgan_np.errors import InputError


def check_match(
    source: str, given: Iterable[str], what: str, known: Collection[str], may_be_new: bool = False
) -> None:
    """Refuse ids of which more are misspelt than known, or none is known.

    `what` is such as "a user in ratings.csv".
    """
    ids = set(given)
    new = ids.difference(known)
    spellings = {_loosely(text).lstrip("0"): text for text in known} if new else {}
    near = {text: spellings.get(_loosely(text).lstrip("0")) for text in new}
    if len(misspelt := [text for text in near if near[text]]) > len(ids - new):
        raise InputError(
            f"{'Hardly any' if ids - new else 'No'} id in {source} matches {what}, but for letter "
            f"case or zeros: the first has {min(misspelt)!r}, the second {near[min(misspelt)]!r}"
        )
    if new and new == ids and not may_be_new:
        examples = f"the first has ids such as {min(ids)!r}, the second such as {min(known)!r}"
        raise InputError(f"No id in {source} matches {what}: {examples}")


def look_alikes(role: str, ids: Iterable[str]) -> list[str]:
    """A warning for ids such as ann and Ann, or 7 and 7.0, which stay distinct."""
    first: dict[str, str] = {}
    for text in ids:
        if (other := first.setdefault(_loosely(text), text)) != text:
            return [f"warning: some {role} ids look alike but stay distinct: {other!r}, {text!r}"]
    return []


def _loosely(text: str) -> str:
    return normalize("NFKC", text).strip().casefold().removesuffix(".0").rstrip(".")
