"""Skip-gram's loss: tell the nodes near a node in a walk (label 1) from noise nodes (label 0)."""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.activations import sigmoid, softplus


def skipgram_forward(z: Array, c: Array, labels: Array, weights: Array) -> tuple[float, tuple]:
    """Weighted cross-entropy of centres z (B, d) with their targets c (B, T, d).

    `labels` and `weights` are (B, T), or broadcast to it.
    """
    logits = np.einsum("bd,btd->bt", z, c)
    loss = np.sum(weights * (softplus(logits) - labels * logits))
    return float(loss), (z, c, labels, weights, logits)


def skipgram_backward(cache: tuple) -> tuple[Array, Array]:
    """Returns dz (B, d) and dc (B, T, d)."""
    z, c, labels, weights, logits = cache
    dlogits = weights * (sigmoid(logits) - labels)
    return np.einsum("bt,btd->bd", dlogits, c), dlogits[:, :, None] * z[:, None, :]
