"""NeuMF (He et al. 2017): a weighted dot product plus an MLP, trained to tell likes from noise.

A row of P or Q holds two vectors: `factors` numbers for the product, then `hidden` for the MLP.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, batches, pairs_of
from rsgan_np.baselines.networks import glorot
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.idle import through_friends
from rsgan_np.interface.recommender import Progress, Recommender
from rsgan_np.interface.settings import WIDEST, changed, setting
from rsgan_np.layers.entropy import cross_entropy
from rsgan_np.layers.optimisers import Adam, falling_rate, must_not_diverge, random_vectors
from rsgan_np.model.settings import SGDSettings


@dataclass(frozen=True)
class NeuMFSettings(SGDSettings):
    epochs: int = setting(10, "rounds of passes; ranking is slow, so they are few")
    rate: float = changed(SGDSettings, "rate", 0.05)
    penalty: float = changed(SGDSettings, "penalty", 0.035)
    passes: int = setting(7, "passes over the training pairs in each epoch")
    negatives: int = setting(8, "uniform negatives for each training pair", most=WIDEST)
    hidden: int = setting(32, "width of the MLP's first layer; the second has half", most=WIDEST)
    network_rate: float = setting(1e-05, "Adam rate of the MLP and the output weights")


def network_init(factors: int, hidden: int, rng: np.random.Generator) -> Params:
    half = (hidden + 1) // 2
    return {
        "w_product": np.ones(factors, np.float32),
        "W_user": glorot(hidden, hidden, rng),
        "W_item": glorot(hidden, hidden, rng),
        "b_1": np.zeros(hidden, np.float32),
        "W_2": glorot(hidden, half, rng),
        "b_2": np.zeros(half, np.float32),
        "w_mlp": glorot(half, 1, rng)[:, 0],
        "b": np.zeros(1, np.float32),
    }


def neumf_forward(net: Params, p: Array, q: Array) -> tuple[Array, tuple]:
    """The logits (K, B) of B users' rows p (B, d) with K items each, q (K, B, d)."""
    f = len(net["w_product"])
    h_1 = np.maximum(q[..., f:] @ net["W_item"] + (p[:, f:] @ net["W_user"] + net["b_1"]), 0)
    h_2 = np.maximum(h_1 @ net["W_2"] + net["b_2"], 0)
    product = np.einsum("bf,kbf->kb", p[:, :f] * net["w_product"], q[..., :f])
    return product + h_2 @ net["w_mlp"] + net["b"], (net, p, q, h_1, h_2)


def neumf_backward(dlogits: Array, cache: tuple) -> tuple[Params, Array, Array]:
    """Returns the network's gradients, dp and dq. a_1 and a_2 are the sums inside the ReLUs."""
    net, p, q, h_1, h_2 = cache
    f = len(net["w_product"])
    da_2 = dlogits[..., None] * net["w_mlp"] * (h_2 > 0)
    da_1 = da_2 @ net["W_2"].T * (h_1 > 0)
    da_user, dweighted = da_1.sum(axis=0), np.einsum("kb,kbf->bf", dlogits, q[..., :f])
    grads = {
        "w_product": np.einsum("bf,bf->f", dweighted, p[:, :f]),
        "W_user": p[:, f:].T @ da_user,
        "W_item": (q[..., f:].mT @ da_1).sum(axis=0),
        "b_1": da_user.sum(axis=0),
        "W_2": (h_1.mT @ da_2).sum(axis=0),
        "b_2": np.einsum("kbh->h", da_2),
        "w_mlp": np.tensordot(dlogits, h_2),
        "b": dlogits.sum().reshape(1),
    }
    dp = np.hstack([dweighted * net["w_product"], da_user @ net["W_user"].T])
    dq_product = np.einsum("kb,bf->kbf", dlogits, p[:, :f] * net["w_product"])
    return grads, dp, np.concatenate([dq_product, da_1 @ net["W_item"].T], axis=2)


class NeuMF(Recommender):
    STATE = ("params",)
    Settings = NeuMFSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, R = self.settings, data.likes
        P, Q = (random_vectors(size, s.factors + s.hidden, rng) for size in R.shape)
        net = network_init(s.factors, s.hidden, rng)
        self.params, adam = {"P": P, "Q": Q, **net}, Adam(net, s.network_rate)
        for epoch in range(1, s.epochs + 1):
            rate = falling_rate(s.rate, epoch, s.epochs)
            with must_not_diverge(self.params.values(), "rate", "network_rate"):
                losses = [self.descend(adam, rate, rng) for _ in range(s.passes)]
            yield Progress("train", epoch, s.epochs, {"loss": losses[-1]})

    def descend(self, adam: Adam, rate: float, rng: np.random.Generator) -> float:
        """One pass over the training pairs, each with fresh negatives. Returns the mean loss."""
        s, R, P, Q = self.settings, self.data.likes, self.params["P"], self.params["Q"]
        order, negatives = backend.sample_triplets(R, s.negatives, int(rng.integers(2**63)))
        (u, i), labels, total = pairs_of(R), np.eye(1 + s.negatives, 1, dtype=np.float32), 0.0
        for b in batches(order, s.batch):
            items = np.vstack([i[b], negatives[b].T])
            p, q = P.take(u[b], axis=0), Q.take(items, axis=0)
            logits, cache = neumf_forward(adam.params, p, q)
            losses, dlogits = cross_entropy(logits, labels)
            grads, dp, dq = neumf_backward(dlogits * (items >= 0), cache)
            adam.step(grads)
            backend.add_rows(P, u[b], dp + s.penalty * p, -rate)
            backend.add_rows(Q, items.ravel(), (dq + s.penalty * q).reshape(items.size, -1), -rate)
            total += float(np.sum(losses * (items >= 0)))
        return total / max(R.nnz, 1)

    @through_friends
    def scores(self, users: Array) -> Array:
        """`neumf_forward` for all items, with each half of the first layer computed only once."""
        net, f = self.params, self.settings.factors
        p, Q = net["P"][users], net["Q"]
        # relu(x + a) = max(x, -a) + a, and the "+ a" can go through the next layer once per user.
        a_1 = p[:, f:] @ net["W_user"] + net["b_1"]
        a_2 = a_1 @ net["W_2"] + net["b_2"]
        scores = (p[:, :f] * net["w_product"]) @ Q[:, :f].T
        scores += (a_2 @ net["w_mlp"] + net["b"])[:, None]
        for start in range(0, len(Q), 1024):  # few enough items to stay in the processor's cache
            block = slice(start, start + 1024)
            x_1 = Q[block, f:] @ net["W_item"]
            for b in range(len(users)):
                x_2 = np.maximum(x_1, -a_1[b]) @ net["W_2"]
                scores[b, block] += np.maximum(x_2, -a_2[b]) @ net["w_mlp"]
        return scores
