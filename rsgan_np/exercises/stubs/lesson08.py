"""Lesson 8: the game. Mark this file with `python -m rsgan_np.check 8`."""

import numpy as np  # noqa: F401 (for your answers)

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import softmax_forward  # noqa: F401 (for your answers)


def entropy_gradient(c: Array) -> tuple:
    """8.1: each row of c (B, m) holds one user's logits, of which some may be -inf.

    softmax_forward gives each row's probabilities, with no cache.
    Returns (entropy, dc): each row's entropy (B,), and its gradient for that row (B, m).
    """
    raise NotImplementedError


def floor_gradient(c: Array, circle: int, diversity: float) -> Array:
    """8.2: the gradient of L_floor, summed over the rows of c (B, m). Returns dc (B, m)."""
    raise NotImplementedError


def centred_scores(P: Array, Q: Array, users: Array) -> Array:
    """8.3: find the bug. P is (m, d), and Q is (n, d). For the users (B,), this should return each
    item's score minus that item's mean score over all m users: (B, n).
    """
    p = P[users]
    return (p - p.mean(axis=0)) @ Q.T


def one_or_many() -> str:
    """8.4: predict. In `toy`, each user's friends are either one true taste-mate, or thirty. Either
    way, every quad gets an item of a true mate. Which gives the better recommender: "one",
    "thirty", or "neither" (within 0.02 of NDCG@10)? Return one of these strings.
    """
    raise NotImplementedError
