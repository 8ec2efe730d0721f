"""The `toy` data set as the lessons use it: its training likes, and a way to score a model."""

import numpy as np

from rsgan_np.arrays import Array, Sparse, binary
from rsgan_np.data.splits import split_pairs
from rsgan_np.data.toy import toy
from rsgan_np.evaluation.metrics import list_metrics


def training_likes() -> Sparse:
    return split_pairs(toy().likes).train


def fresh_ndcg(scores: Array) -> float:
    """NDCG@10 of the scores (m, n), against new likes from the same tastes."""
    R = training_likes()
    top = np.argsort(np.where(R.toarray() > 0, np.inf, -scores), axis=1, kind="stable")[:, :10]
    fresh = binary(toy(likes=(20, 20), seed=1).likes > R)
    return float(list_metrics(top, fresh, 10)["ndcg@10"].mean())
