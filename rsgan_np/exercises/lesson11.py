"""Marking lesson 11: the vote."""

from functools import partial
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, binary
from rsgan_np.data.splits import split_pairs
from rsgan_np.data.toy import toy
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.activations import softmax_forward
from rsgan_np.model.discriminator import Discriminator
from rsgan_np.model.settings import FactorSettings

# The lesson's example: the factors' scores, Bob's and Cat's features, and their items.
X, F, LIKES = (
    np.array([[1.0, 0, 1]]),
    np.array([[[1.0, 1], [1, 0]]]),
    np.eye(2, 3) + np.eye(2, 3, 1),
)


def vote_cases(rng: np.random.Generator) -> list[tuple]:
    R, candidates = 1.0 * rng.permuted(np.tri(4, 5, 1), axis=1), np.tri(3, 4, 1) > 0
    drawn = 0.7, rng.normal(size=2), rng.normal(size=(3, 5)), rng.normal(size=(3, 4, 2)), candidates
    example = 1.0, np.zeros(2), X, F, np.ones((1, 2), bool), LIKES
    return [example, (*drawn, R), (*drawn, binary(R))]


def forward(*case: Any, anyone: bool = False, normalised: bool = False) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    alpha, theta, x, f, candidates, R = case
    w = np.where(candidates | anyone, np.exp(f @ theta), 0)
    w /= w.sum(axis=1, keepdims=True) if normalised else 1
    return alpha * x + w @ R, w


def shortlist_cases(rng: np.random.Generator) -> list[tuple]:
    scores = np.where(np.eye(4, 8), -np.inf, rng.normal(size=(4, 8)))
    place = np.argsort(np.argsort(-scores))  # 0 for a row's best item
    marked = [[1], [0, 2], [3, 5], [6]]  # on the shortlist of 4: one like, two, one of two, none
    y = np.array([np.isin(*row) for row in zip(place, marked, strict=True)], float)
    return [(np.full((1, 3), 2.0), np.array([[0.0, 0, 1]]), 3), (scores, y, 4)]


def list_gradient(scores: Array, y: Array, k: int, cut: bool = True, counted: bool = True) -> Array:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    listed = np.argsort(np.argsort(-scores)) < k
    y = y * listed if cut else y
    count = y.sum(axis=1, keepdims=True) if counted else 1
    return count * softmax_forward(np.where(listed, scores, -np.inf)) - y


def backward_cases(rng: np.random.Generator) -> list[tuple]:
    example, *drawn = vote_cases(rng)
    cases = [(np.array([[1, 1, -2]]) / 3, example), *((rng.normal(size=(3, 5)), c) for c in drawn)]
    return [(dscores, *case[2:4], forward(*case)[1], case[5]) for dscores, case in cases]


def backward(dscores: Array, x: Array, f: Array, w: Array, R: Array) -> tuple:
    return np.vdot(dscores, x), np.tensordot(dscores @ R.T * w, f)


def ranks_of_likes() -> tuple[str, str]:
    split, rng = split_pairs(toy().likes), np.random.default_rng(0)
    settings = FactorSettings(factors=50, epochs=40, rate=0.1, batch=256, penalty=0.04, negatives=1)
    D = Discriminator(split.train, settings, rng)
    for epoch in range(1, settings.epochs + 1):
        D.epoch(epoch, rng)
    beaten = np.argsort(np.argsort(D.P @ D.Q.T)) / len(D.Q)
    seen, unseen = (beaten[part.nonzero()].mean() for part in (split.train, split.validation))
    return f"{seen:.1f}", f"{seen:.2f} for training likes, and {unseen:.2f} for held-back ones"


EXERCISES = [
    Exercise(
        "voted_scores",
        ("scores", "w"),
        vote_cases,
        forward,
        "Case 1 is the lesson's table. f @ theta gives the logits, (B, m).",
        {
            "Only a candidate may vote.": partial(forward, anyone=True),
            "The weights are not divided by their sum.": partial(forward, normalised=True),
        },
    ),
    Exercise(
        "list_gradient",
        ("dscores",),
        shortlist_cases,
        list_gradient,
        "Case 1 is the lesson's table. Each row sums to zero, and is zero off its shortlist.",
        {
            "A like that is off the shortlist does not count.": partial(list_gradient, cut=False),
            "Multiply pi by the row's number of listed likes.": partial(
                list_gradient, counted=False
            ),
            "The softmax is over the shortlist only.": lambda scores, y, k: list_gradient(
                scores, y, scores.shape[1]
            ),
        },
    ),
    Exercise(
        "vote_gradients",
        ("dalpha", "dtheta"),
        backward_cases,
        backward,
        "Case 1 is the lesson's table. Find dw (B, m), then dc, then sum over users and friends.",
        {
            "The exponential's slope, w, is missing.": lambda dscores, x, f, w, R: backward(
                dscores, x, f, np.ones_like(w), R
            )
        },
    ),
    Prediction(
        "seen_or_unseen",
        ("0.8", "0.9", "1.0"),
        ranks_of_likes,
        "Count the model's weights, and the training pairs.",
    ),
]
