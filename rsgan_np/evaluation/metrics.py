"""Precision, recall and NDCG of ranked lists."""

import numpy as np

from rsgan_np.arrays import Array, Sparse, row_sizes
from rsgan_np.interface.recommender import Recommender

CUTOFFS = (10, 20)


def list_metrics(top: Array, truth: Sparse, k: int) -> dict[str, Array]:
    """Each user's metrics at k, from their list in `top` (B, >= k) and their row of `truth`.

    Every row of `truth` has an item. The ideal list of NDCG has min(k, items in truth) hits.
    """
    top, sizes = top[:, :k], row_sizes(truth)
    rows = np.repeat(np.arange(len(top)), k)
    hits = (truth[rows, top.ravel()].reshape(top.shape) > 0) & (top >= 0)
    gains = 1 / np.log2(np.arange(k) + 2)
    return {
        f"precision@{k}": hits.sum(axis=1) / k,
        f"recall@{k}": hits.sum(axis=1) / sizes,
        f"ndcg@{k}": hits @ gains / np.cumsum(gains)[np.minimum(sizes, k) - 1],
    }


def evaluate(
    model: Recommender, truth: Sparse, mask: Sparse, among: Array | None = None
) -> dict[str, float]:
    """Rank all items outside `mask`, and average over the users who have an item in `truth`.

    `among`, a boolean (m,), narrows these users. With no user to average over, returns {}.
    """
    users = np.flatnonzero((row_sizes(truth) > 0) & (True if among is None else among))
    if len(users) == 0:
        return {}
    top = model.top_items(users, max(CUTOFFS), mask)
    by_user = [list_metrics(top, truth[users], k) for k in CUTOFFS]
    return {name: float(values.mean()) for metrics in by_user for name, values in metrics.items()}
