"""Adamic-Adar (2003): count common friends, each by one over the log of their own friend count."""

import numpy as np

from rsgan_np.arrays import Array, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.tasks.links.base import LinkModel, undirected

TIES = 1e-4  # of equal scores, such as the many zeros, the more followed user comes first


class AdamicAdar(LinkModel):
    STATE = *LinkModel.STATE, "graph"

    def learn(self, data: Dataset, rng: np.random.Generator) -> None:
        self.graph = undirected(data.likes)
        degrees = np.maximum(row_sizes(self.graph), 2)  # with fewer, one is no common friend
        self.params = {"weights": (1 / np.log(degrees)).astype(np.float32)}

    def scores(self, users: Array) -> Array:
        common = self.graph[users].multiply(self.params["weights"]).tocsr() @ self.graph
        return common.toarray() + TIES * np.log1p(self.data.likes.sum(axis=0))
