"""Type names for arrays, and the sparse format that the kernels read."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, csr_array, issparse

from rsgan_np.errors import InputError

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = csr_array
Params: TypeAlias = dict[str, Array]

LONGEST_SIDE = 10_000_000  # of a matrix from outside: each row and column is given an id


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


def check_shape(name: str, shape: Sequence[int]) -> None:
    if max(shape) > LONGEST_SIDE:
        raise InputError(f"{name} has shape {tuple(shape)}; the limit is {LONGEST_SIDE:,} a side")


def checked_entries(matrix: Any, name: str, shape: tuple[int, int] | None = None) -> coo_array:
    """A copy of the non-zero entries of a caller's SciPy matrix, which errors call `name`."""
    if not issparse(matrix) or matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must be a SciPy sparse matrix of numbers, with rows and columns, not "
            f"{type(matrix).__name__}. Wrap a dense matrix in csr_array"
        )
    if shape is not None and matrix.shape != tuple(shape):
        raise InputError(f"{name} has shape {matrix.shape}, but must have shape {tuple(shape)}")
    if shape is None:
        check_shape(name, matrix.shape)
    try:
        matrix = matrix.copy()
        if hasattr(matrix, "check_format"):
            matrix.check_format()
        entries = coo_array(matrix)
    except ValueError as error:
        raise InputError(f"{name} is not a valid sparse matrix: {error}") from None
    for k in np.flatnonzero(~np.isfinite(entries.data))[:1]:
        raise InputError(f"{name} has {entries.data[k]} at ({entries.row[k]}, {entries.col[k]})")
    entries.eliminate_zeros()
    return entries


def checked_matrix(matrix: Any, name: str, shape: tuple[int, int] | None = None) -> Sparse:
    """Bring a caller's matrix, of any SciPy format, to that of `binary_matrix`.

    The kernels test no bounds, so every matrix from outside comes through here.
    """
    return binary(checked_entries(matrix, name, shape))


def entries_in(matrix: Sparse, other: Sparse) -> Array:
    """For each entry of `matrix`, in row order, whether `other` has an entry in that place."""
    ours, theirs = (np.ravel_multi_index(pairs_of(each), matrix.shape) for each in (matrix, other))
    return np.isin(ours, theirs, assume_unique=True)


def keep_entries(matrix: Sparse, keep: Array) -> Sparse:
    """The entries for which `keep` (nnz,) is true, with their values. Stored zeros stay."""
    indptr = np.r_[0, np.cumsum(keep)][matrix.indptr].astype(np.int32)
    return csr_array((matrix.data[keep], matrix.indices[keep], indptr), shape=matrix.shape)


def filled(at: Sparse, values: Array) -> Sparse:
    """A matrix with `values` where `at` has its entries."""
    return csr_array((values, at.indices, at.indptr), at.shape)


def identity(size: int) -> Sparse:
    return binary_matrix(np.arange(size), np.arange(size), (size, size))


def scaled(matrix: Sparse, rows: Array | None = None, columns: Array | None = None) -> Sparse:
    """`matrix` with each row and each column multiplied by its own number, less any zeros."""
    result = matrix.copy()
    if rows is not None:
        result.data *= np.repeat(rows, row_sizes(matrix))
    if columns is not None:
        result.data *= columns[matrix.indices]
    result.eliminate_zeros()
    return result


def thinned(matrix: Sparse, most: int) -> Sparse:
    """`matrix` with each longer row cut to about `most` random entries, the same every time."""
    sizes = row_sizes(matrix)
    if sizes.max(initial=0) <= most:
        return matrix
    draws = np.random.default_rng(0).random(matrix.nnz)
    return keep_entries(matrix, draws * np.repeat(sizes, sizes) < most)


def entries_at(columns: Array, width: int, values: Array | None = None) -> Sparse:
    """A matrix (B, width) whose entries, in this order, are at `columns` (B, K).

    Their values (B, K) are ones by default. A column of -1 gets an entry of zero, in column 0.
    """
    data = (columns >= 0) * (np.float32(1) if values is None else values)
    starts = np.arange(len(columns) + 1, dtype=np.int32) * columns.shape[1]
    return csr_array((data.ravel(), columns.clip(0).ravel(), starts), (len(columns), width))


def all_rows(matrix: Sparse) -> Array:
    """The number of every row, in the type that the kernels take."""
    return np.arange(matrix.shape[0], dtype=np.int32)


def row_sizes(matrix: Sparse) -> Array:
    """The number of entries in each row."""
    return np.diff(matrix.indptr)


def row_of(matrix: Sparse, row: int) -> Array:
    """The columns of one row's entries."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def values_at(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """The values at these places. With no place, SciPy would return a matrix."""
    return matrix[rows, columns] if len(rows) else np.zeros(0)


def pairs_of(matrix: Sparse) -> tuple[Array, Array]:
    """The row and the column of every entry, in row order."""
    return np.repeat(all_rows(matrix), row_sizes(matrix)), matrix.indices


def batches(indices: Array, size: int) -> list[Array]:
    """Cut `indices` into consecutive pieces of at most `size`."""
    return [indices[start : start + size] for start in range(0, len(indices), size)]
