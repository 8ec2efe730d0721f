"""Serving a user who has no training pair: their scores are the mean of their friends' scores.

A friend is anyone who has a training pair and is linked to them, in either direction.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, Sparse, batches, binary, keep_entries, row_sizes


def linked(links: Sparse, users: Array) -> Sparse:
    """(B, m): whom each of the users follows, or is followed by."""
    return binary(links[users] + links[:, users].T)


def shares(R: Sparse, friends: Sparse) -> Sparse:
    """Equal weights that sum to 1 on those in each row of `friends` (B, m) who like something."""
    weights = keep_entries(friends, row_sizes(R)[friends.indices] > 0)
    counts = row_sizes(weights)
    weights.data = 1 / np.repeat(counts, counts).astype(np.float32)
    return weights


def from_friends(P: Array, R: Sparse, friends: Sparse) -> Array:
    """For each row of `friends` (B, m), their mean vector; everyone's, if none has a history."""
    weights, trained = shares(R, friends), (row_sizes(R) > 0).astype(np.float32)
    vectors = weights @ P
    vectors[row_sizes(weights) == 0] = np.einsum("u,ud->d", trained, P) / max(trained.sum(), 1)
    return vectors


def serve_idle_users(P: Array, R: Sparse, links: Sparse) -> None:
    """The rule for scores p_u . q_i, where the mean vector gives the mean scores. Changes P."""
    idle = np.flatnonzero(row_sizes(R) == 0)
    if len(idle):
        P[idle] = from_friends(P, R, linked(links, idle))


def through_friends(scores: Callable[[Any, Array], Array]) -> Callable[[Any, Array], Array]:
    """The rule for any other model, as a decorator of its method `scores`.

    A user with no friend gets each item's share of the users who like it.
    """

    @wraps(scores)
    def served(model: Any, users: Array) -> Array:
        result, idle = scores(model, users), np.flatnonzero(np.isin(users, model.idle))
        if len(idle):
            R = model.data.likes
            weights = shares(R, linked(model.data.links, np.asarray(users)[idle]))
            result[idle] = 0
            for friends in batches(np.unique(weights.indices), 128):
                result[idle] += weights[:, friends] @ scores(model, friends)
            if len(alone := idle[row_sizes(weights) == 0]):
                result[alone] = R.sum(axis=0) / R.shape[0]
        return result

    return served
