"""Vectors for users who are not in the model at all."""

from typing import Any

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, binary_matrix
from rsgan_np.errors import InputError, arg
from rsgan_np.interface.checks import is_one, numbers_of
from rsgan_np.interface.idle import from_friends
from rsgan_np.interface.ranking import best_of, outside
from rsgan_np.interface.recommender import FactorModel, Recommender
from rsgan_np.layers.bpr import quad_backward, quad_forward

STEPS, QUADS = 10, 128  # each step averages this many quads
RATE, FRIEND_WEIGHT = 2.0, 0.25  # chosen by benchmarks/newcomers.py --choose


def fold_in(
    model: Recommender,
    likes: Sparse,
    friends: Sparse,
    rate: float = RATE,
    friend_weight: float = FRIEND_WEIGHT,
) -> Array:
    """The vector p of someone with `likes` (1, n) and `friends` (1, m). The model stays as it is.

    p starts at the friends' mean, and descends l(x_ui - x_uj) + friend_weight l(x_uz - x_uj).
    """
    P, Q, R = model.params["P"], model.params["Q"], model.data.likes
    p = from_friends(P, R, friends)[0]
    others = np.setdiff1d(np.arange(len(Q)), likes.indices)
    rng, newcomer = np.random.default_rng(0), np.zeros(QUADS, np.int32)
    for _ in range(STEPS if len(others) else 0):
        i = backend.sample_neighbours(likes, newcomer, rng.random(QUADS))
        v = backend.sample_neighbours(friends, newcomer, rng.random(QUADS))
        z = backend.sample_neighbours(R, v, rng.random(QUADS))
        j = rng.choice(others, QUADS)
        # With no i or no z to draw, its term weighs nothing. So few steps need no penalty.
        weights = np.stack([np.zeros(QUADS), friend_weight * (z >= 0), i >= 0])
        q = Q[np.stack([i, z, j])]
        _, cache = quad_forward(np.tile(p, (QUADS, 1)), q, weights, np.zeros((4, QUADS)))
        p -= rate * quad_backward(cache)[0].mean(axis=0)
    return p


def recommend_newcomer(
    model: Recommender, likes: Any = (), knows: Any = (), k: int = 10, among: Any = None
) -> list[tuple[str, float]]:
    """Up to k (item id, score) for someone who `likes` some items and `knows` some users."""
    model.require_fitted()
    if type(model).scores is not FactorModel.scores:
        raise InputError(
            f"a newcomer needs scores of the form p_u . q_i, and {type(model).__name__} has "
            f"others: train with {arg('model', 'rsgan')}"
        )
    if is_one(likes) or is_one(knows):
        raise InputError("likes and knows are lists, even of one: likes=['x']")
    data = model.data
    liked = one_row(numbers_of(likes, data.find_item), data.n)
    friends = one_row(numbers_of(knows, data.find_user), data.m)
    scores = model.params["Q"] @ fold_in(model, liked, friends)
    if (barred := outside(data, among)) is not None:
        scores[barred] = -np.inf
    return best_of(data, scores, k, liked.indices)


def one_row(columns: Array, width: int) -> Sparse:
    return binary_matrix([0] * len(columns), columns, (1, width))
