"""What the page needs to know of a model after each epoch, as arrays of small whole numbers."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.cluster.vq import kmeans2

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, entries_in, pairs_of, row_of, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import split
from rsgan_np.data.toy import TASTES, toy_tastes
from rsgan_np.errors import InputError
from rsgan_np.evaluation.metrics import evaluate
from rsgan_np.layers.entropy import entropy_forward
from rsgan_np.layers.gumbel import gumbel_noise
from rsgan_np.model.discriminator import quad_weights
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.output.formats import visible
from rsgan_np.serving.reasons import shares
from rsgan_np.watching.runs import RUNS

MOST = {"users": 2_000, "items": 20_000, "likes": 150_000, "links": 100_000}
SNAPSHOTS = 20_000  # users times recorded epochs, in each run: this bounds the file's size
DRAWS, LISTED = 2, 5  # for each user and epoch
NOBODY = -32_768  # the logit of an unused place, and the logarithm of no vote
DEPTH = 12  # a logit is raised to within this of the user's best: the rest is only noise
# What each real number is multiplied by before it is rounded.
SCALES = {"logits": 32, "noise": 32, "scores": 50, "factors": 100, "log_votes": 400, "forces": 200}
SCALES["item_votes"] = SCALES["factors"]


def whole(values: Array, name: str) -> Array:
    return np.clip(np.rint(values * SCALES[name]), NOBODY, -NOBODY - 1).astype(np.int16)


def record(data: Dataset, is_toy: bool, seed: int, tell: Callable[[str], Any]) -> dict[str, Any]:
    """Train each of RUNS on the same four fifths of the likes. Returns the page's data."""
    sizes = {"users": data.m, "items": data.n, "likes": data.likes.nnz, "links": data.links.nnz}
    for what, size in sizes.items():
        if size > MOST[what]:
            raise InputError(f"{size:,} {what} are too many to draw: the limit is {MOST[what]:,}")
    parts = split(data, seed=seed)
    train, tastes = parts.training_data(data, refit=True), toy_tastes() if is_toy else None
    # A user's noise is a window on this, the same in every epoch: a draw changes only when p does.
    places = max(run.model(**run.changes).requested.candidates for run in RUNS)
    noise = gumbel_noise(np.random.default_rng(seed), np.empty((DRAWS, data.m + places)))
    noise = whole(noise, "noise")

    runs = []
    for run in RUNS:
        tell(run.name)
        model, epochs, frames, summaries = run.model(**run.changes, seed=seed), [], [], []
        for progress in model.train(train):
            step = math.ceil(data.m * progress.epochs / SNAPSHOTS)
            is_due = progress.epoch % step == 0 or progress.epoch in (1, progress.epochs)
            if progress.stage == "train" and is_due:
                epochs.append(progress.epoch)
                frames.append(frame(model, noise, seed))
                summaries.append(summary(model, parts.test, tastes))
        arrays = {name: np.stack([each[name] for each in frames]) for name in frames[0]}
        changes = ", ".join(f"{name}={value}" for name, value in run.changes.items())
        said = {"name": run.name, "story": run.story, "changes": changes, "tau": model.settings.tau}
        runs.append(said | {"summaries": summaries, "arrays": arrays})

    return {
        "name": visible(data.name),
        "users": [*map(visible, data.user_ids)],
        "items": [*map(visible, data.item_names)],
        "likes": rows(train.likes),
        "hidden": rows(parts.test),
        "links": rows(data.links),
        "groups": (groups(model.params["P"], seed) if tastes is None else tastes).tolist(),
        "tastes": TASTES if is_toy else None,
        "epochs": epochs,
        "scales": SCALES,
        "nobody": NOBODY,
        "noise": noise.tolist(),
        "runs": runs,
    }


def summary(model: RSGAN, hidden: Sparse, tastes: Array | None) -> dict[str, Any]:
    """The curves' values. `shares` splits the mean p(v|u) into the KINDS of page.js."""
    G = model.generator
    users = np.flatnonzero(G.candidates(np.arange(model.data.m)).max(axis=1) >= 0).astype(np.int32)
    if not len(users):
        raise InputError("no link and no shared like joins any two users: there is nothing to draw")
    friends, (entropy, (p, _)) = G.candidates(users), entropy_forward(G.friend_logits(users)[0])
    kinds = (model.data.links[users[:, None], friends].toarray() == 0).astype(int)
    if tastes is not None:
        kinds = 2 * kinds + (tastes[users, None] != tastes[friends])
    return {
        "shares": (np.bincount(kinds.ravel(), p.ravel(), 4) / len(users)).round(4).tolist(),
        "width": round(math.exp(entropy.mean()), 2),
        "ndcg": evaluate(model, hidden, model.data.likes, k=10).get("ndcg@10"),
    }


def frame(model: RSGAN, noise: Array, seed: int) -> dict[str, Array]:
    """The model as it stands. Users are the first axis of each array but "seen"."""
    G, users = model.generator, np.arange(model.data.m, dtype=np.int32)
    friends, logits = G.candidates(users), G.friend_logits(users)[0]
    logits = np.maximum(logits, logits.max(axis=1, keepdims=True) - DEPTH)
    logits = whole(np.where(friends >= 0, logits, -np.inf), "logits")
    windows = noise[:, users[:, None] + np.arange(friends.shape[1])].astype(int)
    places = np.argmax(logits + windows, axis=2)  # Gumbel-max, on the numbers that the page has
    draws = [quads(model, friends[users, place], [seed, k]) for k, place in enumerate(places)]
    items, scores = (np.stack(part, axis=1) for part in zip(*draws, strict=True))

    top = model.top_items(users, LISTED, model.data.known)
    factors, votes, own_votes = parts = np.zeros((3, *top.shape))
    listed = shares(model, model.params["P"], model.voters_for(users), top)
    for place, x in zip(np.argwhere(top >= 0), listed, strict=True):
        parts[:, *place] = x.factor_score, sum(x.votes.values()), sum(x.item_votes.values())
    log_votes = np.where(votes > 1e-3, np.log(np.maximum(votes, 1e-3)), -np.inf)
    return {
        "friends": friends,
        "logits": logits,
        "quads": items,
        "scores": whole(scores, "scores"),
        "forces": whole(quad_weights(G.R, model.settings)[:2].T, "forces"),
        "top": top,
        "factors": whole(factors, "factors"),
        "item_votes": whole(own_votes, "item_votes"),
        "log_votes": whole(log_votes, "log_votes"),
        "seen": entries_in(model.data.likes, G.R),  # a held-back like is in no quad yet
    }


def quads(model: RSGAN, friends: Array, seed: list[int]) -> tuple[Array, Array]:
    """One quad for each user and their friend, drawn as training draws it.

    Returns the items i, z and j (m, 3), with -1 for any that does not exist, and their scores.
    """
    G, P, Q, rng = (
        model.generator,
        model.params["P"],
        model.params["Q"],
        np.random.default_rng(seed),
    )
    R, sizes = G.R, row_sizes(G.R)
    pair = R.indptr[:-1] + (rng.random(len(sizes)) * sizes).astype(int)
    z = G.draw_items(friends[pairs_of(R)[0]], rng)
    drawn = backend.sample_triplets(R, model.settings.negatives, int(rng.integers(2**63)))[1]
    j = backend.hardest(P[pairs_of(R)[0]], Q, drawn)
    items = np.stack([R.indices, z, j], axis=1).take(pair, axis=0, mode="clip")
    items[sizes == 0] = -1
    return items, backend.score_items(P, Q, items)


def rows(matrix: Sparse) -> list[list[int]]:
    return [row_of(matrix, row).tolist() for row in range(matrix.shape[0])]


def groups(P: Array, seed: int) -> Array:
    """Where to draw users whose tastes are unknown: near those with a vector like theirs."""
    directions = P / (np.linalg.norm(P, axis=1, keepdims=True) + 1e-9)
    start = np.random.default_rng(seed).permutation(directions)[: np.clip(len(P) // 20, 1, 10)]
    with warnings.catch_warnings(action="ignore"):  # of a group that ends up empty
        return np.unique(kmeans2(directions, start, minit="matrix")[1], return_inverse=True)[1]
