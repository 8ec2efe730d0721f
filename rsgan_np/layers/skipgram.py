"""Skip-gram's loss: tell the nodes near a node in a walk (label 1) from noise nodes (label 0)."""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.layers.entropy import cross_entropy


def skipgram_forward(z: Array, c: Array, labels: Array, weights: Array) -> tuple[float, tuple]:
    """Weighted cross-entropy of centres z (B, d) with their targets c (B, T, d).

    `labels` and `weights` are (B, T), or broadcast to it.
    """
    losses, slopes = cross_entropy(np.einsum("bd,btd->bt", z, c), labels)
    return float(np.sum(weights * losses)), (z, c, weights, slopes)


def skipgram_backward(cache: tuple) -> tuple[Array, Array]:
    """Returns dz (B, d) and dc (B, T, d)."""
    z, c, weights, slopes = cache
    dlogits = weights * slopes  # each slope is sigmoid(logit) - label
    return np.einsum("bt,btd->bd", dlogits, c), dlogits[:, :, None] * z[:, None, :]
