"""Lesson 4: seeded friends. Mark this file with `python -m rsgan_np.check 4`."""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import sigmoid  # noqa: F401 (for your answer)


def item_step(R: Array) -> Array:
    """4.1: T (m, m), where T[u, v] is the chance that an item step goes from u to v.

    R (m, n) is dense. A user with no items gets a row of zeros, and an item may have no fans.
    """
    raise NotImplementedError


def skipgram_gradients(Z: Array, C: Array, u: int, targets: Array, y: Array) -> tuple:
    """4.2: the gradients of one centre's loss: the sum over its targets t of

        softplus(s_t) - y_t s_t,  where s_t = Z[u] . C[t]

    Z and C are (m, d). `targets` (K,) holds row numbers, which may repeat, and y (K,) their labels.
    Returns (dZ, dC), each (m, d).
    """
    raise NotImplementedError


def nearest_users(Z: Array, k: int) -> Array:
    """4.3: find the bug. Row u of the result (m, k) should list the k other users with the highest
    cosine to u, nearest first. Z is (m, d).
    """
    unit = Z / np.linalg.norm(Z, axis=0, keepdims=True)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -np.inf)
    return np.argsort(-cosines, axis=1)[:, :k]


def after_twelve_hops() -> str:
    """4.4: predict. In `toy`, one link step stays within a taste about 6 times in 10. After twelve
    link steps, about what share of the walks are in the taste where they began: "0%", "10%",
    "30%" or "60%"? Return one of these strings.
    """
    raise NotImplementedError
