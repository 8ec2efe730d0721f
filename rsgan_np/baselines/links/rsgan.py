"""RSGAN's generator as a link predictor: a link's score is log p(v|u)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rsgan_np.arrays import Array, binary
from rsgan_np.baselines.links.task import LinkData
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress
from rsgan_np.layers.cdae import cdae_init
from rsgan_np.model.generator import Generator
from rsgan_np.model.pretraining import pretrain, zeros_to_count
from rsgan_np.model.rsgan import RSGAN


class LinkRSGAN(RSGAN):
    """Pretrained to restore the links from seeds and links together; then it plays the game."""

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        assert isinstance(data, LinkData)
        data = replace(data.ratings, links=data.likes)
        self.settings = self.requested.resolved(data)
        return super().learn(data, rng)

    def after_epoch(self) -> None:
        """P plays no part in the scores."""

    def prepare(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, links = self.settings, data.links
        inputs = binary(self.find_seeds(data, rng) + links)
        params = cdae_init(data.m, s.hidden, (links.nnz + 1) / (data.m**2 + 2), rng)
        self.generator = Generator(params, inputs, data.likes, s)
        losses = pretrain(params, inputs, links, s.pretrain_epochs, zeros_to_count(data.m), rng)
        for epoch, loss in enumerate(losses, 1):
            yield Progress("pretrain", epoch, s.pretrain_epochs, {"cdae_loss": loss})

    def scores(self, users: Array) -> Array:
        return self.generator.friend_logits(users)[0]
