"""Lesson 6: Gumbel-Softmax. Mark this file with `python -m rsgan_np.check 6`."""

import numpy as np

from rsgan_np.arrays import Array


def relaxed_draw(log_pi: Array, uniform: Array, tau: float) -> Array:
    """6.1: Eq. 4 for each row. log_pi is (B, K), and so is `uniform`, which holds the numbers U
    from which you make the noise. Returns y (B, K). It must work at tau = 0.001 too.
    """
    raise NotImplementedError


def relaxed_gradient(dy: Array, y: Array, tau: float) -> Array:
    """6.2: the backward pass of Eq. 4. y (B, K) is what the forward pass returned, and dy (B, K)
    is the gradient with respect to it. Returns dlog_pi (B, K).
    """
    raise NotImplementedError


def draw_friends(c: Array, g: Array) -> Array:
    """6.3: find the bug. From the logits c (B, K) and Gumbel noise g (B, K), this should draw one
    friend for each row, (B,), with the probabilities softmax(c). With two friends, it does.
    """
    weights = np.exp(c - c.max(axis=1, keepdims=True))
    times = np.exp(g) / weights  # a race, in which the first to finish wins
    return np.argmin(times, axis=1)


def reinforce_gradient(pi: Array, k: Array, rewards: Array, baseline: float) -> Array:
    """6.4: row b drew the choice k[b] from the probabilities pi[b], and earned rewards[b].
    pi is (B, K); k and rewards are (B,). Return each row's estimate of dJ/dc, (B, K).
    """
    raise NotImplementedError


def hot_winner() -> str:
    """6.5: predict. With pi = (0.7, 0.2, 0.1) and tau = 5, in what share of the draws is y[0] the
    largest entry of y: "0.33", "0.41" or "0.70"? Return one of these strings.
    """
    raise NotImplementedError
