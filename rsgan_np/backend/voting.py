"""Candidate friends and their votes: the twin of kernels/voting.pyx.

`friends` (B, K) holds the candidates of B users, with -1 in the unused places. R (m, n) holds
everyone's items.
"""

import numpy as np

from rsgan_np.arrays import Array, Sparse, entries_at, filled, pairs_of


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
    """For each candidate, the sum over their items of boost_i sum_v w_uv R_vi: (B, K)."""
    return overlaps((entries_at(friends, R.shape[0], w) @ R).multiply(boost).tocsr(), friends, R)


def add_votes(scores: Array, voters: Sparse, choices: Sparse, k: float) -> None:
    """Add log(1 + k V) / k to scores (B, n), where V is voters @ choices. With k = 0, add V."""
    V = (voters @ choices).toarray()
    scores += np.log1p(k * V) / k if k else V


def ballots(voters: Sparse, choices: Sparse, items: Array) -> tuple[Array, Array, Array]:
    """The terms of voters @ choices that fall on each row's own list of distinct `items` (B, L).

    For each term that is not zero, returns where its two factors are in `voters.data` and in
    `choices.data`, and its place in `items.ravel()`. The terms come in the order of the voters.
    """
    places = entries_at(items, choices.shape[1], np.arange(1, items.shape[1] + 1)).toarray()
    rows, columns = pairs_of(voters)
    chosen = filled(choices, np.arange(choices.nnz))[columns]
    (voter, item), choice = pairs_of(chosen), chosen.data
    b = rows[voter]
    kept = (places[b, item] > 0) & (voters.data[voter] != 0) & (choices.data[choice] != 0)
    return voter[kept], choice[kept], (b * items.shape[1] + places[b, item] - 1)[kept]
