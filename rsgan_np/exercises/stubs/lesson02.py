"""Lesson 2: BPR. Mark this file with `python -m rsgan_np.check 2`."""

from collections.abc import Callable

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import sigmoid


def bpr_slope(x: Array) -> Array:
    """2.1: the slope of l(x) = -log sigmoid(x) at each margin in x (B,). Returns (B,).

    It must be right for x = -1000 and x = 1000 too. You may call `sigmoid`.
    """
    raise NotImplementedError


def bpr_gradients(P: Array, Q: Array, u: Array, i: Array, j: Array, lam: float) -> tuple:
    """2.2: the gradients dP (m, d) and dQ (n, d) of the loss, summed over B triplets:

        l(p_u . q_i - p_u . q_j) + (lam / 2) (|p_u|^2 + |q_i|^2 + |q_j|^2)

    u, i and j (B,) are row numbers, and may repeat. Returns (dP, dQ).
    """
    raise NotImplementedError


def central_differences(f: Callable[[Array], float], x: Array, h: float) -> Array:
    """2.3: estimate the gradient of f at x (any shape), with the step h. Leave x as it was."""
    raise NotImplementedError


def bias_gradient(b: Array, i: Array, j: Array) -> Array:
    """2.4: find the bug. A model scores items by a bias b (n,) alone, so its loss is the sum of
    l(b_i - b_j) over the pairs in i and j (B,). This should return db (n,). Its author
    checked it against central differences at the starting weights, b = 0, and it passed.
    """
    dx = -sigmoid(b[i] - b[j])
    db = np.zeros_like(b)
    np.add.at(db, i, dx)
    np.add.at(db, j, -dx)
    return db


def best_step() -> str:
    """2.5: predict. In float32, which step lets central differences measure l'(x) best:
    "1e-2", "1e-5" or "1e-7"? Return one of these strings.
    """
    raise NotImplementedError
