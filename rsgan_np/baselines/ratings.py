"""The rating models that RSGAN is compared with: no friends, or the explicit ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Sparse, batches, filled, pairs_of, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress
from rsgan_np.interface.settings import setting
from rsgan_np.tasks.links.base import undirected
from rsgan_np.tasks.ratings.base import RatingModel
from rsgan_np.tasks.ratings.discriminator import StarDiscriminator, StarSettings


class MeanRating(RatingModel):
    """Everyone gives everything the mean rating."""

    def learn(self, data: Dataset, rng: np.random.Generator) -> None:
        self.params = {"P": np.zeros((data.m, 1), "f"), "Q": np.zeros((data.n, 1), "f")}


class RatingFactors(RatingModel):
    """RSGAN's discriminator for ratings, alone. A subclass gives it a fixed list of friends."""

    Settings: ClassVar[type[StarSettings]] = StarSettings

    def find_friends(self, data: Dataset) -> Sparse:
        return csr_array(data.links.shape, dtype=np.float32)

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, self.friends = self.settings, self.find_friends(data)
        d_rng = rng.spawn(2)[1]  # RSGAN's stream for D, so that both start from the same factors
        D = StarDiscriminator(self.stars, self.friends, s, d_rng)
        self.params = {"P": D.P, "Q": D.Q}
        for epoch in range(1, s.epochs + 1):
            yield Progress("train", epoch, s.epochs, {"loss": D.epoch(epoch)})


class SoReg(RatingFactors):
    """Ma et al. 2011: a link pulls two vectors together, the harder the more the users agree."""

    @dataclass(frozen=True)
    class Settings(StarSettings):
        soreg: float = setting(0.1, "weight of the pull between friends' vectors")

    def find_friends(self, data: Dataset) -> Sparse:
        """Each link's (1 + Pearson's r) / 2, over the items that both rated; r is 0 under two."""
        stars, rated, links = self.stars, data.likes, data.links
        means = stars.sum(axis=1) / np.maximum(row_sizes(stars), 1)
        X = filled(stars, stars.data - means[pairs_of(stars)[0]])
        r, (users, friends) = np.zeros(links.nnz, np.float32), pairs_of(links)
        for b in batches(np.arange(links.nnz), 4096):
            u, v = users[b], friends[b]
            both = rated[u] * rated[v]
            x, y = X[u] * both, X[v] * both
            scale = np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))
            r[b] = (x * y).sum(axis=1) / (scale + 1e-9) * (row_sizes(both) > 1)
        return filled(links, (1 + r) / 2)


class SoRec(RatingFactors):
    """Ma et al. 2008: a user's factors must also predict whom they trust."""

    @dataclass(frozen=True)
    class Settings(StarSettings):
        sorec: float = setting(20.0, "weight of predicting friends from the factors")

    def find_friends(self, data: Dataset) -> Sparse:
        return data.links


class ResidualVote(RatingFactors):
    """Everyone who is linked to the user, in either direction, has one vote on the residual."""

    @dataclass(frozen=True)
    class Settings(StarSettings):
        damping: float = setting(8.0, "added to the number of friends who vote")

    def find_friends(self, data: Dataset) -> Sparse:
        return undirected(data.links)
