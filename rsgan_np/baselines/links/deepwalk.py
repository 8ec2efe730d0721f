"""DeepWalk (Perozzi et al. 2014): skip-gram on uniform walks, with negative sampling."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array
from rsgan_np.baselines.links.task import undirected, without_selves
from rsgan_np.data.dataset import Dataset
from rsgan_np.model.base import Progress, Recommender
from rsgan_np.model.options import Options, setting
from rsgan_np.model.seeds import embed


@dataclass(frozen=True)
class DeepWalkSettings(Options):
    dimensions: int = setting(64, "length of each user's vector")
    walks: int = setting(10, "walks from each user")
    hops: int = setting(40, "steps in a walk")
    window: int = setting(5, "a node's context is this many places to either side")


class DeepWalk(Recommender):
    """A link's score is the cosine of its users' vectors; 0 for a user with no link."""

    Settings = DeepWalkSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, graph = self.settings, undirected(data.likes)
        visited = [np.tile(np.arange(data.m, dtype=np.int32), s.walks)]
        for _ in range(s.hops):
            uniform = rng.random(len(visited[-1]))
            visited.append(backend.sample_neighbours(graph, visited[-1], uniform))
        walks = np.stack(visited, axis=1)
        self.params = {"Z": embed(walks, data.m, 1, rng, s.dimensions, s.window)}
        yield Progress("train", 1, 1)

    def scores(self, users: Array) -> Array:
        return without_selves(self.params["Z"][users] @ self.params["Z"].T, users)
