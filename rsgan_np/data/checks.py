"""Checks of pairs that are already read. They can stop a load or warn, but change nothing."""

import math
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np

from rsgan_np.data.headings import ID, THING, says
from rsgan_np.data.pairs import Pairs
from rsgan_np.data.table import Column
from rsgan_np.errors import InputError, arg


def check_total(rated: Pairs) -> None:
    """Ask about a row whose user occurs nowhere else, and whose count is the sum of the others."""
    if rated.values is None or len(rated) < 3 or not rated.table:
        return
    r = int(rated.values.argmax())
    value, others = rated.values[r], np.delete(rated.values, r)
    alone = np.sum(rated.left.codes == rated.left.codes[r]) == 1
    by_chance = value <= 10 and not says(rated.left.at(r), "total")
    if alone and math.isclose(value, others.sum()) and value > others.max() and not by_chance:
        counts, highest = arg("values", "counts"), float(others.max())
        answers = {
            f"{counts} {arg('max_rating', highest)}": "a total below counts: leave it out",
            arg("max_rating", 5): "a total below stars out of 5 (or another top)",
            counts: "a count like any other",
        }
        raise rated.ask(f"this {value:.10g} is the sum of the others. Is it a total?", answers, r)


def check_order(rated: Pairs, linked: Pairs, chosen: bool) -> None:
    """Ask if the two files seem swapped or, under unfamiliar headings, the user and the item."""
    if (
        linked.table
        and not chosen
        and says(linked.right_heading, f"({THING}){ID}|blocked(user)?{ID}")
    ):
        question = f"{linked.right_heading!r} names no friend. Is this the right file?"
        raise linked.table.ask(f"{question} If so, say {arg('friend_columns')}")
    if rated.swapped and rated.table:
        people = {*linked.left.texts, *linked.right.texts}
        columns = {*rated.left.texts}, {*rated.right.texts}
        first, second = (len(ids & people) / len(ids | people) for ids in columns)
        if second > 2 * first:
            question = f"the ids in {linked.source} fit {rated.right_heading!r}. Is that the user?"
            raise rated.table.ask(question, {rated.swapped: "yes; if not, swap the first two"})


def check_match(pairs: Pairs, ids: Column, ratings: Pairs, known: Column, what: str) -> None:
    if set(known.texts).isdisjoint(ids.texts):
        raise InputError(
            f"No id in {pairs.source} matches {what} in {ratings.source}: the first has ids "
            f"such as {ids.at(0)!r}, the second such as {known.at(0)!r}"
        )


def _look_alike(text: str) -> str:
    return normalize("NFKC", text).strip().casefold().removesuffix(".0").rstrip(".")


def look_alikes(role: str, ids: Iterable[str]) -> list[str]:
    """A warning for ids such as ann and Ann, or 7 and 7.0, which stay distinct."""
    first: dict[str, str] = {}
    for text in ids:
        if (other := first.setdefault(_look_alike(text), text)) != text:
            return [f"warning: some {role} ids look alike but stay distinct: {other!r}, {text!r}"]
    return []


def check_friends(friends: Pairs, ratings: Pairs, raters: set[str]) -> None:
    """Refuse links that would join far more raters if their ids were spelt as the ratings' are."""
    spellings = {_look_alike(user).lstrip("0"): user for user in sorted(raters)}
    ends, linked = (friends.left, friends.right), {*friends.left.texts, *friends.right.texts}
    near = {user for user in linked - raters if _look_alike(user).lstrip("0") in spellings}

    def links_among(group: set[str]) -> int:
        inside = (np.array([user in group for user in end.texts])[end.codes] for end in ends)
        return np.logical_and(*inside).sum()

    if near and links_among(raters | near) > 2 * links_among(raters):
        user = min(near)
        raise InputError(
            f"Most links in {friends.source} match users in {ratings.source} only but for letter "
            f"case or zeros: the first has {user!r}, the second "
            f"{spellings[_look_alike(user).lstrip('0')]!r}. Spell the ids alike in both"
        )
    if linked.isdisjoint(raters):
        check_match(friends, friends.left, ratings, ratings.left, "a user")
