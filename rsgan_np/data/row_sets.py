"""Membership and intersection for the rows of a sparse matrix, for many rows at once."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rsgan_np.arrays import Array, Sparse, keep_entries, pairs_of, row_sizes


class Sets:
    """Treats each row of a sparse matrix, whose indices must be sorted, as a set of columns.

    Look-ups use binary search, so one very long row does not make them slow.
    """

    def __init__(self, matrix: Sparse) -> None:
        self.matrix, self.sizes = matrix, row_sizes(matrix)
        self.entries = np.r_[self.flat_index(*pairs_of(matrix)), np.iinfo(np.int64).max]

    def flat_index(self, rows: Array, columns: Array) -> Array:
        return rows.astype(np.int64) * self.matrix.shape[1] + columns

    def has(self, rows: Array, columns: Array) -> Array:
        """For each k, whether row rows[k] contains columns[k]. Both arrays have shape (N,)."""
        asked = self.flat_index(rows, columns)
        return self.entries[self.entries.searchsorted(asked)] == asked

    def common(self, a: Array, b: Array) -> Sparse:
        """Return a matrix whose row r is the intersection of row a[r] and row b[r]."""
        short, long = np.where(self.sizes[a] <= self.sizes[b], [a, b], [b, a])
        rows = self.matrix[short]
        r, columns = pairs_of(rows)
        return keep_entries(rows, self.has(long[r], columns))


def named(matrix: Sparse, names: Sequence[str]) -> list[list[str]]:
    """The names of each row's columns."""
    flat = [*map(names.__getitem__, matrix.indices.tolist())]
    return [flat[start:end] for start, end in pairwise(matrix.indptr.tolist())]
