"""Impostors: fake accounts that copy some of one user's likes, and also like a new item, the spam.

The aim of such an attack is to pass for the victim's friend, and so to put the spam in their list.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Array, Sparse, pairs_of, row_of
from rsgan_np.data.dataset import Dataset

ALL = 10**9  # as a number of likes


class Recipe(NamedTuple):
    """The fake accounts that attack one victim."""

    accounts: int
    rare: int  # each likes this many of the victim's rarest items,
    other: int = 0  # this many more of the victim's, at random,
    popular: int = 0  # and this many items drawn by popularity
    ring: bool = False  # whether they follow each other
    follow: bool = False  # whether they follow the victim


# The vote trains against recipes whose every part is drawn from these.
TRAINING: dict[str, tuple[Any, ...]] = {
    "accounts": (1, 2, 4),
    "rare": (1, 2, 4, 8, ALL),
    "other": (0, 4),
    "popular": (0, 10),
    "ring": (False, True),
    "follow": (False, True),
}


def random_recipe(rng: np.random.Generator) -> Recipe:
    return Recipe(**{part: values[rng.integers(len(values))] for part, values in TRAINING.items()})


def with_impostors(
    data: Dataset, victims: Array, recipes: Sequence[Recipe], rng: np.random.Generator
) -> tuple[Dataset, Array]:
    """The data with more users and items, and the victim of each new user.

    The impostors are numbered from m upwards. The spam for victims[t] is the item n + t.
    """
    R, fans = data.likes, data.likes.sum(axis=0)
    likes: list[tuple[int, int]] = []
    links: list[tuple[int, int]] = []
    copied: list[int] = []
    for spam, (victim, recipe) in enumerate(zip(victims, recipes, strict=True), data.n):
        theirs = row_of(R, victim)
        rare, rest = np.split(theirs[np.argsort(fans[theirs], kind="stable")], [recipe.rare])
        first = data.m + len(copied)
        accounts = range(first, first + recipe.accounts)
        copied += [victim] * recipe.accounts
        for account in accounts:
            other = rng.permutation(rest)[: recipe.other]
            popular = rng.choice(R.indices, recipe.popular)
            likes += [(account, item) for item in (*rare, *other, *popular, spam)]
            links += [(account, mate) for mate in accounts if recipe.ring and mate != account]
            links += [(account, victim)] * recipe.follow

    m, n = data.m + len(copied), data.n + len(victims)
    spam_ids = [f"spam {t}" for t in range(len(victims))]
    attacked = replace(
        data,
        likes=enlarged(R, (m, n), likes),
        known=enlarged(data.known, (m, n), likes),
        links=enlarged(data.links, (m, m), links),
        dislikes=enlarged(data.dislikes, (m, n)),
        stars=None if data.stars is None else enlarged(data.stars, (m, n), likes),
        times=None if data.times is None else enlarged(data.times, (m, n), likes),
        given={name: enlarged(pairs, (m, n)) for name, pairs in data.given.items()},
        user_ids=data.user_ids + [f"impostor {number}" for number in range(len(copied))],
        item_ids=data.item_ids + spam_ids,
        item_names=data.item_names + spam_ids,
    )
    return attacked, np.array(copied, np.int32)


def enlarged(
    matrix: Sparse, shape: tuple[int, int], more: Sequence[tuple[int, int]] = ()
) -> Sparse:
    """The same entries in a larger matrix, and its highest value at each place in `more`."""
    added = np.unique(np.array(more, np.int32).reshape(-1, 2), axis=0).T
    values = np.r_[matrix.data, np.full(added.shape[1], matrix.data.max(initial=1))]
    return csr_array((values, tuple(np.hstack([pairs_of(matrix), added]))), shape)
