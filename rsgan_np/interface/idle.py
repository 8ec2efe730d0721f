"""Vectors for users who have links but no training pair."""

import numpy as np

from rsgan_np.arrays import Array, Sparse, binary, row_sizes


def from_friends(P: Array, R: Sparse, friends: Sparse) -> Array:
    """For each row of `friends` (B, m), their mean vector; everyone's, if none has a history."""
    trained = (row_sizes(R) > 0).astype(np.float32)
    everyone = trained @ P / max(trained.sum(), 1)
    counts = (friends @ trained)[:, None]
    return np.where(counts > 0, friends @ (P * trained[:, None]) / np.maximum(counts, 1), everyone)


def serve_idle_users(P: Array, R: Sparse, links: Sparse) -> None:
    """Give each user with no training pair the mean vector of those linked to them, either way."""
    idle = np.flatnonzero(row_sizes(R) == 0)
    if len(idle):
        P[idle] = from_friends(P, R, binary(links[idle] + links[:, idle].T))
