"""Lesson 5: the CDAE. Mark this file with `python -m rsgan_np.check 5`."""

import numpy as np

from rsgan_np.arrays import Array, Params
from rsgan_np.layers.activations import sigmoid  # noqa: F401 (for your answer)


def cdae_gradients(params: Params, x: Array, users: Array, y: Array) -> Params:
    """5.1: the gradients of the pretraining loss, sum(softplus(c) - y * c) / B.

    `params` is a dict of "W_in", "V" and "W_out" (m, K), "b_hidden" (K,) and "b_out" (m,).
    The input x and the labels y are dense, (B, m). `users` (B,) may repeat.
    Returns a dict with the same five keys.
    """
    raise NotImplementedError


def tied_gradient(W: Array, x: Array, dc: Array) -> Array:
    """5.2: a smaller network uses W (m, K) twice: h = sigmoid(x @ W), then c = h @ W.T.

    Given x (B, m) and the gradient dc (B, m) of some loss, return dW (m, K).
    """
    raise NotImplementedError


def corrupted(x: Array, uniform: Array, rho: float) -> Array:
    """5.3: find the bug. This should drop the entries of x (B, m) whose random number in `uniform`
    (B, m) is under rho, and scale the others so that the expectation is still x.
    """
    return np.where(uniform < rho, 0, x / rho)


def adam_step(w: Array, dw: Array, mu: Array, nu: Array, t: int, rate: float) -> tuple:
    """5.4: step number t = 1, 2, ... of Adam. mu and nu are the running averages before this step.

    Returns the new (w, mu, nu), with mu and nu as they are before the correction for bias.
    """
    raise NotImplementedError


def louder_loss() -> str:
    """5.5: predict. We multiply the loss by 100 and run 20 steps of Adam at the same rate. About
    how many times as far do the weights move: "1", "10" or "100"? Return one of these strings.
    """
    raise NotImplementedError
