"""Adamic-Adar (2003): count common friends, each by one over the log of their own friend count."""

from collections.abc import Iterator

import numpy as np

from rsgan_np.arrays import Array, row_sizes
from rsgan_np.baselines.links.task import undirected, without_selves
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress, Recommender


class AdamicAdar(Recommender):
    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        self.graph = undirected(data.likes)
        degrees = np.maximum(row_sizes(self.graph), 2)  # with fewer, one is no common friend
        self.params = {"weights": (1 / np.log(degrees)).astype(np.float32)}
        yield Progress("train", 1, 1)

    def scores(self, users: Array) -> Array:
        common = self.graph[users].multiply(self.params["weights"]).tocsr() @ self.graph
        return without_selves(common.toarray(), users)
