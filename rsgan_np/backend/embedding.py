"""Skip-gram with negative sampling: the twin of kernels/embedding.pyx.

Both step down the loss of layers/skipgram.py, and the tests compare them with its gradient.
"""

import numpy as np

from rsgan_np.arrays import Array, batches
from rsgan_np.backend.scoring import add_rows


def skipgram(
    Z: Array, C: Array, walks: Array, noise: Array, window: int, rate: float, batch: int = 0
) -> None:
    """One SGD step on Z and C (nodes, d) for each place of each of the walks (W, length).

    The node at that place is pulled towards its context, the nodes within `window` places, and
    pushed from its K noise nodes, `noise` (W, length, K). The context nodes share these, so each
    counts once per context node. The kernel steps one walk at a time. Python is too slow for
    that, so the twin steps `batch` walks at once: by default, few enough that nodes rarely recur.
    """
    length = walks.shape[1]
    for place in range(length):
        near = [x for x in range(length) if 0 < abs(x - place) <= window]
        labels = np.r_[np.ones(len(near)), np.zeros(noise.shape[2])].astype(Z.dtype)
        for w in batches(np.flatnonzero(walks[:, place] >= 0), batch or 1 + len(Z) // 8):
            centres, context = walks[w, place], walks[w][:, near]
            targets = np.hstack([context, noise[w, place]])
            weights = (targets >= 0).astype(Z.dtype)
            weights[:, len(near) :] = np.sum(context >= 0, axis=1, keepdims=True)
            z, c = Z[centres], C[targets]
            likelihood = (1 + np.tanh(np.einsum("bd,btd->bt", z, c) / 2)) / 2  # the sigmoid
            error = weights * (likelihood - labels)
            dz, dc = np.einsum("bt,btd->bd", error, c), error[:, :, None] * z[:, None, :]
            add_rows(C, targets.ravel(), dc.reshape(targets.size, -1), -rate)
            add_rows(Z, centres, dz, -rate)
