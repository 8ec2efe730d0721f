"""Marking lesson 8: the game."""

from functools import partial

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, pairs_of
from rsgan_np.data.toy import USERS_PER_TASTE
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.exercises.world import fresh_ndcg, training_likes
from rsgan_np.layers.entropy import entropy_backward, entropy_forward
from rsgan_np.model.discriminator import Discriminator
from rsgan_np.model.settings import FactorSettings


def logit_cases(rng: np.random.Generator) -> list[Array]:
    c = rng.normal(0, 0.1, (3, 6))
    c[:, 5] += [0, 3, 6]  # one wide circle, and two narrow ones
    return [np.log([[0.5, 0.25, 0.25]]), c, np.where(np.eye(3, 6), -np.inf, c)]


def entropy_and_slopes(c: Array) -> tuple:
    entropy, cache = entropy_forward(c)
    return entropy, entropy_backward(np.ones(len(c)), cache)


def stopping_at_p(c: Array) -> tuple:
    entropy, (_, log_p) = entropy_forward(c)
    return entropy, -log_p - 1


def without_the_mean(c: Array) -> tuple:
    entropy, (p, log_p) = entropy_forward(c)
    return entropy, -p * (log_p + 1)


def floor_gradient(c: Array, circle: float, diversity: float, least: float = 0) -> Array:
    entropy, cache = entropy_forward(c)
    return entropy_backward(-diversity * np.maximum(np.log(circle) - entropy, least), cache)


def factor_cases(rng: np.random.Generator) -> list[tuple]:
    P, Q = rng.normal(size=(4, 2)), rng.normal(size=(5, 2))
    return [(P, Q, np.arange(4)), (P, Q, np.array([3, 0, 1]))]


def narrow_against_wide() -> tuple[str, str]:
    R, size, ndcg = training_likes(), USERS_PER_TASTE, []
    (u, _), m = pairs_of(R), R.shape[0]
    settings = FactorSettings(factors=50, epochs=60, rate=0.1, batch=256, penalty=0.1, negatives=1)
    weights = np.tile(np.array([[0.1], [0.5], [1]], np.float32), m)
    for count in (1, 30):
        rng = np.random.default_rng(0)
        D = Discriminator(R, settings, rng)
        for epoch in range(1, settings.epochs + 1):
            v = u - u % size + (u + rng.integers(1, count + 1, len(u), np.int32)) % size
            z = backend.sample_neighbours(R, v, rng.random(len(u)))
            D.epoch(epoch, rng, np.where(R[u, z] > 0, -1, z), weights)
        ndcg.append(fresh_ndcg(D.P @ D.Q.T))
    one, thirty = ndcg
    winner = "neither" if abs(one - thirty) < 0.02 else "one" if one > thirty else "thirty"
    return winner, f"NDCG@10 is {one:.2f} with one friend, and {thirty:.2f} with thirty"


EXERCISES = [
    Exercise(
        "entropy_gradient",
        ("entropy", "dc"),
        lambda rng: [(c,) for c in logit_cases(rng)],
        entropy_and_slopes,
        "Case 1 is the lesson's example. Each row of dc must sum to zero.",
        {
            "That is dpi: go on through the softmax.": stopping_at_p,
            "The softmax's backward pass subtracts the mean slope.": without_the_mean,
        },
    ),
    Exercise(
        "floor_gradient",
        ("dc",),
        lambda rng: list(zip(logit_cases(rng), (4, 4, 3), (1.0, 1.0, 0.3), strict=True)),
        floor_gradient,
        "Case 1 is the lesson's example. Scale each row of 8.1's answer by one number.",
        {
            "A circle that is wide enough has a shortfall of 0.": partial(
                floor_gradient, least=-np.inf
            ),
            "Compare the entropy with the logarithm of `circle`.": lambda c, circle, diversity: (
                floor_gradient(c, np.exp(circle), diversity)
            ),
        },
    ),
    Exercise(
        "centred_scores",
        ("scores",),
        factor_cases,
        lambda P, Q, users: (P @ Q.T)[users] - (P @ Q.T).mean(axis=0),
        "Over which users is the mean taken? Think of a batch of one.",
    ),
    Prediction(
        "one_or_many",
        ("one", "thirty", "neither"),
        narrow_against_wide,
        "How many different items can one friend ever offer as z?",
    ),
]
