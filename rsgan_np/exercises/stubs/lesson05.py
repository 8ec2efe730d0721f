"""Lesson 5: the CDAE. Mark this file with `python -m rsgan_np.check 5`."""

import numpy as np

from rsgan_np.arrays import Array, Params
from rsgan_np.layers.activations import sigmoid  # noqa: F401 (for your answer)


def cdae_forward(params: Params, x: Array, users: Array) -> tuple:
    """5.1: the logits c (B, m) and the hidden units h (B, K). Returns (c, h).

    `params` is a dict of "W_in", "V" and "W_out" (m, K), "b_hidden" (K,) and "b_out" (m,).
    The input x is dense, (B, m), and its rows belong to `users` (B,).
    """
    raise NotImplementedError


def cdae_backward(dc: Array, params: Params, x: Array, users: Array, h: Array) -> Params:
    """5.2: from the gradient dc (B, m) of any loss, to a dict with the five keys of `params`.

    The other arguments are those of 5.1, and the h that it returned. `users` may repeat.
    """
    raise NotImplementedError


def corrupted(x: Array, uniform: Array, rho: float) -> Array:
    """5.3: find the bug. This should drop the entries of x (B, m) whose random number in `uniform`
    (B, m) is under rho, and scale the others so that the expectation is still x.
    """
    return np.where(uniform < rho, 0, x / rho)


def adam_step(w: Array, dw: Array, mu: Array, nu: Array, t: int, rate: float) -> tuple:
    """5.4: step number t = 1, 2, ... of Adam, with the lesson's constants. mu and nu are the
    running averages before this step. Some entries of dw may be 0.

    Returns the new (w, mu, nu), with mu and nu as they are before the correction for bias.
    """
    raise NotImplementedError


def louder_loss() -> str:
    """5.5: predict. We multiply the loss by 100 and run 20 steps of Adam at the same rate. About
    how many times as far do the weights move: "1", "10" or "100"? Return one of these strings.
    """
    raise NotImplementedError


def tied_gradient(W: Array, x: Array, dc: Array) -> Array:
    """5.6: a smaller network uses W (m, K) twice: h = sigmoid(x @ W), then c = h @ W.T.

    Given x (B, m) and the gradient dc (B, m) of some loss, return dW (m, K).
    """
    raise NotImplementedError
