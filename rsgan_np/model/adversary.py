"""The generator's side of the game: find friends' items that the discriminator ranks high."""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, row_sizes
from rsgan_np.layers.bpr import bpr_backward, bpr_forward
from rsgan_np.layers.entropy import entropy_backward, entropy_forward
from rsgan_np.layers.optimisers import Adam, must_not_diverge
from rsgan_np.model.generator import Generator

STORED_Z = 1e-2  # H is updated only where z passes this, which keeps it sparse
USERS = 512  # that the generator learns from in each epoch: the paper's batch
LARGEST_LOG_H = 30  # so that H itself stays finite


def fooling(margin: Array) -> tuple[Array, Array]:
    """Eq. 8, G's reward for each margin x_ui - x_uz, and its slope."""
    reward, cache = bpr_forward(margin)
    return reward, bpr_backward(1.0, cache)


class Adversary:
    """Trains a pretrained generator against the discriminator's vectors P and Q."""

    def __init__(
        self, generator: Generator, reward: Callable[[Array], tuple[Array, Array]] = fooling
    ) -> None:
        self.generator, self.settings, self.reward = generator, generator.settings, reward
        self.adam = Adam(generator.params, self.settings.generator_rate)

    def loss(
        self, users: Array, p: Array, Q: Array, i: Array, rng: np.random.Generator
    ) -> tuple[float, Params, Array, Array, Array]:
        """What G descends: minus Eq. 8, plus a penalty for a circle of friends that is too narrow.

        Eq. 8 alone is best served by one friend for life. p (B, d) and i (B,) belong to `users`.
        Returns the summed loss, the CDAE's gradients, dlog_H (B, L), and that sample's z and items.
        """
        s = self.settings
        z, items, log_p, cache = self.generator.forward(users, rng)
        x = backend.score_items(p, Q, items)
        x_ui, x_uz = np.vecdot(p, Q[i]), np.vecdot(z, x)
        reward, slope = self.reward(x_ui - x_uz)  # Eq. 8
        entropy, spread = entropy_forward(log_p)
        shortfall = np.maximum(math.log(s.circle) - entropy, 0)
        loss = float(np.sum(-reward + s.diversity * shortfall**2 / 2))

        dx_uz = slope  # the loss is minus the reward, and the margin has minus x_uz
        dz = dx_uz[:, None] * x
        dlog_p = entropy_backward(-s.diversity * shortfall, spread)
        return loss, *self.generator.backward(dz, dlog_p, cache), z, items

    def epoch(self, P: Array, Q: Array, rng: np.random.Generator) -> float:
        """One relaxed sample for each of some random users. Returns the mean loss."""
        s, G = self.settings, self.generator
        users = rng.permutation(np.flatnonzero(row_sizes(G.R)).astype(np.int32))[:USERS]
        i = backend.sample_neighbours(G.R, users, rng.random(len(users)))
        # Without centring, the easiest way to fool D is to hand everyone the same hits.
        p = P[users] - (P.mean(axis=0) if s.centre else 0)
        with must_not_diverge(G.params.values(), "generator_rate"):
            loss, grads, dlog_H, z, items = self.loss(users, p, Q, i, rng)
            self.adam.step(grads)
        b, k = np.nonzero(z > STORED_Z)
        change = csr_array((dlog_H[b, k], (users[b], items[b, k])), G.log_H.shape)
        G.log_H = G.log_H - s.h_rate * change.astype(float)
        G.log_H.data.clip(-LARGEST_LOG_H, LARGEST_LOG_H, out=G.log_H.data)
        return loss / len(users)
