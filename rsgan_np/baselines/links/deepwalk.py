"""DeepWalk (Perozzi et al. 2014): skip-gram on uniform walks, with negative sampling."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np import backend
from rsgan_np.baselines.links.embedding import Embedding, EmbeddingSettings
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress
from rsgan_np.interface.settings import setting
from rsgan_np.model.seeds import embed
from rsgan_np.tasks.links.base import undirected


@dataclass(frozen=True)
class DeepWalkSettings(EmbeddingSettings):
    walks: int = setting(10, "walks from each user")
    hops: int = setting(20, "steps in a walk")
    window: int = setting(2, "a node's context is this many places to either side")


class DeepWalk(Embedding):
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
