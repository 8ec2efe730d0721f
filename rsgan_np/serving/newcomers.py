"""Scores for someone who is not in the model at all: a vector of their own, and a vote."""

import math
from typing import Any

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, binary_matrix, entries_at
from rsgan_np.errors import InputError, arg
from rsgan_np.interface.checks import is_one, numbers_of, require_model
from rsgan_np.interface.idle import from_friends
from rsgan_np.interface.ranking import best_of
from rsgan_np.interface.recommender import FactorModel, Recommender
from rsgan_np.layers.bpr import quad_backward, quad_forward
from rsgan_np.layers.cdae import cdae_forward
from rsgan_np.model.candidates import People
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.model.vote import logits_of, voted_scores
from rsgan_np.serving.reasons import Voters, community_of, has_vote

STEPS, QUADS = 10, 128  # each step averages this many quads
RATE, FRIEND_WEIGHT = 2.0, 0.25  # see benchmarks/newcomers.py --choose; saved lists rest on these
DAMPING = 0.25  # of the vote: its weights were learned on longer histories, and overshoot here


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


def meet(model: RSGAN, likes: Sparse, friends: Sparse) -> tuple[Array, Array]:
    """The candidates (1, K) of someone with `likes` (1, n) and `friends` (1, m), and their logits.

    No walk passed through them, so their friends stand in for their seeds. The CDAE never met
    them, so it sets only the level of their logits, and tells no two candidates apart.
    """
    G, community, nobody = model.generator, community_of(model), np.array([-1], np.int32)
    people = People(nobody, likes, follows=friends, ties=friends, seeds=friends)
    found = community.candidates(people, G.candidates(nobody).shape[1])
    params = G.params | {"V": G.params["V"].mean(axis=0, keepdims=True)}
    c, _ = cdae_forward(params, friends, nobody, entries_at(found, model.data.m))
    level = c[found[0] >= 0].sum() / max(int(np.sum(found >= 0)), 1)
    logits = logits_of(G.weights, community.features(people, found), level)
    return found, np.where(found >= 0, logits + math.log(DAMPING), -np.inf)


def newcomer_scores(model: Any, likes: Sparse, friends: Sparse) -> tuple[Array, Voters | None]:
    """Every item's score (n,) for a newcomer and, if the model has a vote, what made them."""
    p, Q = fold_in(model, likes, friends), model.params["Q"]
    if not has_vote(model):
        return Q @ p, None
    voters = Voters(p[None], *meet(model, likes, friends))
    R, G = model.data.likes, model.generator
    return voted_scores(voters.p, Q, voters.logits, voters.friends, R, G)[0], voters


def checked_newcomer(model: Recommender, likes: Any, knows: Any) -> tuple[Sparse, Sparse]:
    """A newcomer's items (1, n) and friends (1, m), from their ids."""
    require_model(model)
    if type(model).scores not in (FactorModel.scores, RSGAN.scores):
        raise InputError(
            f"a newcomer needs scores that are built on p_u . q_i, and {type(model).__name__} has "
            f"others: train with {arg('model', 'rsgan')}"
        )
    if is_one(likes) or is_one(knows):
        raise InputError("likes and knows are lists, even of one: likes=['x']")
    data = model.data
    items, users = numbers_of(likes, data.find_item), numbers_of(knows, data.find_user)
    return one_row(items, data.n), one_row(users, data.m)


def recommend_newcomer(
    model: Recommender, likes: Any = (), knows: Any = (), k: int = 10, among: Any = None
) -> list[tuple[str, float]]:
    """Up to k (item id, score) for someone who `likes` some items and `knows` some users."""
    liked, friends = checked_newcomer(model, likes, knows)
    return best_of(model.data, newcomer_scores(model, liked, friends)[0], k, liked.indices, among)


def one_row(columns: Array, width: int) -> Sparse:
    return binary_matrix([0] * len(columns), columns, (1, width))
