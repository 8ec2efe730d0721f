"""Drawing triplets, friends and friends' items: the twin of kernels/sampling.pyx.

`uniform` holds one float64 from [0, 1) for each draw.
"""

import numpy as np

from rsgan_np.arrays import Array, Sparse, pairs_of, row_of, row_sizes


class Missing:
    """The columns that each sorted row of `taken` lacks, found by their rank and never listed."""

    def __init__(self, taken: Sparse) -> None:
        # Below its k-th entry, a sorted row lacks column - k others. Offsets keep the rows apart.
        rows, columns = pairs_of(taken)
        self.starts, self.stride = taken.indptr, np.int64(taken.shape[1] + 1)
        self.lacking = rows * self.stride + columns - (np.arange(taken.nnz) - self.starts[rows])
        self.sizes = taken.shape[1] - row_sizes(taken)

    def sample(
        self, rows: Array, rng: np.random.Generator, shape: tuple[int, ...] | None = None
    ) -> Array:
        """A uniform one for each of the rows, broadcast to `shape`; -1 if the row lacks none."""
        sizes = self.sizes[rows]
        ranks = (rng.random(shape or rows.shape) * sizes).astype(np.int32)
        ends = np.searchsorted(self.lacking, rows * self.stride + ranks, side="right")
        return np.where(sizes > 0, ranks + ends - self.starts[rows], -1)


def sample_triplets(R: Sparse, count: int, seed: int) -> tuple[Array, Array]:
    """One epoch of BPR triplets (u, i, j): every pair (u, i) of R once, with `count` choices of j.

    Returns a random order of the pairs (pairs,) and each pair's negatives (pairs, count), uniform
    over the items that u lacks, or -1 if u has them all. Nothing is redrawn in a loop, so this
    cannot hang. The kernel has its own random numbers: same distribution, other draws.
    """
    rng, users = np.random.default_rng(seed), pairs_of(R)[0][:, None]
    negatives = Missing(R).sample(users, rng, (R.nnz, count))
    return rng.permutation(R.nnz).astype(np.int32), negatives.astype(np.int32)


def sample_columns(weights: Array, rows: Array, uniform: Array) -> Array:
    """For each of the sorted `rows`, a column in proportion to that row of `weights`, or -1."""
    columns = np.full(len(rows), -1, np.int32)
    bounds = np.searchsorted(rows, np.arange(len(weights) + 1))
    for row, totals in enumerate(np.cumsum(weights, axis=1, dtype=np.float64)):
        draws = slice(bounds[row], bounds[row + 1])
        if totals[-1] > 0:
            columns[draws] = np.searchsorted(totals, uniform[draws] * totals[-1], side="right")
    return columns


def sample_neighbours(graph: Sparse, nodes: Array, uniform: Array) -> Array:
    """One step of many walks: a uniform neighbour of each node, or -1 at or after a dead end."""
    sizes = np.where(nodes >= 0, row_sizes(graph)[nodes], 0)
    entries = graph.indptr[nodes] + (uniform * sizes).astype(np.int32)
    chosen = np.full(len(nodes), -1, np.int32)
    chosen[sizes > 0] = graph.indices[entries[sizes > 0]]
    return chosen


def sample_friend_items(R: Sparse, log_H: Sparse, friends: Array, uniform: Array) -> Array:
    """The z of the quads: for each pair (u, i) of R, an item of that pair's friend.

    It is drawn in proportion to H_u among the friend's items that u lacks; -1 if there is none.
    The kernel first tries a few uniform items, which is quicker: same distribution, other draws.
    """
    z = np.full(R.nnz, -1, np.int32)
    for u in range(R.shape[0]):
        H_u = np.ones(R.shape[1])
        H_u[row_of(log_H, u)] = np.exp(log_H.data[log_H.indptr[u] : log_H.indptr[u + 1]])
        H_u[row_of(R, u)] = 0
        pairs = np.arange(R.indptr[u], R.indptr[u + 1])
        pairs = pairs[friends[pairs] >= 0]
        first, end = R.indptr[friends[pairs], None], R.indptr[friends[pairs] + 1, None]
        entries = first + np.arange((end - first).max(initial=1))  # one padded row for each pair
        items = R.indices.take(entries, mode="clip")
        totals = np.cumsum(H_u[items] * (entries < end), axis=1)
        column = np.argmax(totals > uniform[pairs, None] * totals[:, -1:], axis=1)
        z[pairs] = np.where(totals[:, -1] > 0, items[np.arange(len(pairs)), column], -1)
    return z
