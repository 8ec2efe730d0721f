"""Questions about many pairs of rows at once, in a time that one very long row does not spoil."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rsgan_np.arrays import Array, Sparse, keep_entries, pairs_of, row_sizes


class Sets:
    """The sorted rows of a sparse matrix, each as the set of its columns."""

    def __init__(self, matrix: Sparse) -> None:
        self.matrix, self.sizes = matrix, row_sizes(matrix)
        self.places = np.r_[self.place(*pairs_of(matrix)), np.iinfo(np.int64).max]

    def place(self, rows: Array, columns: Array) -> Array:
        return rows.astype(np.int64) * self.matrix.shape[1] + columns

    def has(self, rows: Array, columns: Array) -> Array:
        """Whether each of the rows (N,) has its own one of the columns (N,)."""
        asked = self.place(rows, columns)
        return self.places[self.places.searchsorted(asked)] == asked

    def common(self, a: Array, b: Array) -> Sparse:
        """Row r has the columns that are in both row a[r] and row b[r]."""
        short, long = np.where(self.sizes[a] <= self.sizes[b], [a, b], [b, a])
        rows = self.matrix[short]
        r, columns = pairs_of(rows)
        return keep_entries(rows, self.has(long[r], columns))


def named(matrix: Sparse, names: Sequence[str]) -> list[list[str]]:
    """The names of each row's columns."""
    flat = [*map(names.__getitem__, matrix.indices.tolist())]
    return [flat[start:end] for start, end in pairwise(matrix.indptr.tolist())]
