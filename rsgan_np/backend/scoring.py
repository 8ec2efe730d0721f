"""Scoring and updating chosen rows, and masked top-k: the twin of kernels/scoring.pyx."""

import numpy as np

from rsgan_np.arrays import Array, Sparse, batches, pairs_of


def score_items(p: Array, Q: Array, items: Array) -> Array:
    """Score each user's own list: p (B, d), Q (n, d), items (B, L) -> (B, L), 0 for item -1."""
    scores = np.zeros(items.shape, p.dtype)
    step = max(1, 2**22 // max(1, items.shape[1] * Q.shape[1]))  # bounds the size of Q[items]
    for start in range(0, len(p), step):
        rows = slice(start, start + step)
        scores[rows] = np.einsum("bd,bld->bl", p[rows], Q[items[rows]])
    return scores * (items >= 0)


def score_entries(p: Array, Q: Array, at: Sparse) -> Array:
    """The entries of p @ Q.T where `at`, sparse (B, n), has one, as a flat array in its order."""
    rows, items = pairs_of(at)
    pieces = batches(np.arange(len(rows)), 2**14)
    return np.concatenate([p[:0, 0], *(np.vecdot(p[rows[t]], Q[items[t]]) for t in pieces)])


def hardest(p: Array, Q: Array, candidates: Array) -> Array:
    """For each row of p (B, d), the highest-scored of its candidates (B, K).

    A row of candidates is all items, or all -1.
    """
    return candidates[np.arange(len(p)), score_items(p, Q, candidates).argmax(axis=1)]


def add_rows(table: Array, rows: Array, values: Array, scale: float) -> None:
    """table[rows] += scale * values, except that a repeated row gets every one of its values."""
    np.add.at(table, rows[rows >= 0], scale * values[rows >= 0])


def top_k(scores: Array, mask: Sparse, users: Array, k: int) -> Array:
    """Each user's k >= 1 best items outside their row of `mask`: scores (B, n) -> (B, k).

    Ties go to the lower index, and -1 fills a list that runs out. `scores` is overwritten.
    """
    scores[mask[users].nonzero()] = -np.inf
    top = np.full((len(users), k), -1, np.int32)
    place = max(scores.shape[1] - k, 0)
    for b, bar in enumerate(np.partition(scores, place, axis=1)[:, place]):
        items = np.flatnonzero((scores[b] >= bar) & (scores[b] > -np.inf))
        items = items[np.argsort(-scores[b, items], kind="stable")][:k]
        top[b, : len(items)] = items
    return top
