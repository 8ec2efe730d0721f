"""The squared losses of rating prediction, each summed over the entries of a sparse matrix."""

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, filled
from rsgan_np.layers.activations import sigmoid


def squared_forward(P: Array, Q: Array, Y: Sparse) -> tuple[float, tuple]:
    """Half the sum of (p_u . q_i - y_ui)^2 over the ratings Y (m, n)."""
    errors = backend.score_entries(P, Q, Y) - Y.data
    return float(errors @ errors) / 2, (P, Q, filled(Y, errors))


def squared_backward(cache: tuple) -> tuple[Array, Array]:
    """Returns dP and dQ: dp_u is the sum of e_ui q_i, and dq_i that of e_ui p_u."""
    P, Q, E = cache
    return E @ Q, E.T @ P


def soreg_forward(P: Array, W: Sparse) -> tuple[float, Array]:
    """SoReg (Ma et al. 2011): half the sum of w_uv |p_u - p_v|^2 over the friends W (m, m)."""
    # Row u is the sum of (w_uv + w_vu) (p_u - p_v): a link pulls on both of its ends.
    gaps = (W.sum(axis=1) + W.sum(axis=0))[:, None] * P - W @ P - W.T @ P
    return float(np.vdot(P, gaps)) / 2, gaps


def soreg_backward(gaps: Array) -> Array:
    """Returns dP. The loss is a quadratic form, so the forward pass has already found it."""
    return gaps


def sorec_forward(P: Array, Z: Array, T: Sparse) -> tuple[float, tuple]:
    """SoRec (Ma et al. 2008): half the sum of (sigmoid(p_u . z_v) - t_uv)^2 over the trust T."""
    y = sigmoid(backend.score_entries(P, Z, T))
    return float(np.sum((y - T.data) ** 2)) / 2, (P, Z, T, y)


def sorec_backward(cache: tuple) -> tuple[Array, Array]:
    """Returns dP and dZ."""
    P, Z, T, y = cache
    return squared_backward((P, Z, filled(T, (y - T.data) * y * (1 - y))))
