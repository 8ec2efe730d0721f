"""LINE (Tang et al. 2015): skip-gram on single links, in two orders of nearness."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import pairs_of, row_sizes
from rsgan_np.baselines.links.embedding import Embedding, EmbeddingSettings
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress
from rsgan_np.interface.settings import NOT_NEGATIVE, setting
from rsgan_np.tasks.links.base import undirected


@dataclass(frozen=True)
class LINESettings(EmbeddingSettings):
    fame: float = setting(0.2, "weight of log(1 + followers) in a score", NOT_NEGATIVE)
    passes: int = setting(50, "passes over the links")
    rate: float = setting(0.025, "SGD rate; it falls linearly to 0")
    negatives: int = setting(1, "noise nodes for each link")


class LINE(Embedding):
    Settings = LINESettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, graph = self.settings, undirected(data.likes)
        links, degrees = np.stack(pairs_of(graph), axis=1), row_sizes(graph)
        links = links[links[:, 0] < links[:, 1]]  # a walk of two nodes trains both directions
        table = np.repeat(np.arange(data.m, dtype=np.int32), np.ceil(degrees**0.75).astype(int))
        Z = (rng.random((2, data.m, s.dimensions), np.float32) - 0.5) / s.dimensions
        # In the first order, users are near if linked; in the second, if linked to the same users.
        orders = (Z[0], Z[0]), (Z[1], np.zeros_like(Z[1]))
        for done in range(s.passes):
            walks, rate = links[rng.permutation(len(links))], s.rate * (1 - done / s.passes)
            noise = table[rng.integers(len(table), size=(*walks.shape, s.negatives))]
            noise = (noise + (noise == walks[:, :, None])) % data.m  # never the node itself
            for vectors, contexts in orders:
                backend.skipgram(vectors, contexts, walks, noise, 1, rate)
        Z *= (degrees > 0)[:, None] / np.linalg.norm(Z, axis=2, keepdims=True)
        self.params = {"Z": np.hstack(Z)}
        yield Progress("train", 1, 1)
