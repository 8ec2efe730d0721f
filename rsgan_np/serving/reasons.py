"""Taking RSGAN's numbers apart: a score into its voters' shares, and a weight into its causes."""

from dataclasses import replace
from itertools import compress, islice, pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, entries_at
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.interface.recommender import Recommender
from rsgan_np.layers.network import network_forward
from rsgan_np.layers.vote import saturate_forward
from rsgan_np.model.generator import Generator
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.model.voters import Voters

NAMED = 3  # likes, and friends, that a reason names
NO_VOTES = "people with a taste like yours like it"


class Shares(NamedTuple):
    """The parts of one score, which add up to it. Each dict has the largest share first."""

    factor_score: float
    votes: dict[str, float]  # by the friend's id
    item_votes: dict[str, float]  # by the id of the user's own like


def has_vote(model: Recommender) -> bool:
    """Whether the model's score is RSGAN's own, with the vote in it."""
    return isinstance(model, RSGAN) and model.score_form == "vote" and model.votes


def by_item(values: list[Any], places: Array, items: Array) -> list[list[Any]]:
    """Cut `values`, whose sorted `places` are in items.ravel(), into a list for each real item."""
    starts = np.searchsorted(places, np.arange(items.size + 1)).tolist()
    return [values[a:b] for a, b in compress(pairwise(starts), (items >= 0).ravel().tolist())]


def holders(data: Dataset, friends: Array, items: Array) -> list[list[str]]:
    """For each of the items (B, L) that is not -1, the ids of its user's `friends` who like it."""
    friend, _, places = backend.ballots(entries_at(friends, data.m), data.likes, items)
    order = np.argsort(places, kind="stable")
    ids = [*map(data.user_ids.__getitem__, friends.ravel()[friend[order]].tolist())]
    return by_item(ids, places[order], items)


def shares(model: RSGAN, p: Array, voters: Sparse, items: Array) -> list[Shares]:
    """The parts of the score of each of the items (B, L) that is not -1.

    A voter's share of what the vote adds is in proportion to their part of V.
    """
    data, tally = model.data, model.tally
    voter, choice, places = backend.ballots(voters, tally.choices, items)
    parts = voters.data[voter] * tally.choices.data[choice].astype(float)
    V = np.bincount(places, parts, items.size)
    parts *= saturate_forward(V, tally.k)[0][places] / V[places]
    order = np.lexsort((-parts, places))
    who, parts, places = voters.indices[voter[order]], parts[order], places[order]

    def as_dicts(chosen: Array, ids: list[str], first: int) -> list[dict[str, float]]:
        names = map(ids.__getitem__, (who[chosen] - first).tolist())
        pairs = [*zip(names, parts[chosen].tolist(), strict=True)]
        return [*map(dict, by_item(pairs, places[chosen], items))]

    factors = backend.score_items(tally.weights["alpha"] * p, model.params["Q"], items)
    votes = as_dicts(who < data.m, data.user_ids, 0)
    item_votes = as_dicts(who >= data.m, data.item_ids, data.m)
    return [*map(Shares, factors[items >= 0].tolist(), votes, item_votes)]


def in_words(data: Dataset, parts: Shares) -> str:
    """Why an item is recommended: the likes and the friends that voted, the weightier first."""

    def first(names: list[str], count: int) -> str:
        return ", ".join(names) + (f" and {count - NAMED} more" if count > NAMED else "")

    likes = [data.item_names[data.item_index[x]] for x in islice(parts.item_votes, NAMED)]
    friends = [*islice(parts.votes, NAMED)]
    reasons = [f"because you liked {first(likes, len(parts.item_votes))}"] * bool(likes)
    reasons += [f"liked by {first(friends, len(parts.votes))}"] * bool(friends)
    if sum(parts.votes.values()) > sum(parts.item_votes.values()):
        reasons.reverse()
    return "; ".join(reasons) or NO_VOTES


_voters: WeakKeyDictionary[Generator, Voters] = WeakKeyDictionary()


def voters_of(model: RSGAN) -> Voters:
    """What the generator's friends were weighed with. It is not saved, so it is made again."""
    G, s = model.generator, model.settings
    if G not in _voters:
        community = model.make_community(replace(model.data, likes=G.R), G.S)
        vectors = (model.params["P"], model.params["Q"]) if model.votes else None
        _voters[G] = Voters(community, s.candidates, vectors, model.votes and s.verdict)
    if len(_voters[G].start) != len(G.network["theta"]):
        raise InputError(f"this model was trained with other features than {[*_voters[G].start]}")
    return _voters[G]


def causes(model: RSGAN, users: Array, friends: Array) -> list[dict[str, float]]:
    """For each of some candidates, `friends` (B, k), that is not -1: why their weight is so large.

    A feature's lift is how far the logit would fall if it had the value of the user's mean
    candidate. The largest comes first, and what is the same for all candidates is left out.
    """
    G, voters = model.generator, voters_of(model)
    found, f = voters.of(users)
    c = G.weights["sharpness"] * G.cdae_logits(users, found)[0]
    values, used = np.concatenate([f, c[None]], dtype=float), found >= 0
    b, rank = np.nonzero(friends >= 0)
    own = values[:, b, np.argmax(found[b] == friends[b, rank, None], axis=1)]
    mean = (np.sum(values * used, axis=2) / np.maximum(used.sum(axis=1), 1))[:, b]

    def logits(x: Array) -> Array:
        return network_forward(G.network, x[:-1])[0] + x[-1]

    swapped = np.where(np.eye(len(own), dtype=bool)[:, :, None], mean[:, None], own[:, None])
    lifts, names = (logits(own) - logits(swapped)).T, np.array([*voters.start, "CDAE"], object)
    order = np.argsort(-lifts, kind="stable")
    ordered = zip(names[order].tolist(), np.take_along_axis(lifts, order, 1).tolist(), strict=True)
    return [{x: lift for x, lift in zip(*row, strict=True) if abs(lift) > 1e-6} for row in ordered]
