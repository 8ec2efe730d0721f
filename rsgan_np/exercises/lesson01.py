"""Marking lesson 1: the problem."""

from functools import partial

import numpy as np

from rsgan_np.arrays import Array, binary_matrix
from rsgan_np.data.splits import split_pairs
from rsgan_np.data.toy import toy, toy_tastes
from rsgan_np.evaluation.metrics import list_metrics
from rsgan_np.exercises.marking import Exercise, Prediction

LISTS = [([4, 1, 7], {4, 7}), ([3, 5, 0, 2], {5}), ([6, 2], {2, 3, 8}), ([1, 2], {9})]
LIKES = np.array([[1.0, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]])
MUTUAL = np.array([[0.0, 1, 1], [1, 0, 0], [1, 0, 0]])
ONE_WAY = np.array([[0.0, 1, 1], [0, 0, 1], [1, 1, 0]])


def ranking_cases(rng: np.random.Generator) -> list[tuple]:
    drawn = rng.permutation(10)[:6].tolist(), set(rng.permutation(10)[:5].tolist())
    return [*LISTS, drawn]


def network_cases(rng: np.random.Generator) -> list[tuple]:
    drawn = rng.integers(2, size=(6, 6)) * (1 - np.eye(6)), rng.integers(2, size=(6, 4)) * 1.0
    return [(MUTUAL, LIKES), (ONE_WAY, LIKES), (np.triu(ONE_WAY), LIKES), drawn]


def metrics(top: list[int], hidden: set[int]) -> tuple:
    truth = binary_matrix([0] * len(hidden), list(hidden), (1, 10))
    return tuple(values[0] for values in list_metrics(np.array([top]), truth, len(top)).values())


def with_wrong_ideal(top: list[int], hidden: set[int], of_list: bool) -> tuple:
    """The metrics with a mistake: NDCG's ideal list has k hits, or one for every hidden item."""
    precision, recall, ndcg = metrics(top, hidden)
    best = np.cumsum(1 / np.log2(np.arange(10) + 2))
    length = len(top) if of_list else len(hidden)
    return precision, recall, ndcg * best[min(len(top), len(hidden)) - 1] / best[length - 1]


def shares(A: Array, R: Array) -> Array:
    return np.array([R[row > 0].mean(axis=0) if row.any() else 0 * R[0] for row in A])


def best_items(scores: Array, R: Array, k: int) -> Array:
    return np.argsort(np.where(R > 0, np.inf, -scores), axis=1, kind="stable")[:, :k]


def with_and_without_mask() -> tuple[str, str]:
    split, taste = split_pairs(toy().likes), toy_tastes()
    R, users = split.train.toarray(), np.flatnonzero(split.validation.sum(axis=1))
    votes = (taste[users, None] == taste) @ R
    masked, unmasked = (
        list_metrics(best_items(votes, mask, 10), split.validation[users], 10)["ndcg@10"].mean()
        for mask in (R[users], 0 * votes)
    )
    outcome = "same" if masked == unmasked else "up" if unmasked > masked else "down"
    return outcome, f"NDCG@10 {masked:.3f} with the mask, {unmasked:.3f} without"


EXERCISES = [
    Exercise(
        "metrics_of",
        ("precision", "recall", "ndcg"),
        ranking_cases,
        metrics,
        "Case 1 is the lesson's example. Ranks start at 1, and a hit earns 1 / log2(rank + 1).",
        {
            "The ideal list cannot have more hits than there are hidden items.": partial(
                with_wrong_ideal, of_list=True
            ),
            "The ideal list cannot have more than k hits.": partial(
                with_wrong_ideal, of_list=False
            ),
        },
    ),
    Exercise(
        "friend_shares",
        ("shares",),
        network_cases,
        shares,
        "Divide each row of A @ R by the sum of the same row of A.",
        {
            "Those are counts. Divide by the number of the user's friends.": np.matmul,
            "A user's friends are their row of A, not their column.": lambda A, R: (
                A @ R / np.maximum(A.sum(axis=0), 1)[:, None]
            ),
        },
    ),
    Exercise(
        "top_unseen",
        ("top",),
        lambda rng: [(rng.random((3, 4)) * size, LIKES, 2) for size in (1, -2, -1e12)],
        best_items,
        "Scores can be negative, and of any size. Which value is below them all?",
    ),
    Prediction(
        "forgetting_the_mask",
        ("up", "down", "same"),
        with_and_without_mask,
        "Can a training item ever be a hit? Whose place in the list does it take?",
    ),
]
