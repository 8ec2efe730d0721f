"""Entropy says how widely a distribution is spread; cross-entropy, how badly it fits a label."""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import sigmoid, softmax_backward, softmax_forward, softplus


def entropy_forward(logits: Array) -> tuple[Array, tuple]:
    """-sum_k p_k log p_k (B,), where p is the softmax of each row of `logits` (B, K)."""
    p = softmax_forward(logits)
    log_p = np.log(p + 1e-30)  # 0 log 0 counts as 0
    return -np.vecdot(p, log_p), (p, log_p)


def entropy_backward(dentropy: Array, cache: tuple) -> Array:
    """dentropy (B,) -> dlogits (B, K). dp is -(log p + 1), and the softmax ignores the constant."""
    p, log_p = cache
    return softmax_backward(-dentropy[:, None] * log_p, p)


def cross_entropy(logits: Array, labels: Array | int) -> tuple[Array, Array]:
    """The loss of each logit against its label, 0 or 1; and the slope of that loss."""
    return softplus(logits) - labels * logits, sigmoid(logits) - labels
