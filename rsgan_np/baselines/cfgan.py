"""CFGAN (Chae et al. 2018): a generator fakes a user's whole row r of R, given that row.

Each player is a network with one tanh layer. The discriminator sees r beside either r itself
or the fake y, which is computed only at the user's own items and at some sampled zeros.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import vstack

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse, binary_matrix, filled
from rsgan_np.baselines.networks import glorot, user_batches
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.idle import through_friends
from rsgan_np.interface.recommender import Progress, Recommender
from rsgan_np.interface.settings import NOT_NEGATIVE, SWITCH, WIDEST, BaseSettings, setting
from rsgan_np.layers.entropy import cross_entropy
from rsgan_np.layers.optimisers import Adam, must_not_diverge


def zeros_rule(data: Dataset, s: Any) -> int:
    """About 3% of the items."""
    return 1 + data.n // 35


def user_batch_rule(data: Dataset, s: Any) -> int:
    """256, or fewer if an epoch would then have under 7 steps."""
    return min(256, 1 + data.m // 7)


@dataclass(frozen=True)
class CFGANSettings(BaseSettings):
    epochs: int = setting(40, "rounds of the game")
    users: int = setting(2000, "random users that play in each round")
    user_batch: int = setting(user_batch_rule, "users per step")
    hidden: int = setting(100, "hidden units of the generator", most=WIDEST)
    discriminator_hidden: int = setting(16, "hidden units of the discriminator", most=WIDEST)
    zeros: int = setting(
        zeros_rule, "items drawn for each user and step, to stand for zeros", most=100_000
    )
    zero_weight: float = setting(1.0, "alpha: weight of y^2 at those zeros", NOT_NEGATIVE)
    show_zeros: bool = setting(
        False, "the discriminator sees y there too (partial masking)", SWITCH
    )
    generator_rate: float = setting(0.001, "Adam rate of the generator")
    discriminator_rate: float = setting(0.0001, "Adam rate of the discriminator")
    generator_penalty: float = setting(0.001, "lambda of the generator", NOT_NEGATIVE)
    discriminator_penalty: float = setting(0.001, "lambda of the discriminator", NOT_NEGATIVE)


def players(n: int, s: CFGANSettings, rng: np.random.Generator) -> tuple[Params, Params]:
    """The untrained generator and discriminator."""
    g, d = s.hidden, s.discriminator_hidden
    G = {"W_in": glorot(n, g, rng), "b_hidden": np.zeros(g, np.float32)}
    G |= {"W_out": glorot(n, g, rng), "b_out": np.zeros(n, np.float32)}
    D = {"W_r": glorot(n, d, rng), "W_v": glorot(n, d, rng), "b_hidden": np.zeros(d, np.float32)}
    D |= {"w_out": glorot(d, 1, rng)[:, 0], "b_out": np.zeros(1, np.float32)}
    return G, D


def encode(G: Params, r: Sparse) -> Array:
    return np.tanh(r @ G["W_in"] + G["b_hidden"])


def generator_forward(G: Params, r: Sparse, at: Sparse) -> tuple[Array, tuple]:
    """y at the entries of `at` (B, n), as a flat array."""
    h = encode(G, r)
    return backend.score_entries(h, G["W_out"], at) + G["b_out"][at.indices], (G, r, at, h)


def generator_backward(dy: Array, cache: tuple) -> Params:
    G, r, at, h = cache
    dY = filled(at, dy)
    da = dY @ G["W_out"] * (1 - h**2)
    return {"W_in": r.T @ da, "b_hidden": da.sum(0), "W_out": dY.T @ h, "b_out": dY.sum(axis=0)}


def judge(D: Params, r: Sparse, v: Sparse, label: Array | int) -> tuple[float, Array, Array, Array]:
    """D's mean cross-entropy on [r ; v]. Also h, and the gradients by the logits and inside h."""
    h = np.tanh(r @ D["W_r"] + v @ D["W_v"] + D["b_hidden"])
    losses, dlogits = cross_entropy(h @ D["w_out"] + D["b_out"], label)
    dlogits /= len(h)
    return float(losses.mean()), h, dlogits, np.outer(dlogits, D["w_out"]) * (1 - h**2)


def discriminator_loss(D: Params, r: Sparse, fake: Sparse) -> tuple[float, Params]:
    """D wants r called real and the fake called fake."""
    labels = np.repeat(np.array([1, 0], np.float32), r.shape[0])
    r, v = vstack([r, r]), vstack([r, fake])
    loss, h, dlogits, da = judge(D, r, v, labels)
    grads = {"W_r": r.T @ da, "W_v": v.T @ da, "b_hidden": da.sum(axis=0)}
    return loss, grads | {"w_out": dlogits @ h, "b_out": dlogits.sum(keepdims=True)}


def generator_loss(
    D: Params, r: Sparse, at: Sparse, y: Array, shown: Array, alpha: Array
) -> tuple[float, Array]:
    """G wants y * shown called real, and a small sum of alpha y^2. Returns the mean loss and dy."""
    loss, _, _, da = judge(D, r, filled(at, y * shown), 1)
    dy = shown * backend.score_entries(da, D["W_v"], at) + 2 * alpha * y / len(da)
    return loss + float(alpha @ y**2) / len(da), dy


def descend(adam: Adam, grads: Params, penalty: float) -> None:
    for name, grad in grads.items():
        grad += penalty * adam.params[name]
    adam.step(grads)


class CFGAN(Recommender):
    STATE = ("params",)
    Settings = CFGANSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s = self.settings
        G, D = players(data.n, s, rng)
        self.params = G
        g_adam, d_adam = Adam(G, s.generator_rate), Adam(D, s.discriminator_rate)
        for epoch in range(1, s.epochs + 1):
            d_loss = g_loss = 0.0
            for users in user_batches(data.likes, s.users, s.user_batch, rng):
                r, rows = data.likes[users], np.repeat(np.arange(len(users)), s.zeros)
                at = 2 * r + binary_matrix(rows, rng.integers(data.n, size=len(rows)), r.shape)
                is_zero = (at.data == 1).astype(np.float32)
                shown = np.maximum(1 - is_zero, s.show_zeros)
                y, cache = generator_forward(G, r, at)
                with must_not_diverge(D.values(), "discriminator_rate"):
                    d_loss, grads = discriminator_loss(D, r, filled(at, y * shown))
                    descend(d_adam, grads, s.discriminator_penalty)
                with must_not_diverge(G.values(), "generator_rate"):
                    g_loss, dy = generator_loss(D, r, at, y, shown, s.zero_weight * is_zero)
                    descend(g_adam, generator_backward(dy, cache), s.generator_penalty)
            yield Progress("train", epoch, s.epochs, {"d_loss": d_loss, "g_loss": g_loss})

    @through_friends
    def scores(self, users: Array) -> Array:
        G = self.params
        return encode(G, self.data.likes[users]) @ G["W_out"].T + G["b_out"]
