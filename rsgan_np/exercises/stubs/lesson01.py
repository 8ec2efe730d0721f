"""Lesson 1: the problem. Mark this file with `python -m rsgan_np.check 1`."""

import numpy as np

from rsgan_np.arrays import Array


def metrics_of(top: list[int], hidden: set[int]) -> tuple[float, float, float]:
    """1.1: (precision, recall, NDCG) of one user's list, best item first, at k = len(top)."""
    raise NotImplementedError


def friend_shares(A: Array, R: Array) -> Array:
    """1.2: for each user and item, the share of that user's friends who have the item: (m, n).

    A (m, m) has a one at [u, v] if u calls v a friend, which v need not return. R is (m, n).
    A user with no friends gets zeros. No loop is needed.
    """
    raise NotImplementedError


def top_unseen(scores: Array, R: Array, k: int) -> Array:
    """1.3: find the bug. This should return each user's k best items (m, k), among those that
    they do not have in R (m, n). Everyone lacks at least k items.
    """
    masked = scores * (1 - R)
    return np.argsort(-masked, axis=1, kind="stable")[:, :k]


def forgetting_the_mask() -> str:
    """1.4: predict. We count the taste-mates' items, but leave each user's training items in their
    list. Does validation NDCG@10 go "up" or "down", or stay the "same"? Return one of these.
    """
    raise NotImplementedError
