"""Recommendations and generated friends as rows, with the evidence for each.

A score is p_u . q_i alone. Friends shaped those vectors in training, but no part of a score
belongs to any one friend: that a friend has an item is evidence, not a decomposition.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, batches, row_of
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.formats import Row
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.serving.newcomers import recommend_newcomer

FRIENDS = 20  # evidence comes from this many of a user's likeliest generated friends
LIST_COLUMNS = ("user", "rank", "item", "score", "name")
CAVEAT = "That is evidence for the item, not a decomposition of its score."


@dataclass(frozen=True)
class Listing:
    columns: tuple[str, ...]
    rows: Iterator[Row]
    note: str = ""  # how to read them


def likeliest_friends(model: RSGAN, users: Array, k: int) -> list[tuple[Array, Array]]:
    """For each user, up to k generated friends, likeliest first, and their p(v|u)."""
    top, p = model.generator.likeliest(users, k)
    return [(v[v >= 0], row[v >= 0]) for v, row in zip(top, p, strict=True)]


def holders(data: Dataset, friends: Array, items: Array) -> list[list[str]]:
    """For each item, the ids of those `friends` who like it, in their order."""
    has = data.likes[friends][:, items].toarray().T > 0
    return [[data.user_ids[v] for v in friends[row]] for row in has]


def user_lists(model: Recommender, users: Array, k: int) -> Listing:
    """Each user's k best new items, computed a block of users at a time."""
    data = model.data

    def rows() -> Iterator[Row]:
        for block in batches(np.asarray(users, np.int32), 256):
            scores = model.scores(block)
            top = backend.top_k(scores, data.known, block, min(k, data.n))
            friends = likeliest_friends(model, block, FRIENDS) if isinstance(model, RSGAN) else []
            for b, user in enumerate(block):
                items = top[b, top[b] >= 0]
                evidence = holders(data, friends[b][0], items) if friends else []
                for place, item in enumerate(items):
                    score, name = float(scores[b, item]), data.item_names[item]
                    row = data.user_ids[user], place + 1, data.item_ids[item], score, name
                    yield (*row, evidence[place]) if friends else row

    if not isinstance(model, RSGAN):
        return Listing(LIST_COLUMNS, rows())
    note = f"Evidence: which of the user's {FRIENDS} likeliest generated friends have the item."
    return Listing((*LIST_COLUMNS, "evidence"), rows(), f"{note}\n{CAVEAT}")


def friend_list(model: Recommender, user: int, k: int) -> Listing:
    """A user's k likeliest generated friends, where each came from, and the likes they share."""
    if not isinstance(model, RSGAN):
        raise InputError(
            f"{type(model).__name__} has no generator, so no generated friends to show: "
            "train with --model rsgan"
        )
    data = model.data
    explicit, seeded = row_of(data.links, user), row_of(model.generator.S, user)
    [(friends, chances)] = likeliest_friends(model, np.array([user], np.int32), k)
    rows = []
    for rank, (v, p) in enumerate(zip(friends, chances.tolist(), strict=True), 1):
        origin = "explicit" if v in explicit else "seeded" if v in seeded else "discovered"
        shared = np.intersect1d(row_of(data.likes, user), row_of(data.likes, v))
        names = [data.item_names[item] for item in shared]
        rows.append((data.user_ids[user], rank, data.user_ids[v], p, origin, names))
    note = (
        "explicit: the user follows them. seeded: not followed, but the generator was pretrained "
        "on them.\ndiscovered: neither."
    )
    columns = "user", "rank", "friend", "probability", "origin", "shared_items"
    return Listing(columns, iter(rows), note)


def newcomer_list(model: Recommender, likes: list[str], knows: list[str], k: int) -> Listing:
    """A newcomer's k best items. They have no generated friends: the evidence is whom they know."""
    data, best = model.data, recommend_newcomer(model, likes, knows, k)
    numbers = {item_id: item for item, item_id in enumerate(data.item_ids)}
    items = np.array([numbers[item_id] for item_id, _ in best], np.int32)
    rows: list[Row] = [
        (place + 1, *best[place], data.item_names[item]) for place, item in enumerate(items)
    ]
    liked = dict.fromkeys(map(data.find_item, likes))
    understood = ", ".join(f"{data.item_names[i]!r} (item {data.item_ids[i]!r})" for i in liked)
    notes = [f"For a newcomer who likes {understood}."] if likes else []
    if not knows:
        return Listing(LIST_COLUMNS[1:], iter(rows), "".join(notes))
    evidence = holders(data, np.unique([data.find_user(user) for user in knows]), items)
    notes += ["Evidence: which of the users whom the newcomer knows have the item.", CAVEAT]
    joined = ((*row, users) for row, users in zip(rows, evidence, strict=True))
    return Listing((*LIST_COLUMNS[1:], "evidence"), joined, "\n".join(notes))
