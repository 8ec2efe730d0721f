"""The rows of the ablation that no setting gives: RSGAN with only the links, and with none."""

from dataclasses import replace
from typing import Any

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, binary_matrix
from rsgan_np.data.dataset import Dataset
from rsgan_np.model.candidates import Community, People
from rsgan_np.model.rsgan import RSGAN


class OnlyLinks(Community):
    """A user's candidates are those linked to them, and nothing tells one from another."""

    FEATURES = {"bias": -1.0}

    def candidates(self, people: People, count: int) -> Array:
        return backend.top_products(people.ties, self.selves, people.ids, count)

    def features(self, people: People, friends: Array) -> Array:
        return np.ones((1, *friends.shape), np.float32)


class LinkVote(RSGAN):
    """Each of a user's links has the same vote, and no one else has any."""

    def __init__(self, **settings: Any) -> None:
        nothing_else: Any = {
            "sharpness": 0.0,
            "pretrain_epochs": 0,
            "neighbours": 0,
            "verdict": False,
        }
        super().__init__(**nothing_else | settings)

    def make_community(self, data: Dataset, S: Sparse) -> Community:
        return OnlyLinks(data.likes, data.links, S)


def unlinked(data: Dataset) -> Dataset:
    return replace(data, links=binary_matrix([], [], (data.m, data.m)))


class NoLinks(RSGAN):
    """Friends are found and weighed by their likes alone."""

    def find_seeds(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        return super().find_seeds(unlinked(data), rng)

    def make_community(self, data: Dataset, S: Sparse) -> Community:
        return super().make_community(unlinked(data), S)
