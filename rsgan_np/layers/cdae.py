"""The collaborative denoising autoencoder (CDAE): from a user's friends to a logit for each user.

Its parameters are W_in, V and W_out (m, hidden), b_hidden (hidden,) and b_out (m,).
"""

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse
from rsgan_np.layers.activations import sigmoid


def cdae_init(m: int, hidden: int, density: float, rng: np.random.Generator) -> Params:
    """Small random weights, and an output bias that predicts the share of ones, `density`."""
    W_in, W_out = 0.01 * rng.standard_normal((2, m, hidden), np.float32)
    return {
        "W_in": W_in,
        "V": np.zeros((m, hidden), np.float32),
        "b_hidden": np.zeros(hidden, np.float32),
        "W_out": W_out,
        "b_out": np.full(m, np.log(density / (1 - density)), np.float32),
    }


def corrupt(x: Sparse, share: float, rng: np.random.Generator) -> Sparse:
    """Drop each one with probability `share`, and scale up the rest to keep the expectation."""
    x = x.copy()
    x.data *= (rng.random(x.nnz) >= share) / (1 - share)
    return x


def cdae_forward(
    params: Params, x: Sparse, users: Array, at: Sparse | None = None
) -> tuple[Array, tuple]:
    """The logits c (B, m) for the rows x (B, m) of `users` (B,).

    With `at`, a sparse (B, m), only the logits at its entries are computed, as a flat array.
    """
    h = sigmoid(x @ params["W_in"] + params["V"][users] + params["b_hidden"])
    if at is None:
        c = h @ params["W_out"].T + params["b_out"]
    else:
        c = backend.score_entries(h, params["W_out"], at) + params["b_out"][at.indices]
    return c, (params, x, users, h)


def cdae_backward(dc: Array | Sparse, cache: tuple) -> Params:
    """dc (B, m), dense or sparse -> the gradient of every parameter."""
    params, x, users, h = cache
    dh = dc @ params["W_out"]
    da = dh * h * (1 - h)  # a is the sum inside the sigmoid
    dV = np.zeros_like(params["V"])
    backend.add_rows(dV, users, da, 1)
    return {
        "W_in": x.T @ da,
        "V": dV,
        "b_hidden": da.sum(axis=0),
        "W_out": dc.T @ h,
        "b_out": dc.sum(axis=0),
    }
