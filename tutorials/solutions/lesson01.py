"""Solutions to lesson 1."""

import numpy as np


def metrics_of(top, hidden):
    k = len(top)
    hits = np.array([item in hidden for item in top])
    gains = 1 / np.log2(np.arange(1, k + 1) + 1)
    best = gains[: min(k, len(hidden))].sum()
    return hits.sum() / k, hits.sum() / len(hidden), hits @ gains / best


def friend_shares(A, R):
    friends = A.sum(axis=1, keepdims=True)  # (m, 1)
    return A @ R / np.maximum(friends, 1)


def top_unseen(scores, R, k):
    masked = np.where(R == 1, -np.inf, scores)  # a zero would outrank every negative score
    return np.argsort(-masked, axis=1, kind="stable")[:, :k]


def forgetting_the_mask():
    # A training item is never a validation item, so it can only push the hits down the list.
    return "down"
