"""Taking RSGAN's numbers apart: a score into its friends' shares, and a weight into its causes."""

from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.interface.recommender import Recommender
from rsgan_np.layers.vote import friend_weights
from rsgan_np.model.candidates import Community
from rsgan_np.model.generator import Generator
from rsgan_np.model.rsgan import RSGAN


class Voters(NamedTuple):
    """All that RSGAN's scores take from B users."""

    p: Array  # (B, d)
    friends: Array  # (B, K), with -1 in the unused places
    logits: Array  # (B, K)


def has_vote(model: Recommender) -> bool:
    """Whether the model's score is RSGAN's own, with the vote in it."""
    return isinstance(model, RSGAN) and type(model).scores is RSGAN.scores and model.votes


def backers(data: Dataset, friends: Array, items: Array) -> tuple[list[str], Array, Array]:
    """Which of each user's `friends` (B, K) like each of that user's `items` (B, L).

    Returns their ids, item after item and in the order of `friends`; the flat place of each in
    `friends`; and where the ids of each item start (B L + 1,).
    """
    ballots = backend.ballots(np.ascontiguousarray(friends), items, data.likes).tocsc()
    ids = map(data.user_ids.__getitem__, friends.ravel()[ballots.indices].tolist())
    return list(ids), ballots.indices, ballots.indptr


def holders(data: Dataset, friends: Array, items: Array) -> list[list[str]]:
    """For each of the items (B, L) that is not -1, the ids of its user's `friends` who like it."""
    ids, _, starts = backers(data, friends, items)
    return [ids[start:end] for start, end in spans(starts, items)]


def shares(model: RSGAN, voters: Voters, items: Array) -> list[tuple[float, dict[str, float]]]:
    """For each of the items (B, L) that is not -1, the two parts of its score.

    They are alpha p_u . q_i, and each friend's e^(gamma fame_i) w_uv, the largest first.
    """
    G, order = model.generator, np.argsort(-voters.logits, axis=1, kind="stable")
    friends, logits = (np.take_along_axis(x, order, axis=1) for x in voters[1:])
    ids, places, starts = backers(model.data, friends, items)
    boost = np.exp(G.weights["gamma"] * G.fame[items.ravel()])
    votes = (friend_weights(logits).ravel()[places] * boost.repeat(np.diff(starts))).tolist()
    factors = backend.score_items(G.weights["alpha"] * voters.p, model.params["Q"], items)
    by_item = (dict(zip(ids[a:b], votes[a:b], strict=True)) for a, b in spans(starts, items))
    return list(zip(factors[items >= 0].tolist(), by_item, strict=True))


def spans(starts: Array, items: Array) -> list[tuple[int, int]]:
    return list(compress(pairwise(starts.tolist()), (items >= 0).ravel().tolist()))


_communities: WeakKeyDictionary[Generator, tuple[Sparse, Community]] = WeakKeyDictionary()


def community_of(model: RSGAN) -> Community:
    """The one that the generator met last. It is not saved, so the first call makes it again."""
    G = model.generator
    if G not in _communities or _communities[G][0] is not G.R:
        _communities[G] = G.R, model.make_community(replace(model.data, likes=G.R), G.S)
    community = _communities[G][1]
    if len(community.FEATURES) != len(G.weights["theta"]):
        raise InputError(f"this model was trained with other features than {[*community.FEATURES]}")
    return community


def causes(model: RSGAN, users: Array, friends: Array) -> list[tuple[float, dict[str, float]]]:
    """For each of some candidates, `friends` (B, k), that is not -1: w_uv, and why it is so large.

    The causes are what each feature and the CDAE add to log w_uv, less what they add for the
    user's mean candidate, the largest first. What is the same for all candidates is left out.
    """
    G, community = model.generator, community_of(model)
    found, names = G.candidates(users), np.array([*community.FEATURES, "CDAE"], object)
    f = G.weights["theta"][:, None, None] * community.features(community.people(users), found)
    c = G.weights["sharpness"] * G.cdae_logits(users)[0]
    parts, w = np.concatenate([f, c[None]], dtype=float), friend_weights(G.friend_logits(users)[0])
    used, (b, rank) = found >= 0, np.nonzero(friends >= 0)
    means = np.sum(parts * used, axis=2) / np.maximum(used.sum(axis=1), 1)
    place = np.argmax(found[b] == friends[b, rank, None], axis=1)
    lifts = (parts[:, b, place] - means[:, b]).T
    order = np.argsort(-lifts, kind="stable")
    ordered = zip(names[order].tolist(), np.take_along_axis(lifts, order, 1).tolist(), strict=True)
    why = ({x: lift for x, lift in zip(*row, strict=True) if abs(lift) > 1e-9} for row in ordered)
    return list(zip(w[b, place].tolist(), why, strict=True))
