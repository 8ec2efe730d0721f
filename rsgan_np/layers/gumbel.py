"""Gumbel-Softmax: a draw from a categorical distribution, relaxed so that it has a gradient."""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import softmax_backward, softmax_forward


def gumbel_noise(rng: np.random.Generator, like: Array) -> Array:
    """g = -log(-log U) with U uniform, in the shape and type of `like`."""
    uniform = rng.random(like.shape, like.dtype) + np.finfo(like.dtype).tiny  # never 0
    return -np.log(-np.log(uniform))


def gumbel_softmax_forward(log_p: Array, g: Array, tau: float) -> tuple[Array, tuple]:
    """Eq. 4: y = softmax((log p + g) / tau). All arrays are (B, K).

    The input is a LOG-probability, up to a constant in each row. Probabilities in its place pass
    every gradient check, but the draws are then almost uniform.
    """
    y = softmax_forward((log_p + g) / tau)
    return y, (y, tau)


def gumbel_softmax_backward(dy: Array, cache: tuple) -> Array:
    """dy (B, K) -> dlog_p (B, K). The noise is a constant."""
    y, tau = cache
    return softmax_backward(dy, y) / tau
