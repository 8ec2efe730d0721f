"""Candidate friends and their votes: the twin of kernels/voting.pyx.

`friends` (B, K) holds the candidates of B users, with -1 in the unused places. R (m, n) holds
everyone's items.
"""

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Array, Sparse, entries_at, pairs_of


def top_products(A: Sparse, B: Sparse, skip: Array, k: int) -> Array:
    """The columns of the k largest entries in each row of A @ B, best first: (rows, k).

    The entries of A and B are positive. Row b leaves out the column skip[b]. Ties go to the lower
    column, and -1 fills a row that runs out.
    """
    product = A @ B
    rows, columns = pairs_of(product)
    order = np.lexsort((columns, -product.data, rows))
    order = order[columns[order] != skip[rows[order]]]
    rows, columns = rows[order], columns[order]
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    top = np.full((A.shape[0], k), -1, np.int32)
    top[rows[places < k], places[places < k]] = columns[places < k]
    return top


def overlaps(X: Sparse, friends: Array, R: Sparse) -> Array:
    """For each candidate v, the sum of that user's row of X (B, n) over v's items: (B, K)."""
    return np.take_along_axis((X @ R.T).toarray(), friends, axis=1) * (friends >= 0)


def echoes(w: Array, friends: Array, R: Sparse, boost: Array) -> Array:
    """For each candidate, the sum over their items of what `add_votes` would add: (B, K)."""
    return overlaps((entries_at(friends, R.shape[0], w) @ R).multiply(boost).tocsr(), friends, R)


def add_votes(scores: Array, w: Array, friends: Array, R: Sparse, boost: Array) -> None:
    """Add boost_i w_uv to scores (B, n) for each item i of each candidate v."""
    scores += (entries_at(friends, R.shape[0], w) @ R).toarray() * boost


def ballots(friends: Array, items: Array, R: Sparse) -> Sparse:
    """Which candidate has which of their user's own list of distinct `items` (B, L).

    The result is (B K, B L). It has a one at (b K + k, b L + l) if friends[b, k] has items[b, l].
    """
    (B, K), L = friends.shape, items.shape[1]
    places = entries_at(items, R.shape[1], np.arange(1, L + 1)).toarray()
    b, k = np.nonzero(friends >= 0)
    voter, item = pairs_of(R[friends[b, k]])
    b, k = b[voter], k[voter]
    listed = places[b, item] > 0
    entries = (b * K + k)[listed], (b * L + places[b, item] - 1)[listed]
    return csr_array((np.ones(listed.sum(), np.float32), entries), (B * K, B * L))
