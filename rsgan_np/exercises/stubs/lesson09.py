"""Lesson 9: the kernels. Mark this file with `python -m rsgan_np.check 9`.

Write plain Python loops, as you would before adding Cython's types. No compiler is needed.
"""

import numpy as np

from rsgan_np.arrays import Array


def nth_missing(row: Array, rank: int) -> int:
    """9.1: `row` holds a user's items, sorted, and may be empty. Return the item of this rank among
    those that it lacks; rank 0 is the lowest. Ranks go up to a billion, so do not count up to one.
    """
    raise NotImplementedError


def gather_row(v: Array, indptr: Array, indices: Array, masked: Array, n: int) -> tuple:
    """9.2: one user gives the weights v (m,) to friends. indptr and indices are R (m, n) in CSR
    form, and `masked` lists the items to leave out. Go through the friends with v above 0, in
    order. Returns (items, w): their unmasked items in the order first met, and each one's weight.
    """
    raise NotImplementedError


def scatter_rows(dw: Array, items: Array, indptr: Array, indices: Array, n: int) -> Array:
    """9.3: find the bug. dw[b, k] is the gradient of the item items[b, k]; both are (B, L). Each
    friend should get the sum over those of their items that are in row b: dv (B, m).
    """
    dv, scratch = np.zeros((len(dw), len(indptr) - 1)), np.zeros(n)
    for b in range(len(dw)):
        for k in range(items.shape[1]):
            scratch[items[b, k]] = dw[b, k]
        for friend in range(dv.shape[1]):
            for entry in range(indptr[friend], indptr[friend + 1]):
                dv[b, friend] += scratch[indices[entry]]
    return dv


def worth_compiling() -> str:
    """9.4: predict. One function takes 75% of a run, and you make it 100 times as fast. About how
    many times as fast is the run: "4", "25" or "75"? Return one of these strings.
    """
    raise NotImplementedError
