"""RSGAN for links: the same generator, whose candidates are the people a user does not follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse, batches, binary, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress
from rsgan_np.interface.settings import NOT_NEGATIVE, SHARE, WIDEST, setting
from rsgan_np.layers.optimisers import newton
from rsgan_np.layers.vote import list_backward, list_forward
from rsgan_np.model.generator import BLOCK, Generator
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.model.settings import GeneratorSettings
from rsgan_np.model.vote import MOST_USERS, hold_back, logits_of
from rsgan_np.tasks.links.base import LinkData, LinkModel, friendships, links_of
from rsgan_np.tasks.links.candidates import Strangers

PULL, STEPS = 1.0, 12  # towards the starting weights, which decides where links are few; of Newton


@dataclass(frozen=True)
class LinkSettings(GeneratorSettings):
    candidates: int = setting(256, "people whose features are weighed, per user", most=WIDEST)
    epochs: int = setting(0, "epochs of the game, which rewards friends' items", NOT_NEGATIVE)
    generator_start: int = setting(5, "the first epoch in which the generator learns")
    held_back: float = setting(0.15, "share of the friendships that trains the weights", SHARE)


class FriendFinder(RSGAN):
    """RSGAN, with the links among its seeds, and strangers for candidates."""

    def find_seeds(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        return binary(data.links + super().find_seeds(data, rng))

    def make_community(self, data: Dataset, S: Sparse) -> Strangers:
        return Strangers(data.likes, data.links, S)


def link_loss(weights: Params, f: Array, c: Array, y: Array, unused: Array) -> tuple[float, Params]:
    """The cross-entropy of the held-back links y (B, K) under p(v|u), and each user's gradients."""
    loss, cache = list_forward(logits_of(weights, f, c) + unused, y)
    dlogits = list_backward(cache)
    return loss, {"theta": np.vecdot(dlogits, f).T, "sharpness": np.vecdot(dlogits, c)}


def fit_links(G: Generator, community: Any, held: Sparse, rng: np.random.Generator) -> None:
    """Train G's weights on links that neither its CDAE nor the features have seen."""
    weights = {name: G.weights[name] for name in ("theta", "sharpness")}
    chosen, losses = rng.permutation(np.flatnonzero(row_sizes(held)))[:MOST_USERS], []
    for users in batches(chosen.astype(np.int32), BLOCK):
        friends = G.candidates(users)
        f = community.features(community.people(users), friends)
        c = G.cdae_logits(users)[0] * (G.settings.sharpness > 0)  # if it is off, it stays off
        y = backend.overlaps(held[users], friends, community.selves)
        y /= row_sizes(held[users])[:, None] ** 0.75  # so that busy users do not decide alone
        # A follower is never held back, which says nothing about real ones: leave them out.
        strangers = backend.overlaps(community.followers[users], friends, community.selves) == 0
        unused = np.where(strangers & (friends >= 0), 0, np.float32(-np.inf))
        hit = y.any(axis=1)
        losses.append(partial(link_loss, weights, f[:, hit], c[hit], y[hit], unused[hit]))
    start = {name: value.copy() for name, value in weights.items()}
    newton(weights, lambda: [loss() for loss in losses], start, PULL, STEPS)


class LinkRSGAN(LinkModel):
    """A link's score is the generator's logit. `params` keeps the candidates and their logits."""

    Settings = LinkSettings
    Finder: type[RSGAN] = FriendFinder
    weights: dict[str, float]  # of each feature, as training left them

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        assert isinstance(data, LinkData)
        s, links = self.settings, data.likes
        held = links_of(hold_back(friendships(links), s.held_back, rng)[1], links)
        early, whole = (replace(data.ratings, links=x) for x in (binary(links > held), links))
        idle = {} if s.epochs else {"epochs": 1, "frozen": True}
        finder = self.Finder(**vars(s) | {"vote": False} | idle)
        for progress in finder.train(early):
            if progress.stage != "train":
                yield progress
            elif s.epochs:
                yield replace(progress, stage="game")
        G = finder.generator
        if held.nnz:
            fit_links(G, finder.make_community(early, G.S), held, rng)
        G.S = binary(G.S + links)  # from here on, the held-back links count like the others
        G.meet(community := finder.make_community(whole, G.S))
        users = np.arange(data.m, dtype=np.int32)
        friends = G.candidates(users)
        logits = np.vstack([G.friend_logits(block)[0] for block in batches(users, BLOCK)])
        self.params = {"friends": friends, "logits": np.where(friends >= 0, logits, 0)}
        self.weights = dict(zip(community.FEATURES, G.weights["theta"].tolist(), strict=True))
        yield Progress("train", 1, 1)

    def scores(self, users: Array) -> Array:
        """Those who are no candidates come after all who are, the most followed first."""
        friends, logits = self.params["friends"][users], self.params["logits"][users]
        scores = logits.min(axis=1, keepdims=True) - 1 / np.log(2 + self.data.likes.sum(axis=0))
        b, k = np.nonzero(friends >= 0)
        scores[b, friends[b, k]] = logits[b, k]
        return scores
