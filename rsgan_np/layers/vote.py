"""From the logits of N voters to their vote on a list of items, and the loss that trains it.

Each of B users has a list of L items. `ballots`, sparse (N, B L), has a one where a voter votes
for a place in a list. A voter is one of the user's friends, or one of the user's own likes.
"""

import numpy as np

from rsgan_np.arrays import Array, Sparse
from rsgan_np.layers.activations import softmax_backward, softmax_forward


def voter_weights(logits: Array) -> Array:
    """e^logit. The weights are not normalised, so a user with poor voters gets a weak vote."""
    return np.exp(np.minimum(logits, 40))  # capped far under where a sum could overflow


def share_forward(prior: Array, logits: Array) -> tuple[Array, tuple]:
    """The friends' weights w_uv (B, K): the sum of u's e^prior, shared out as softmax(logits).

    That softmax is Eq. 3's p(v|u). The game changes only the logits, so it can move weight between
    friends, but cannot change the total.
    """
    terms, p = voter_weights(prior), softmax_forward(logits)
    total = terms.sum(axis=1, keepdims=True)
    return total * p, (terms, total, p)


def share_backward(dw: Array, cache: tuple) -> tuple[Array, Array]:
    """dw (B, K) -> dprior and dlogits."""
    terms, total, p = cache
    dtotal = np.vecdot(dw, p)[:, None]
    return dtotal * terms, softmax_backward(dw * total, p)


def vote_forward(w: Array, power: Array, size: Array, ballots: Sparse) -> tuple[Array, tuple]:
    """Add up the weights w (N,) of each place's voters, and multiply by e^(power size): (B, L)."""
    boost = np.exp(power * size)
    votes = boost * (ballots.T @ w.ravel()).reshape(size.shape)
    return votes, (w.shape, boost, size, ballots, votes)


def vote_backward(dvotes: Array, cache: tuple) -> tuple[Array, Array]:
    """dvotes (B, L) -> dw and dpower. A voter's gradient is the sum of their places' gradients."""
    shape, boost, size, ballots, votes = cache
    return (ballots @ (dvotes * boost).ravel()).reshape(shape), np.sum(dvotes * votes * size)


def saturate_forward(votes: Array, k: float) -> tuple[Array, Array]:
    """log(1 + k V) / k, in which each further vote adds less. With k = 0 it is V itself."""
    return np.log1p(k * votes) / k if k else votes, 1 + k * votes


def saturate_backward(dx: Array, one_plus_kV: Array) -> Array:
    return dx / one_plus_kV


def list_forward(x: Array, y: Array) -> tuple[float, tuple]:
    """Softmax cross-entropy of the scores x (B, L), where y (B, L) weighs the right answers."""
    p = softmax_forward(x)
    return -float(np.sum(y * np.log(p + 1e-30))), (p, y)


def list_backward(cache: tuple) -> Array:
    """dx (B, L): what was predicted, minus what was right."""
    p, y = cache
    return y.sum(axis=1, keepdims=True) * p - y
