"""Working on the entries of a sparse matrix as one flat array, in row order."""

import numpy as np
from scipy.sparse import csr_array

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, row_sizes


def filled(at: Sparse, values: Array) -> Sparse:
    """A matrix with `values` where `at` has its entries."""
    return csr_array((values, at.indices, at.indptr), at.shape)


def product_at(left: Array, right: Array, at: Sparse) -> Array:
    """The entries of left @ right.T where `at` has one, as a flat array."""
    sizes = row_sizes(at)
    used = np.arange(sizes.max()) < sizes[:, None]
    columns = np.full(used.shape, -1, np.int32)
    columns[used] = at.indices
    return backend.score_items(left, right, columns)[used]
