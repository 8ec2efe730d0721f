"""Marking lesson 12: the capstone. Each stage trains on `toy`, and has a target to reach.

The marker supplies a stage's seeded friends, so it can be marked before earlier stages are right.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import entr

from rsgan_np.arrays import Array
from rsgan_np.data.toy import toy, toy_tastes
from rsgan_np.exercises.lesson05 import forward
from rsgan_np.exercises.marking import Goal, Wrong, describe
from rsgan_np.exercises.world import fresh_ndcg, training_likes

MATES = toy_tastes()[:, None] == toy_tastes()
M, N = toy().likes.shape
SELVES = np.eye(M, dtype=bool)


def checked(name: str, answer: Any, shape: tuple[int, ...]) -> Array:
    """The answer as a finite array of that shape."""
    array = answer.toarray() if issparse(answer) else answer
    if not isinstance(array, np.ndarray) or array.shape != shape:
        found = f"has shape {array.shape}" if hasattr(array, "shape") else f"is {describe(array)}"
        hint = "A function that you call returns several things. Take only the one that you need."
        detail = f"{name} {found}, but should be an array of shape {shape}"
        raise Wrong(detail, hint if isinstance(array, tuple) else "")
    if not np.isfinite(array).all():
        hint = "Find the first step that makes one. A -inf belongs in logits, and not in a result."
        raise Wrong(f"{name} holds an inf or a nan", hint)
    return array


def checked_pair(answer: Any, **shapes: tuple[int, ...]) -> list[Array]:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise Wrong(f"it should return {', '.join(shapes)}, but returned {describe(answer)}", "")
    return [checked(name, x, shapes[name]) for name, x in zip(shapes, answer, strict=True)]


def seeds_with(mates: int, rng: np.random.Generator) -> Array:
    """S (m, m): 30 seeds for each user, of whom this many are taste-mates."""
    S = np.zeros((M, M), np.float32)
    for pool, count in [(MATES & ~SELVES, mates), (~MATES, 30 - mates)]:
        np.put_along_axis(S, np.argsort(-rng.random((M, M)) * pool)[:, :count], 1, axis=1)
    return S


def measure_bpr(train_bpr: Callable, seed: int) -> float:
    scores = train_bpr(training_likes(), np.random.default_rng(seed))
    return fresh_ndcg(checked("the result", scores, (M, N)))


def measure_seeds(seeded_friends: Callable, seed: int) -> float:
    S = checked("S", seeded_friends(training_likes(), toy().links), (M, M))
    if S[SELVES].any() or not np.isin(S, (0, 1)).all() or (S.sum(axis=1) != 30).any():
        hint = "Row u has its ones in the columns that row u of `nearest_users` lists."
        raise Wrong("each row of S should have 30 ones, none of them on the diagonal", hint)
    return float(MATES[S > 0].mean())


def measure_quads(train_quads: Callable, seed: int) -> float:
    rng = np.random.default_rng(seed)
    scores = train_quads(training_likes(), seeds_with(30, rng), rng)
    return fresh_ndcg(checked("the result", scores, (M, N)))


def measure_cdae(pretrain: Callable, seed: int) -> float:
    rng = np.random.default_rng(seed)
    S = seeds_with(15, rng)
    params = pretrain(S.copy(), rng)
    try:
        c = checked("the CDAE's output", forward(params, S, np.arange(M))[0], (M, M))
    except (KeyError, IndexError, TypeError, ValueError):
        wanted = "it should return the dict of five arrays that 5.1 takes"
        raise Wrong(f"{wanted}, but returned {describe(params)}", "") from None
    non_seeds = np.argsort(np.where((S > 0) | SELVES, np.inf, -c))[:, :10]
    return float(np.take_along_axis(MATES, non_seeds, axis=1).mean())


def measure_game(play: Callable, seed: int) -> float:
    rng = np.random.default_rng(seed)
    scores, pi = checked_pair(
        play(training_likes(), seeds_with(12, rng), rng), scores=(M, N), pi=(M, M)
    )
    if pi.min() < 0 or pi[SELVES].any() or not np.allclose(pi.sum(axis=1), 1, atol=1e-3):
        hint = "Set each user's own logit to -inf, and take the softmax of each row."
        raise Wrong("each row of pi should sum to 1, with a 0 on the diagonal", hint)
    if (circle := np.exp(entr(pi).sum(axis=1).mean())) < 20:
        hint = "That is mode collapse. Is the floor's gradient added to dc?"
        raise Wrong(f"the mean circle has {circle:.1f} friends, and should have 20 or more", hint)
    if (ndcg := fresh_ndcg(scores)) < 0.25:
        hint = "Draw the friends from pi, as in stage 3. Hubs harm the scores too: centre them."
        raise Wrong(f"NDCG@10 is {ndcg:.3f}, and should be 0.25 or more", hint)
    return float(pi[MATES].sum() / M)


def measure_vote(rsgan: Callable, seed: int) -> float:
    answer = rsgan(training_likes(), toy().links, np.random.default_rng(seed))
    scores, theta = checked_pair(answer, scores=(M, N), theta=(5,))
    if not theta[1:].any():
        hint = "Mask only the `early` likes, not the held-back ones. Keep what `adam_step` returns."
        raise Wrong("theta is still at its starting values", hint)
    return fresh_ndcg(scores)


EXERCISES = [
    Goal(
        "train_bpr",
        "NDCG@10",
        measure_bpr,
        0.22,
        "Under 0.1, next to nothing was learned. Start small but not at zero, subtract the "
        "gradients, and do not divide them by the size of the batch.",
    ),
    Goal(
        "seeded_friends",
        "the share of taste-mates among the seeds",
        measure_seeds,
        0.88,
        "Each row of both steps must sum to 1. Three steps are T @ T @ T, and not T ** 3.",
    ),
    Goal(
        "train_quads",
        "NDCG@10",
        measure_quads,
        0.35,
        "Near stage 1's figure, z is not helping. Draw it afresh in each epoch, from a friend of "
        "that pair's own user, and shuffle it together with u and i.",
    ),
    Goal(
        "pretrain",
        "the share of taste-mates among each user's 10 likeliest strangers",
        measure_cdae,
        0.85,
        "Chance is 0.07. Start b_out at the logit of S.mean(). The labels are the whole rows of "
        "S, and each array keeps its own mu, nu and t from step to step.",
    ),
    Goal(
        "play",
        "the probability on taste-mates",
        measure_game,
        0.7,
        "A frozen generator has about 0.4. If you have that, G is not learning. Otherwise check "
        "that the scores are centred, and that each step is against its gradient.",
    ),
    Goal(
        "rsgan",
        "NDCG@10",
        measure_vote,
        0.43,
        "The factors alone have about 0.39. Fit the weights on evidence that has not seen the "
        "held-back likes, mask only the other likes, and make the last scores from all of R.",
    ),
]
