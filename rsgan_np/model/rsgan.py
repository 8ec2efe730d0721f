"""RSGAN's training loop: the paper's Algorithm 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, Sparse
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.interface.idle import serve_idle_users
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.layers.cdae import cdae_init
from rsgan_np.model.adversary import Adversary, fooling
from rsgan_np.model.discriminator import Discriminator, quad_weights
from rsgan_np.model.generator import Generator
from rsgan_np.model.pretraining import pretrain
from rsgan_np.model.seeds import seeded_friends
from rsgan_np.model.settings import PRESETS, RSGANSettings

MAX_USERS = 50_000  # Eq. 3 is a softmax over all users, so the time grows with their square


class RSGAN(FactorModel):
    """A generator picks friends and their items; a discriminator learns to rank with them."""

    Settings = RSGANSettings
    settings: RSGANSettings

    def __init__(self, preset: str = "tuned", **settings: Any) -> None:
        if preset not in PRESETS:
            raise InputError(f"no preset {preset!r}: choose from {', '.join(PRESETS)}")
        super().__init__(**PRESETS[preset] | settings)

    def find_seeds(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        s = self.settings
        return seeded_friends(data, s.seeds, s.seed_passes, s.perfect_friends, rng)

    def make_generator(self, data: Dataset, S: Sparse, rng: np.random.Generator) -> Generator:
        params = cdae_init(data.m, self.settings.hidden, (S.nnz + 1) / (data.m**2 + 2), rng)
        return Generator(params, S, data.likes, self.settings)

    def make_discriminator(self, data: Dataset, rng: np.random.Generator) -> Discriminator:
        return Discriminator(data.likes, self.settings, rng)

    def reward(self, margin: Array) -> tuple[Array, Array]:
        """What G is paid for each margin x_ui - x_uz, and its slope."""
        return fooling(margin)

    def prepare(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        """Find the seeded friends, and pretrain the generator on them."""
        s = self.settings
        S = self.find_seeds(data, rng)
        self.generator = self.make_generator(data, S, rng)
        for epoch, loss in enumerate(pretrain(self.generator.params, S, S, s, rng), 1):
            yield Progress("pretrain", epoch, s.pretrain_epochs, {"cdae_loss": loss})

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        if data.m > MAX_USERS:
            raise InputError(
                f"{data.m:,} users is over RSGAN's limit of {MAX_USERS:,}: its time grows with the "
                "square of the users. Keep the most active ones, or use --model bpr-hard"
            )
        s = self.settings
        # A stream for each part: a change to the generator leaves D's random numbers as they were.
        prepare_rng, d_rng, g_rng, draw_rng = rng.spawn(4)
        yield from self.prepare(data, prepare_rng)
        G, adversary = self.generator, Adversary(self.generator, self.reward)
        D = self.make_discriminator(data, d_rng)
        self.params = {"P": D.P, "Q": D.Q}

        for epoch in range(1, s.epochs + 1):
            values = {}
            if (epoch - 1) % s.redraw == 0:
                friends, values["entropy"] = G.draw_friends(s.redraw, draw_rng)
            z = G.draw_items(friends[(epoch - 1) % s.redraw], draw_rng)
            values["d_loss"] = D.epoch(epoch, d_rng, z, quad_weights(data.likes, s))
            serve_idle_users(D.P, data.likes, data.links)
            if epoch >= s.generator_start:
                values["g_loss"] = adversary.epoch(D.P, D.Q, g_rng)
            yield Progress("train", epoch, s.epochs, values)
