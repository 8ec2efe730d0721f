"""Lesson 3: quads. Mark this file with `python -m rsgan_np.check 3`."""

import numpy as np  # noqa: F401 (for your answers)

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import sigmoid


def quad_gradients(
    p: Array, q_i: Array, q_z: Array, q_j: Array, weights: tuple, lam: float
) -> tuple:
    """3.1: the gradients of this loss, summed over B quads, where (iz, zj, ij) = weights:

        iz l(x_ui - x_uz) + zj l(x_uz - x_uj) + ij l(x_ui - x_uj)
        + (lam / 2) (|p|^2 + |q_i|^2 + |q_z|^2 + |q_j|^2)

    The four arrays hold gathered rows, (B, d). Returns (dp, dq_i, dq_z, dq_j), each (B, d).
    """
    raise NotImplementedError


def score_slopes(x_ui: Array, x_uz: Array, x_uj: Array) -> tuple:
    """3.2: find the bug. These should be the derivatives of l(x_ui - x_uz) + l(x_uz - x_uj) with
    respect to its three scores, each (B,).
    """
    d_iz = -sigmoid(x_uz - x_ui)
    d_zj = -sigmoid(x_uj - x_uz)
    dx_ui = d_iz
    dx_uz = -d_iz
    dx_uz = d_zj
    dx_uj = -d_zj
    return dx_ui, dx_uz, dx_uj


def soft_item_gradient(p: Array, Q: Array, i: int, z: Array) -> Array:
    """3.3: one user has the vector p (d,), and Q is (n, d). z (n,) now weighs all the items, so
    that x_uz = sum over k of z[k] x_uk. Return dz (n,), for the loss l(x_ui - x_uz).
    """
    raise NotImplementedError


def resting_score() -> str:
    """3.4: predict. x_ui is held at 4 and x_uj at -4. The weight of i > z is 0.1, and that of
    z > j is 1. Which is nearest to the score where the forces on x_uz balance: "0", "1", "3" or
    "5"? Return one of these strings.
    """
    raise NotImplementedError
