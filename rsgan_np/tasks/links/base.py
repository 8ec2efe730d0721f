"""What every model of links shares. It treats the users as items, so one protocol serves both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import triu

from rsgan_np.arrays import Array, Sparse, binary, binary_matrix, identity, values_at
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.row_sets import Sets, named
from rsgan_np.errors import InputError, arg
from rsgan_np.interface.checks import checked_dataset, in_our_format
from rsgan_np.interface.ranking import Block, in_ids, new_items
from rsgan_np.interface.recommender import Progress, Recommender


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinkData(Dataset):
    """`likes` (m, m) holds the links. They are nowhere else, so a split hides them entirely."""

    ratings: Dataset  # the original data, without its links


def users_as_items(data: Dataset) -> LinkData:
    """The data as this task sees it. Each user is `known` to themselves, so never suggested."""
    if isinstance(data, LinkData):
        return data
    data = checked_dataset(data)
    if data.links.nnz == 0:
        raise InputError(f"{data.name} has no links to learn from: add {arg('friends')}")
    nothing, users = binary_matrix([], [], (data.m, data.m)), data.user_ids
    known, ratings = binary(data.links + identity(data.m)), replace(data, links=nothing)
    return LinkData(
        data.name,
        data.links,
        nothing,
        nothing,
        known,
        users,
        users,
        users,
        data.report,
        ratings=ratings,
    )


def undirected(links: Sparse) -> Sparse:
    return binary(links + links.T)


def friendships(links: Sparse) -> Sparse:
    """Each pair of users with a link in either direction, once."""
    return binary(triu(undirected(links)))


def links_of(chosen: Sparse, links: Sparse) -> Sparse:
    """The links of these friendships. Hiding u -> v but not v -> u would give it away."""
    return binary(undirected(chosen).multiply(links))


class Suggestion(NamedTuple):
    """One line of one user's list. A list of these is a table that pandas.DataFrame takes."""

    user: str
    rank: int  # counted from 1
    friend: str
    score: float
    follows_user: bool
    common_friends: list[str]  # linked to both, in either direction
    common_items: list[str]  # the names of the items that both like


class LinkModel(Recommender):
    """A model whose items are the users. It is fitted like any other, and learns from LinkData."""

    TASK = "links"
    STATE: tuple[str, ...] = "params", "item_likes", "item_names"
    task_data = staticmethod(users_as_items)
    item_likes: Sparse  # (m, n), with `item_names`: kept for the reasons
    item_names: list[str]

    def train(self, data: Dataset) -> Iterator[Progress]:
        data = users_as_items(data)
        epochs = super().train(data)
        self.item_likes, self.item_names = data.ratings.likes, data.ratings.item_names
        return epochs

    def top_items(self, users: Any, k: int, mask: Sparse) -> Array:
        """For evaluation. No user is in their own list."""
        self.require_scores()
        mask = in_our_format(mask, "mask", (self.data.m, self.data.m))
        return super().top_items(users, k, binary(mask + identity(self.data.m)))

    def suggest_friends(self, users: Any, k: int = 10) -> list[Suggestion]:
        """For one user's id, or for several, the k best people whom they do not yet follow."""
        return [*self.suggestions(users, k)]

    def suggestions(self, users: Any, k: int = 10) -> Iterator[Suggestion]:
        """The same rows, each computed when it is read."""
        blocks = new_items(self, users, k)
        ids, links = self.data.user_ids, self.data.likes
        ties, likes = Sets(undirected(links)), Sets(self.item_likes)

        def rows(block: Block) -> Iterator[Suggestion]:
            b, places = np.nonzero(block.items >= 0)
            u, v = block.users[b], block.items[b, places]
            reasons = (
                (values_at(links, v, u) > 0).tolist(),
                named(ties.common(u, v), ids),
                named(likes.common(u, v), self.item_names),
            )
            for row, why in zip(in_ids(self.data, block), zip(*reasons, strict=True), strict=True):
                yield Suggestion(*row[:4], *why)

        return (row for block in blocks() for row in rows(block))
