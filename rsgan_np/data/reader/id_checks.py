"""Check that two inputs spell their ids in the same way. Nothing here changes an id."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from rsgan_np.errors import InputError


def check_match(
    source: str, given: Iterable[str], what: str, known: Collection[str], may_be_new: bool = False
) -> None:
    """Raise an error if more of the `given` ids are misspellings of `known` ids than match one.

    Unless `may_be_new`, it is also an error if none matches. `what` describes a known id in the
    message, as in "a user in ratings.csv".
    """
    ids = set(given)
    new = ids.difference(known)
    spellings = {_simplified(text).lstrip("0"): text for text in known} if new else {}
    near = {text: spellings.get(_simplified(text).lstrip("0")) for text in new}
    if len(misspelt := [text for text in near if near[text]]) > len(ids - new):
        raise InputError(
            f"{'Hardly any' if ids - new else 'No'} id in {source} matches {what}, but for letter "
            f"case or zeros: the first has {min(misspelt)!r}, the second {near[min(misspelt)]!r}"
        )
    if new and new == ids and not may_be_new:
        examples = f"the first has ids such as {min(ids)!r}, the second such as {min(known)!r}"
        raise InputError(f"No id in {source} matches {what}: {examples}")


def similar_id_warnings(role: str, ids: Iterable[str]) -> list[str]:
    """Return a warning if there are ids such as ann and Ann, or 7 and 7.0. They stay distinct."""
    first: dict[str, str] = {}
    for text in ids:
        if (other := first.setdefault(_simplified(text), text)) != text:
            return [f"warning: some {role} ids look alike but stay distinct: {other!r}, {text!r}"]
    return []


def _simplified(text: str) -> str:
    return normalize("NFKC", text).strip().casefold().removesuffix(".0").rstrip(".")
