"""Eq. 5's gather and scatter: the twin of kernels/masking.pyx.

v (B, K) weighs the candidates `friends` (B, K) of B users, and R (m, n) holds everyone's items.
`mask` and `log_H` are sparse (B, n): the items that each of these users may not be given, and
their rows of log H.
"""

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Array, Sparse, entries_at, pairs_of, row_sizes
from rsgan_np.backend.voting import overlaps


def keep_friends(
    v: Array, R: Sparse, mask: Sparse, epsilon: float, floor: float, friends: Array
) -> Array:
    """v with zeros for friends who have nothing to offer, then for those who hardly count.

    These are the friends under `epsilon` times the best one left, or under `floor`.
    """
    v = v * (overlaps(mask, friends, R) < row_sizes(R)[friends])
    best = v.max(axis=1, keepdims=True).astype(np.float64)
    return v * (v >= np.maximum(epsilon * best, floor))


def gather_items(
    v: Array, R: Sparse, mask: Sparse, log_H: Sparse, friends: Array
) -> tuple[Array, Array, Array]:
    """The unmasked items with w = v^T R above zero, with their w and their log H, each (B, L).

    Rows are in no set order, and are padded to the longest with item -1, w 0 and log H 0.
    """
    offered = entries_at(friends, R.shape[0], v) @ R
    offered = offered - offered.multiply(mask)
    rows, found = pairs_of(offered)
    columns = np.arange(offered.nnz) - offered.indptr[rows]
    items = np.full((len(v), row_sizes(offered).max(initial=1)), -1, np.int32)
    w, log_h = np.zeros((2, *items.shape), v.dtype)
    if offered.nnz:
        items[rows, columns] = found
        w[rows, columns] = offered.data
        log_h[rows, columns] = log_H[rows, found]
    return items, w, log_h


def scatter_items(dw: Array, items: Array, v: Array, R: Sparse, friends: Array) -> Array:
    """The backward pass of `gather_items`: dv = dw R^T (B, K), for friends with v above zero."""
    rows, columns = np.nonzero(items >= 0)
    by_item = csr_array((dw[rows, columns], (rows, items[rows, columns])), (len(v), R.shape[1]))
    return overlaps(by_item, friends, R) * (v > 0)
