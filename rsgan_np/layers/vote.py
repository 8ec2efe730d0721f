"""The friends' vote on a list of items for each user, and the loss that trains it.

Each of B users has K candidate friends and a list of L items. `ballots`, sparse (B K, B L), has a
one where a user's candidate likes an item of that user's list.
"""

import numpy as np

from rsgan_np.arrays import Array, Sparse
from rsgan_np.layers.activations import softmax_forward


def friend_weights(logits: Array) -> Array:
    """w_uv = e^logit. They are not normalised, so a user with poor friends gets a weak vote."""
    return np.exp(np.minimum(logits, 40))  # capped far under where a sum could overflow


def vote_forward(logits: Array, gamma: Array, fame: Array, ballots: Sparse) -> tuple[Array, tuple]:
    """vote_ui = e^(gamma fame_i) sum_v w_uv R_vi: logits (B, K) and fame (B, L) -> votes (B, L)."""
    w, boost = friend_weights(logits), np.exp(gamma * fame)
    votes = boost * (ballots.T @ w.ravel()).reshape(fame.shape)
    return votes, (w, boost, fame, ballots, votes)


def vote_backward(dvotes: Array, cache: tuple) -> tuple[Array, Array]:
    """dvotes (B, L) -> dlogits (B, K), and each user's part of dgamma (B,)."""
    w, boost, fame, ballots, votes = cache
    dw = (ballots @ (dvotes * boost).ravel()).reshape(w.shape)  # from each item that v likes
    return dw * w, np.sum(dvotes * votes * fame, axis=1)


def list_forward(x: Array, y: Array) -> tuple[float, tuple]:
    """Softmax cross-entropy of the scores x (B, L), where y (B, L) weighs the right answers."""
    p = softmax_forward(x)
    return -float(np.sum(y * np.log(p + 1e-30))), (p, y)


def list_backward(cache: tuple) -> Array:
    """dx (B, L): what was predicted, minus what was right."""
    p, y = cache
    return y.sum(axis=1, keepdims=True) * p - y
