"""Link prediction as recommendation, so that the protocol and the metrics serve it unchanged."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import triu

from rsgan_np.arrays import Array, Sparse, binary, binary_matrix
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split, split_pairs


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinkData(Dataset):
    """`likes` (m, m) holds the links. They are nowhere else, so a split hides them entirely."""

    ratings: Dataset  # the original data, without its links


def users_as_items(data: Dataset) -> LinkData:
    nothing, users = binary_matrix([], [], (data.m, data.m)), data.user_ids
    ratings = replace(data, links=nothing)
    return LinkData(
        data.name, data.links, nothing, nothing, data.links, users, users, users, ratings=ratings
    )


def undirected(links: Sparse) -> Sparse:
    return binary(links + links.T)


def split_links(links: Sparse, fold: int) -> Split:
    """Split the friendships. If u -> v were test and v -> u training, it would be given away."""
    split = split_pairs(binary(triu(undirected(links))), fold)
    parts = split.train, split.validation, split.test
    return Split(*(binary(undirected(part).multiply(links)) for part in parts))


def without_selves(scores: Array, users: Array) -> Array:
    """No one is their own friend. Changes `scores` (B, m) in place."""
    scores[np.arange(len(users)), users] = -np.inf
    return scores
