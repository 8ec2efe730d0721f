"""RSGAN's training loop: the paper's Algorithm 1, and the vote. A variant overrides one method."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, checked_matrix
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError, arg
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.layers.cdae import cdae_init
from rsgan_np.model.adversary import Adversary, fooling
from rsgan_np.model.candidates import Community
from rsgan_np.model.discriminator import Discriminator, quad_weights
from rsgan_np.model.generator import Generator
from rsgan_np.model.pretraining import pretrain, zeros_to_count
from rsgan_np.model.seeds import seeded_friends
from rsgan_np.model.settings import PRESETS, RSGANSettings
from rsgan_np.model.vote import fit_vote, hold_back, voted_scores

MOST_USERS = 500_000  # what fits in 8 GB
MOST_WITHOUT_CANDIDATES = 50_000  # Eq. 3 over all users costs their number squared
FIT_AFTER = 0.7  # of the epochs, the vote's weights are trained; then D gets the held-back likes


class RSGAN(FactorModel):
    """A generator picks friends and their items; a discriminator learns to rank with them."""

    Settings = RSGANSettings
    settings: RSGANSettings

    def __init__(self, preset: str = "tuned", **settings: Any) -> None:
        if preset not in PRESETS:
            raise InputError(f"no preset {preset!r}: choose from {', '.join(PRESETS)}")
        super().__init__(**PRESETS[preset] | settings)

    @property
    def votes(self) -> bool:
        """Whether the friends' vote is part of the score."""
        return self.settings.vote and self.settings.candidates > 0

    def scores(self, users: Array) -> Array:
        if not self.votes:
            return super().scores(users)
        G, P, Q = self.generator, self.params["P"], self.params["Q"]
        logits = G.friend_logits(users)[0]
        return voted_scores(P[users], Q, logits, G.candidates(users), self.data.likes, G)

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s = self.settings
        self.check_size(data)
        # A stream for each part: a change to one leaves the others' random numbers as they were.
        prepare_rng, d_rng, g_rng, draw_rng, vote_rng = rng.spawn(5)
        R, held = hold_back(data.likes, s.held_back * self.votes, vote_rng)
        early = replace(data, likes=R)
        yield from self.prepare(early, prepare_rng)
        G, adversary = self.generator, Adversary(self.generator, self.reward)
        D = self.make_discriminator(early, d_rng)
        self.params = {"P": D.P, "Q": D.Q}

        def d_turn(epoch: int, z: Array | None) -> float:
            return D.epoch(epoch, d_rng, z, quad_weights(G.R, s))

        def g_turn(epoch: int, P: Array, Q: Array) -> tuple[Array | None, dict[str, float]]:
            values = {}
            if not s.frozen and epoch >= s.generator_start:
                values["g_loss"] = adversary.epoch(P, Q, g_rng)
            z, drawn = next(draws)
            return z, values | drawn

        draws = G.draws(draw_rng)
        z, _ = next(draws)
        # Unless there is only one epoch, D has at least one more with the held-back likes.
        vote_epoch = min(math.ceil(FIT_AFTER * s.epochs), max(s.epochs - 1, 1)) if held.nnz else 0
        for epoch in range(1, s.epochs + 1):
            # Both move at once, each against the other as the last epoch left them.
            turns = partial(d_turn, epoch, z), partial(g_turn, epoch, D.P.copy(), D.Q.copy())
            d_loss, (z, values) = backend.side_by_side(turns, R.nnz)
            if epoch == vote_epoch:
                fit_vote(G, self.make_community(early, G.S), D.P, D.Q, held)
                G.meet(self.make_community(data, G.S))
                D.R = data.likes
                draws = G.draws(draw_rng)
                z, _ = next(draws)
            whole = epoch > vote_epoch or epoch == s.epochs  # the held-back likes are in use
            yield Progress("train", epoch, s.epochs, {"d_loss": d_loss, **values}, whole)

    def prepare(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        """Find the seeded friends, pretrain the generator on them, and give it its candidates."""
        s = self.settings
        S = checked_matrix(self.find_seeds(data, rng), "the seeds", (data.m, data.m))
        self.generator = G = self.make_generator(data, S, rng)
        zeros = zeros_to_count(data.m, s.candidates)
        for epoch, loss in enumerate(pretrain(G.params, S, S, s.pretrain_epochs, zeros, rng), 1):
            yield Progress("pretrain", epoch, s.pretrain_epochs, {"cdae_loss": loss})
        if s.candidates:
            G.meet(self.make_community(data, S))

    def check_size(self, data: Dataset) -> None:
        most = MOST_USERS if self.settings.candidates else MOST_WITHOUT_CANDIDATES
        if data.m > most:
            why = "" if self.settings.candidates else f" with {arg('candidates', 0)}"
            raise InputError(
                f"{data.m:,} users is over RSGAN's limit of {most:,}{why}. Keep the most active "
                f"ones, or use {arg('model', 'bpr-hard')}"
            )

    # The parts that a variant may replace.

    def find_seeds(self, data: Dataset, rng: np.random.Generator) -> Sparse:
        """S (m, m), with a one for each of a user's seeded friends."""
        s = self.settings
        return seeded_friends(data, s.seeds, s.seed_passes, s.perfect_friends, rng)

    def make_community(self, data: Dataset, S: Sparse) -> Community:
        """Where the candidates and their features come from."""
        return Community(data.likes, data.links, S)

    def make_generator(self, data: Dataset, S: Sparse, rng: np.random.Generator) -> Generator:
        params = cdae_init(data.m, self.settings.hidden, (S.nnz + 1) / (data.m**2 + 2), rng)
        return Generator(params, S, data.likes, self.settings)

    def make_discriminator(self, data: Dataset, rng: np.random.Generator) -> Discriminator:
        return Discriminator(data.likes, self.settings, rng)

    def reward(self, margin: Array) -> tuple[Array, Array]:
        """What G is paid for each margin x_ui - x_uz, and its slope."""
        return fooling(margin)
