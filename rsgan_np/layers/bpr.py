"""BPR's ranking loss on pairs of scores, and on quads (u, i, z, j)."""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import sigmoid, softplus


def bpr_forward(margin: Array) -> tuple[Array, Array]:
    """l(x) = -log sigmoid(x), for each margin x by which one item should outscore another."""
    return softplus(-margin), margin


def bpr_backward(dloss: Array | float, margin: Array) -> Array:
    """l'(x) = -sigmoid(-x): the more wrong the order, the harder the push."""
    return -dloss * sigmoid(-margin)


def quad_forward(p: Array, q: Array, weights: Array, penalties: Array) -> tuple[float, tuple]:
    """Eq. 7 with a weight on each term, summed over B quads:

        iz l(x_ui - x_uz) + zj l(x_uz - x_uj) + ij l(x_ui - x_uj) + (lambda / 2) |each row|^2

    p (B, d) holds the users' rows and q (3, B, d) those of i, z and j. `weights` (3, B) holds
    iz, zj and ij, and `penalties` (4, B) the lambda of u, i, z and j.
    """
    x_ui, x_uz, x_uj = np.einsum("bd,kbd->kb", p, q)
    losses, margins = bpr_forward(np.array([x_ui - x_uz, x_uz - x_uj, x_ui - x_uj]))
    lambda_p, lambda_q = penalties[0, :, None] * p, penalties[1:, :, None] * q
    loss = np.sum(weights * losses) + (np.vdot(lambda_p, p) + np.vdot(lambda_q, q)) / 2
    return float(loss), (p, q, weights, margins, lambda_p, lambda_q)


def quad_backward(cache: tuple) -> tuple[Array, Array]:
    """Returns dp (B, d) and dq (3, B, d)."""
    p, q, weights, margins, lambda_p, lambda_q = cache
    d_iz, d_zj, d_ij = bpr_backward(weights, margins)
    dx = np.array([d_iz + d_ij, d_zj - d_iz, -d_zj - d_ij])  # z is pushed up from j, down from i
    dp = np.einsum("kb,kbd->bd", dx, q) + lambda_p
    dq = dx[:, :, None] * p + lambda_q
    return dp, dq
