"""Numbering the distinct cells of a column: the twin of kernels/numbering.pyx."""

import numpy as np

from rsgan_np.arrays import Array


def number_rows(rows: Array) -> tuple[Array, Array]:
    """Number the distinct rows of `rows` (N, W), in the order in which they first occur.

    Return the first place of each (D,), and every row's number (N,). NumPy must sort the rows for
    this, while the kernel looks each one up in a hash table.
    """
    whole_rows = rows.view(f"S{rows.itemsize * rows.shape[1]}").ravel()
    _, firsts, numbers = np.unique(whole_rows, return_index=True, return_inverse=True)
    return np.sort(firsts).astype(np.int32), np.argsort(firsts).argsort().astype(np.int32)[numbers]
