"""Popularity: everyone gets the items with the most training pairs."""

from collections.abc import Iterator

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress, Recommender


class Popular(Recommender):
    STATE = ("params",)

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        self.params = {"counts": data.likes.sum(axis=0)}
        yield Progress("train", 1, 1)

    def scores(self, users: Array) -> Array:
        return np.tile(self.params["counts"], (len(users), 1))
