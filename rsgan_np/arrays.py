"""Type names for arrays, and the sparse format that the kernels read."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = csr_array
Params: TypeAlias = dict[str, Array]


def binary_matrix(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> Sparse:
    """Put a float32 one at each (row, column): CSR, int32 indices, sorted rows, no repeats."""
    pairs = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    matrix = csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape=shape)
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def binary(matrix: Sparse | Array) -> Sparse:
    """Put a one wherever `matrix` is not zero, in the format of `binary_matrix`."""
    rows, columns = matrix.nonzero()
    return binary_matrix(rows, columns, (matrix.shape[0], matrix.shape[1]))


def row_sizes(matrix: Sparse) -> Array:
    """The number of entries in each row."""
    return np.diff(matrix.indptr)


def row_of(matrix: Sparse, row: int) -> Array:
    """The columns of one row's entries."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def pairs_of(matrix: Sparse) -> tuple[Array, Array]:
    """The row and the column of every entry, in row order."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_sizes(matrix)), matrix.indices


def batches(indices: Array, size: int) -> list[Array]:
    """Cut `indices` into consecutive pieces of at most `size`."""
    return [indices[start : start + size] for start in range(0, len(indices), size)]
