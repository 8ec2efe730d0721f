"""RSGAN without its generator: the discriminator on quads whose friends come from a fixed list."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from rsgan_np import backend
from rsgan_np.arrays import Sparse, binary_matrix, pairs_of
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.model.discriminator import Discriminator, quad_weights
from rsgan_np.model.seeds import seeded_friends
from rsgan_np.model.settings import QuadSettings, RSGANSettings

RANDOM_FRIENDS = 50


class FixedFriends(FactorModel):
    """For each training pair, z is a uniform new item of a uniform friend."""

    STATE = ("params",)
    Settings = QuadSettings

    @abstractmethod
    def friends(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        """Row u of this (m, m) matrix marks u's friends."""

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, R = self.settings, data.likes
        # RSGAN's streams: with its seed, the start, the order and the negatives are its too.
        friends_rng, d_rng, _, draw_rng = rng.spawn(4)
        friends, users, log_H = self.friends(data, friends_rng), pairs_of(R)[0], csr_array(R.shape)
        D = Discriminator(R, s, d_rng)
        self.params = {"P": D.P, "Q": D.Q}
        for epoch in range(1, s.epochs + 1):
            v = backend.sample_neighbours(friends, users, draw_rng.random(R.nnz))
            z = backend.sample_friend_items(R, log_H, v, draw_rng.random(R.nnz))
            loss = D.epoch(epoch, d_rng, z, quad_weights(R, s))
            yield Progress("train", epoch, s.epochs, {"loss": loss})


class RandomFriends(FixedFriends):
    """The paper's "Random": strangers for friends."""

    def friends(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        m, count = data.m, min(RANDOM_FRIENDS, data.m - 1)
        u = np.repeat(np.arange(m), count)
        others = np.concatenate([rng.choice(m - 1, count, replace=False) for _ in range(m)])
        return binary_matrix(u, others + (others >= u), (m, m))


class ExplicitFriends(FixedFriends):
    """The users whom u follows."""

    def friends(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        return data.links


class SeededFriends(FixedFriends):
    """The friends that RSGAN's generator is pretrained on, at its default settings."""

    def friends(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        s = RSGANSettings().resolved(data)
        return seeded_friends(data, s.seeds, s.seed_passes, s.perfect_friends, rng)
