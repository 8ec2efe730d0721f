"""The generator's vote in the score, and how likes that were held back train its weights.

    x_ui = alpha p_u . q_i + e^(gamma fame_i) sum_v w_uv R_vi

P and Q overfit their training pairs, and the features count those very pairs. So the weights
must learn from likes that neither has seen.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse, batches, keep_entries, pairs_of, row_sizes
from rsgan_np.layers.optimisers import newton
from rsgan_np.layers.vote import (
    friend_weights,
    list_backward,
    list_forward,
    vote_backward,
    vote_forward,
)
from rsgan_np.model.candidates import Community
from rsgan_np.model.generator import BLOCK, Generator

MOST_USERS, LIKES_EACH = 8000, 1.75  # held back on average, at most; a dozen weights need no more
FEWEST_LIKES = 100  # to hold back; with fewer, the weights stay as they start
SHORTLIST = 200  # over all items, the loss would mostly fit the order of the hopeless ones
ROUNDS, STEPS = 3, 5
PULL = 1.0  # towards the starting weights, which decides where the likes are few


def hold_back(R: Sparse, share: float, rng: np.random.Generator) -> tuple[Sparse, Sparse]:
    """R in two parts: the likes to train on, and those held back."""
    chosen = np.zeros(R.shape[0], bool)
    chosen[rng.permutation(np.flatnonzero(row_sizes(R)))[:MOST_USERS]] = True
    share = min(share, LIKES_EACH * np.count_nonzero(row_sizes(R)) / max(R.nnz, 1))
    held = chosen[pairs_of(R)[0]] & (rng.random(R.nnz) < share)
    held &= held.sum() >= FEWEST_LIKES
    return keep_entries(R, ~held), keep_entries(R, held)


def voted_scores(
    p: Array, Q: Array, logits: Array, friends: Array, R: Sparse, G: Generator
) -> Array:
    """x_ui (B, n) for users with the vectors p (B, d), and these logits and candidates (B, K)."""
    scores = (G.weights["alpha"] * p) @ Q.T
    boost = np.exp(G.weights["gamma"] * G.fame)  # with gamma under 0, a rare item's vote says more
    backend.add_votes(scores, friend_weights(logits), friends, R, boost)
    return scores


class Shortlists(NamedTuple):
    """All that the loss needs about B users, their K candidates and their L best items."""

    f: Array  # (F, B, K): the pairs' features
    c: Array  # (B, K): the CDAE's logits
    x: Array  # (B, L): p_u . q_i
    fame: Array  # (B, L)
    ballots: Sparse  # (B K, B L)
    y: Array  # (B, L): above zero for a held-back like
    unused: Array  # (B, L): -inf where a list ran out, otherwise 0


def logits_of(weights: Params, f: Array, c: Array) -> Array:
    return np.einsum("f,fbk->bk", weights["theta"], f) + weights["sharpness"] * c


def vote_loss(weights: Params, lists: Shortlists) -> tuple[float, Params]:
    """The cross-entropy of the held-back likes among the shortlists, and each user's gradients."""
    logits = logits_of(weights, lists.f, lists.c)
    votes, vote = vote_forward(logits, weights["gamma"], lists.fame, lists.ballots)
    loss, cache = list_forward(weights["alpha"] * lists.x + votes + lists.unused, lists.y)

    dx = list_backward(cache)
    dlogits, dgamma = vote_backward(dx, vote)
    return loss, {
        "theta": np.vecdot(dlogits, lists.f).T,
        "sharpness": np.vecdot(dlogits, lists.c),
        "alpha": np.vecdot(dx, lists.x),
        "gamma": dgamma,
    }


def fit_vote(G: Generator, community: Community, P: Array, Q: Array, held: Sparse) -> None:
    """Train G.weights to rank the `held` likes first."""
    R, weights = community.R, G.weights
    start = {name: value.copy() for name, value in weights.items()}

    def describe(users: Array) -> tuple[Array, Array, Array, Array]:
        friends = G.candidates(users)
        c = G.cdae_logits(users)[0] * (G.settings.sharpness > 0)  # if it is off, it stays off
        return users, friends, community.features(community.people(users), friends), c

    def shortlists(users: Array, friends: Array, f: Array, c: Array) -> Shortlists:
        scores = voted_scores(P[users], Q, logits_of(weights, f, c), friends, R, G)
        items = backend.top_k(scores, R, users, min(SHORTLIST, len(Q)))
        y = held[users[:, None], items].toarray() * (items >= 0)
        y /= np.sqrt(row_sizes(held[users]))[:, None]  # so that busy users do not decide alone
        hit = y.any(axis=1)  # the other users have no gradient
        items, x = items[hit], backend.score_items(P[users], Q, items)[hit]
        ballots = backend.ballots(friends[hit], items, R)
        unused = np.where(items >= 0, 0, np.float32(-np.inf))
        return Shortlists(f.compress(hit, 1), c[hit], x, G.fame[items], ballots, y[hit], unused)

    blocks = batches(np.flatnonzero(row_sizes(held)).astype(np.int32), BLOCK)
    described = backend.side_by_side([partial(describe, users) for users in blocks], R.nnz)
    for _ in range(ROUNDS):  # new weights make new shortlists
        lists = backend.side_by_side([partial(shortlists, *part) for part in described], R.nnz)
        losses = [partial(vote_loss, weights, part) for part in lists]
        newton(weights, partial(backend.side_by_side, losses, R.nnz), start, PULL, STEPS)
