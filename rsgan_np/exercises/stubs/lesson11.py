"""Lesson 11: the vote. Mark this file with `python -m rsgan_np.check 11`.

R (m, n) may be a SciPy sparse array, so multiply by it with `@`. All the other arrays are dense.
"""

import numpy as np  # noqa: F401 (for your answers)

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import softmax_forward  # noqa: F401 (for your answers)


def voted_scores(
    alpha: float, theta: Array, x: Array, f: Array, candidates: Array, R: Array
) -> tuple:
    """11.1: x (B, n) holds the factors' scores, p_u . q_i. f (B, m, F) holds each pair's features,
    and theta is (F,). `candidates` (B, m) is True for the friends who may vote.

    Returns (scores, w), of shapes (B, n) and (B, m). w is 0 for anyone who may not vote.
    """
    raise NotImplementedError


def list_gradient(scores: Array, y: Array, k: int) -> Array:
    """11.2: the gradient dscores (B, n) of the vote's loss, summed over the rows.

    A row's shortlist is its k highest scores. Some scores are -inf, for the items that the user is
    known to have. y (B, n) is 1 for the held-back likes, which may or may not be on the shortlist.
    """
    raise NotImplementedError


def vote_gradients(dscores: Array, x: Array, f: Array, w: Array, R: Array) -> tuple:
    """11.3: the backward pass of 11.1, whose x, f, R and w these are. dscores is (B, n).

    Returns (dalpha, dtheta): one number, and (F,).
    """
    raise NotImplementedError


def seen_or_unseen() -> str:
    """11.4: predict. After training on `toy`, BPR scores a held-back like above a random item
    about 7 times in 10. How often does it do so for a like that it was trained on: "0.8", "0.9" or
    "1.0"? Return the nearest of these strings.
    """
    raise NotImplementedError
