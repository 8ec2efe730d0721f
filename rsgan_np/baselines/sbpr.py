"""SBPR (Zhao, McAuley and King 2014): own items > friends' items > the rest."""

from collections.abc import Iterator

import numpy as np

from rsgan_np.baselines.chains import Chains, ChainSettings, rest_of, sample_entries, without
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import FactorModel, Progress


class SBPR(FactorModel):
    """The more friends have an item, the smaller the c of the link from an own item down to it."""

    STATE = ("params",)
    Settings = ChainSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, R = self.settings, data.likes
        social = without(data.links @ R, R)  # how many of u's friends have each item
        rest, chains = rest_of(R + social), Chains(R, s, rng, biases=True)
        self.params = {"P": chains.P, "Q": chains.Q}
        for epoch in range(1, s.epochs + 1):
            k, friends = sample_entries(social, chains.u, rng)
            loss = chains.epoch(epoch, [k, rest.sample(chains.u, rng)], {0: 1 / (1 + friends)}, rng)
            yield Progress("train", epoch, s.epochs, {"loss": loss})
