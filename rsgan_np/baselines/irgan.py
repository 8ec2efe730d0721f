"""IRGAN (Wang et al. 2017): a generator draws items, and a discriminator rewards lifelike ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse, pairs_of, row_sizes
from rsgan_np.baselines.bpr import BPRSettings
from rsgan_np.baselines.networks import user_batches
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.interface.settings import NOT_NEGATIVE, setting
from rsgan_np.layers.activations import sigmoid, softmax_forward
from rsgan_np.layers.entropy import cross_entropy
from rsgan_np.layers.optimisers import Adam, must_not_diverge, random_vectors
from rsgan_np.model.discriminator import Discriminator

OWN_SHARE = 0.2  # of the proposal that the generator learns from


@dataclass(frozen=True)
class IRGANSettings(BPRSettings):
    """BPR's settings are those of the generator's pretraining."""

    epochs: int = setting(20, "rounds of the game")
    pretrain_epochs: int = setting(200, "BPR's passes over the training pairs", NOT_NEGATIVE)
    users: int = setting(2000, "random users that play in each round")
    user_batch: int = setting(128, "users per step of the game")
    temperature: float = setting(1.0, "of the softmax that the discriminator's fakes come from")
    generator_rate: float = setting(0.0002, "Adam rate of the generator")
    discriminator_rate: float = setting(0.01, "Adam rate of the discriminator")
    discriminator_penalty: float = setting(0.01, "its lambda, for each item judged", NOT_NEGATIVE)


def logits_at(model: Params, users: Array, items: Array) -> Array:
    return backend.score_items(model["P"][users], model["Q"], items[:, None])[:, 0]


def factor_backward(dlogits: Array | Sparse, model: Params, users: Array) -> Params:
    """From the gradient (B, n) of the logits of B different users to that of P and Q."""
    dP = np.zeros_like(model["P"])
    dP[users] = dlogits @ model["Q"]
    return {"P": dP, "Q": dlogits.T @ model["P"][users]}


def discriminator_loss(
    D: Params, users: Array, rows: Array, items: Array, labels: Array, penalty: float
) -> tuple[float, Params]:
    """Cross-entropy of the pairs (users[rows], items), with a penalty on the rows of each."""
    losses, dlogits = cross_entropy(logits_at(D, users[rows], items), labels)
    grads = factor_backward(
        csr_array((dlogits, (rows, items)), (len(users), len(D["Q"]))), D, users
    )
    loss = float(losses.sum())
    for name, touched in ("P", users[rows]), ("Q", items):
        counts = np.bincount(touched, minlength=len(D[name])).astype(D[name].dtype)
        decay = penalty * counts[:, None] * D[name]
        loss += float(np.vdot(decay, D[name])) / 2
        grads[name] += decay
    return loss, grads


def policy_gradient(pi: Array, rows: Array, items: Array, weights: Array) -> Array:
    """The gradient of -sum(weights * log pi[rows, items]) by the logits of pi (B, n)."""
    dlogits = pi * np.bincount(rows, weights, len(pi)).astype(pi.dtype)[:, None]
    np.subtract.at(dlogits, (rows, items), weights)
    return dlogits


def generator_gradient(
    D: Params, users: Array, own: Sparse, logits: Array, rng: np.random.Generator
) -> Array:
    """REINFORCE's estimate (B, n) of the slope of minus the expected reward by the logits."""
    pi, (rows, real), sizes = softmax_forward(logits), pairs_of(own), row_sizes(own)
    proposal = (1 - OWN_SHARE) * pi
    proposal[rows, real] += OWN_SHARE / sizes[rows]
    rows = np.repeat(rows, 2)
    items = backend.sample_columns(proposal, rows, rng.random(len(rows)))
    rewards = 2 * sigmoid(logits_at(D, users[rows], items)) - 1
    weights = rewards * pi[rows, items] / proposal[rows, items] / (2 * sizes[rows])
    return policy_gradient(pi, rows, items, weights)


class IRGAN(FactorModel):
    """Both players score x_ui = p_u . q_i. The generator starts as BPR, and does the ranking."""

    STATE = ("params",)
    Settings = IRGANSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, R = self.settings, data.likes
        bpr = Discriminator(R, replace(s, epochs=max(s.pretrain_epochs, 1)), rng)
        for epoch in range(1, s.pretrain_epochs + 1):
            yield Progress("pretrain", epoch, s.pretrain_epochs, {"loss": bpr.epoch(epoch, rng)})
        G = self.params = {"P": bpr.P, "Q": bpr.Q}
        D = {name: random_vectors(len(G[name]), s.factors, rng) for name in G}
        g_adam, d_adam = Adam(G, s.generator_rate), Adam(D, s.discriminator_rate)
        for epoch in range(1, s.epochs + 1):
            loss, pairs = 0.0, 0
            for users in user_batches(R, s.users, s.user_batch, rng):
                own, logits = R[users], self.scores(users)
                with must_not_diverge(D.values(), "discriminator_rate"):
                    loss += self.train_discriminator(d_adam, users, own, logits, rng)
                with must_not_diverge(G.values(), "generator_rate"):
                    dlogits = generator_gradient(D, users, own, logits, rng)
                    g_adam.step(factor_backward(dlogits, G, users))
                pairs += own.nnz
            yield Progress("train", epoch, s.epochs, {"d_loss": loss / max(pairs, 1)})

    def train_discriminator(
        self, adam: Adam, users: Array, own: Sparse, logits: Array, rng: np.random.Generator
    ) -> float:
        """One step on the users' own items, and as many others drawn from the generator."""
        s, (rows, real) = self.settings, pairs_of(own)
        sharp = logits / s.temperature
        sharp[rows, real] = -np.inf
        fake = backend.sample_columns(softmax_forward(sharp), rows, rng.random(len(rows)))
        rows, items = np.r_[rows, rows[fake >= 0]], np.r_[real, fake[fake >= 0]]
        labels = (np.arange(len(rows)) < own.nnz).astype(np.float32)
        loss, grads = discriminator_loss(
            adam.params, users, rows, items, labels, s.discriminator_penalty
        )
        adam.step(grads)
        return loss
