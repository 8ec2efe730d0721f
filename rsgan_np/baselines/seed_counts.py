"""Counting the seeds' items: what RSGAN's seeded friends are worth with nothing learned."""

from collections.abc import Iterator

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.baselines.fixed_friends import SeededFriends
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.idle import through_friends
from rsgan_np.interface.recommender import Progress, Recommender


class SeedCounts(Recommender):
    """An item's score is how many of the user's seeds like it. Popularity breaks the ties."""

    STATE = "params", "S"

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        self.S = SeededFriends().friends(data, rng.spawn(1)[0])  # the very seeds of that model
        self.params = {"shares": data.likes.sum(axis=0) / (data.m + 1)}  # each is under 1
        yield Progress("train", 1, 1)

    @through_friends
    def scores(self, users: Array) -> Array:
        return (self.S[users] @ self.data.likes).toarray() + self.params["shares"]
