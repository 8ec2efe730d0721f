"""Lesson 7: the generator. Mark this file with `python -m rsgan_np.check 7`.

R may be a SciPy sparse array, as it is in the capstone, so multiply by it with `@`. All the other
arrays are ordinary, dense ones.
"""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import sigmoid, softmax_forward  # noqa: F401 (for your answers)


def offer_gradients(dt: Array, w: Array, R: Array) -> tuple:
    """7.1: the forward pass was w = (v @ R) * (1 - mask), then t = log(w) + log_H.

    dt and w are (B, n), and R is (m, n). Returns (dlog_H, dv), of shapes (B, n) and (B, m).
    """
    raise NotImplementedError


def generator_gradients(
    c: Array, log_H: Array, R: Array, mask: Array, x: Array, i: Array, noise: tuple, tau: float
) -> tuple:
    """7.2: the gradients of L_G, summed over B users, by steps 2 to 7 of the lesson.

    c (B, m) holds the friends' logits, and R is (m, n). log_H, mask and the scores x are (B, n).
    Row b's own item is i[b]. `noise` is the pair (g, g_item), of shapes (B, m) and (B, n).
    softmax_forward gives each row's probabilities, with no cache, and accepts -inf.
    As in 7.1, dt / w is 0 / 0 where w is 0: set dw to 0 there.
    Returns (dlog_H, dc).
    """
    raise NotImplementedError


def item_logits(v: Array, R: Array, mask: Array, log_H: Array) -> Array:
    """7.3: find the bug. This should return t (B, n), the logits of the item's draw. v is (B, m)
    and R is (m, n). mask (B, n) is 1 for the items that must never be drawn.
    """
    return (np.log(v @ R) + log_H) * (1 - mask)


def small_library() -> str:
    """7.4: predict. v gives 0.5 to Bob, who has one item, and 0.5 to Cat, who has nine others.
    Nothing is masked, and H is 1. In what share of the draws is Bob's item the largest entry of
    z: "0.1", "0.5" or "0.9"? Return one of these strings.
    """
    raise NotImplementedError
