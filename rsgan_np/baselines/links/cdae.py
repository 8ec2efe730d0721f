"""CDAE (Wu et al. 2016) on the links: the generator's network, with no seeds and no game."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress
from rsgan_np.interface.settings import NOT_NEGATIVE, SHARE, BaseSettings, setting
from rsgan_np.layers.cdae import cdae_forward, cdae_init
from rsgan_np.model.pretraining import pretrain, zeros_to_count
from rsgan_np.tasks.links.base import LinkModel


@dataclass(frozen=True)
class CDAESettings(BaseSettings):
    hidden: int = setting(200, "hidden units")
    corruption: float = setting(0.5, "share of the input dropped in training", SHARE)
    pretrain_epochs: int = setting(20, "passes over the links")
    pretrain_rate: float = setting(0.01, "Adam rate")
    zeros: int = setting(
        lambda data, s: zeros_to_count(data.m),
        "zeros per user in the loss; 0 for all",
        NOT_NEGATIVE,
    )


class CDAE(LinkModel):
    Settings = CDAESettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, links = self.settings, data.likes
        self.params = cdae_init(data.m, s.hidden, (links.nnz + 1) / (data.m**2 + 2), rng)
        losses = pretrain(
            self.params,
            links,
            links,
            s.pretrain_epochs,
            s.zeros,
            rng,
            s.corruption,
            s.pretrain_rate,
        )
        for epoch, loss in enumerate(losses, 1):
            yield Progress("train", epoch, s.pretrain_epochs, {"loss": loss})

    def scores(self, users: Array) -> Array:
        return cdae_forward(self.params, self.data.likes[users], users)[0]
