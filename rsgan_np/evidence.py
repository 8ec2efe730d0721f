"""Recommendations and generated friends as rows, with the evidence for each.

A score is p_u . q_i alone. Friends shaped those vectors in training, but no part of a score
belongs to any one friend: that a friend has an item is evidence, not a decomposition.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, Sparse, batches, row_of
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError, arg
from rsgan_np.formats import Row
from rsgan_np.interface.checks import checked_k, numbers_of
from rsgan_np.interface.ranking import Recommendation, in_ids, new_items
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.serving.newcomers import recommend_newcomer

FRIENDS = 20  # evidence comes from this many of a user's likeliest generated friends
LIST_COLUMNS = Recommendation._fields
CAVEAT = "That is evidence for the item, not a decomposition of its score."


@dataclass(frozen=True)
class Listing:
    """A table whose rows are computed as they are read. pandas.DataFrame takes it as it is."""

    columns: tuple[str, ...]
    compute: Callable[[], Iterable[Row]]
    note: str = ""  # how to read the rows

    @property
    def rows(self) -> Iterator[Row]:
        return iter(self.compute())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)


def holders(data: Dataset, friends: Array, items: Array) -> list[list[str]]:
    """For each item, the ids of those `friends` who like it, in their order."""
    has = data.likes[friends][:, items].toarray().T > 0
    return [[data.user_ids[v] for v in friends[row]] for row in has]


def user_lists(model: Recommender, users: Any, k: int = 10, among: Any = None) -> Listing:
    """The k best new items of the users with these ids, as `model.recommend` gives them."""
    blocks, data = new_items(model, users, k, among), model.data
    if not isinstance(model, RSGAN):
        return Listing(LIST_COLUMNS, lambda: (x for block in blocks() for x in in_ids(data, block)))

    def rows() -> Iterator[Row]:
        for block in blocks():
            friends = model.generator.likeliest(block.users, FRIENDS)[0]
            lists = zip(friends, block.items, strict=True)
            evidence = (
                x for v, items in lists for x in holders(data, v[v >= 0], items[items >= 0])
            )
            yield from ((*row, x) for row, x in zip(in_ids(data, block), evidence, strict=True))

    note = f"Evidence: which of the user's {FRIENDS} likeliest generated friends have the item."
    return Listing((*LIST_COLUMNS, "evidence"), rows, f"{note}\n{CAVEAT}")


def friend_list(model: Recommender, users: Any, k: int = 10) -> Listing:
    """The k likeliest generated friends of the users with these ids, and why each counts."""
    model.require_fitted()
    if not isinstance(model, RSGAN):
        raise InputError(
            f"{type(model).__name__} has no generator, so no generated friends to show: "
            f"train with {arg('model', 'rsgan')}"
        )
    data, G = model.data, model.generator
    users, k = numbers_of(users, data.find_user), checked_k(k, data.m)

    def rows() -> Iterator[Row]:
        for block in batches(users, 128):
            for u, friends, chances in zip(block, *G.likeliest(block, k), strict=True):
                explicit, seeded, own = (row_set(x, u) for x in (data.links, G.S, data.likes))
                for place, v in enumerate(friends[friends >= 0].tolist()):
                    origin = (
                        "explicit" if v in explicit else "seeded" if v in seeded else "discovered"
                    )
                    shared = [data.item_names[i] for i in sorted(own & row_set(data.likes, v))]
                    p = float(chances[place])
                    yield data.user_ids[u], place + 1, data.user_ids[v], p, origin, shared

    note = (
        "explicit: the user follows them. seeded: not followed, but the generator was pretrained "
        "on them.\ndiscovered: neither."
    )
    return Listing(("user", "rank", "friend", "probability", "origin", "shared_items"), rows, note)


def row_set(matrix: Sparse, row: int) -> set[int]:
    return set(row_of(matrix, row).tolist())


def similar_list(model: Recommender, items: Any, k: int = 10) -> Listing:
    """The k nearest items to each of these, as `model.similar_items` gives them."""
    model.require_fitted()
    data = model.data
    asked = [data.item_ids[item] for item in numbers_of(items, data.find_item)]
    rows = [
        (item, rank, other, cosine, data.item_names[data.item_index[other]])
        for item in asked
        for rank, (other, cosine) in enumerate(model.similar_items(item, k), 1)
    ]
    note = "The score is a cosine. An item that no one liked in training is similar to none."
    return Listing(("similar_to", *LIST_COLUMNS[1:]), lambda: rows, note)


def newcomer_list(
    model: Recommender, likes: Any = (), knows: Any = (), k: int = 10, among: Any = None
) -> Listing:
    """A newcomer's k best items. They have no generated friends: the evidence is whom they know."""
    best, data = recommend_newcomer(model, likes, knows, k, among), model.data
    items = np.array([data.item_index[item_id] for item_id, _ in best], np.int32)
    rows: list[Row] = [
        (place + 1, *best[place], data.item_names[item]) for place, item in enumerate(items)
    ]
    liked = dict.fromkeys(numbers_of(likes, data.find_item))
    understood = ", ".join(f"{data.item_names[i]!r} (item {data.item_ids[i]!r})" for i in liked)
    notes = [f"For a newcomer who likes {understood}."] if liked else []
    if not len(knows):
        return Listing(LIST_COLUMNS[1:], lambda: rows, "".join(notes))
    evidence = holders(data, np.unique(numbers_of(knows, data.find_user)), items)
    notes += ["Evidence: which of the users whom the newcomer knows have the item.", CAVEAT]
    joined = [(*row, users) for row, users in zip(rows, evidence, strict=True)]
    return Listing((*LIST_COLUMNS[1:], "evidence"), lambda: joined, "\n".join(notes))
