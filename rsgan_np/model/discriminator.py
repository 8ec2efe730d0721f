"""The discriminator: user and item vectors with scores x_ui = p_u . q_i, trained on quads."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, batches, pairs_of, row_sizes
from rsgan_np.layers.bpr import quad_backward, quad_forward
from rsgan_np.layers.optimisers import falling_rate, must_not_diverge, random_vectors
from rsgan_np.model.settings import USUAL_HISTORY, FactorSettings, QuadSettings

BPR_WEIGHTS = np.array([[0], [0], [1]], np.float32)


class Quads(NamedTuple):
    u: Array  # (N,)
    items: Array  # (3, N): i, z and j
    terms: Array  # (3, N)
    penalties: Array  # (4, N)


def quad_weights(R: Sparse, s: QuadSettings) -> Array:
    """Each user's a, b and c (3, m). The shorter the history, the more the friends' items count."""
    scale = (USUAL_HISTORY / np.maximum(row_sizes(R), 1)) ** s.history_power
    return np.array(np.broadcast_arrays(s.weight_iz, s.weight_zj * scale, s.weight_ij), np.float32)


def quad_terms(z: Array, j: Array, weights: Array, penalty: float) -> tuple[Array, Array]:
    """`quad_forward`'s weights and penalties. With no z a quad is a BPR triple; with no j, void."""
    terms = np.where(z >= 0, weights, BPR_WEIGHTS)
    penalties = np.full((4, len(z)), penalty, np.float32)
    penalties[2] *= terms[1]  # z is held back only as much as it is pushed up
    return terms * (j >= 0), penalties * (j >= 0)


class Discriminator:
    """P (m, factors) and Q (n, factors)."""

    def __init__(self, R: Sparse, settings: FactorSettings, rng: np.random.Generator) -> None:
        self.R, self.settings = R, settings
        self.P, self.Q = (random_vectors(count, settings.factors, rng) for count in R.shape)

    def loss(
        self, p: Array, q: Array, weights: Array, penalties: Array
    ) -> tuple[float, Array, Array]:
        """Eq. 7 on a batch, with dp and dq. Shapes are as in `quad_forward`."""
        loss, cache = quad_forward(p, q, weights, penalties)
        return loss, *quad_backward(cache)

    def epoch(
        self,
        epoch: int,
        rng: np.random.Generator,
        z: Array | None = None,
        weights: Array | None = None,
    ) -> float:
        """Descend Eq. 7 once for each training pair (u, i), whose friend's item is in `z`.

        `weights` comes from `quad_weights`; without it and `z`, this is BPR. Returns the mean loss.
        """
        s, R, (u, i) = self.settings, self.R, pairs_of(self.R)
        z = np.full_like(i, -1) if z is None else z
        rate = falling_rate(s.rate, epoch, s.epochs)
        order, negatives = backend.sample_triplets(R, s.negatives, int(rng.integers(2**63)))

        def quads(pairs: Array, Q: Array, p: Array) -> Quads:
            j = backend.hardest(p, Q, negatives.take(pairs, axis=0))
            abc = BPR_WEIGHTS if weights is None else weights.take(u[pairs], axis=1)
            items = np.stack([i[pairs], z[pairs], j])
            return Quads(u[pairs], items, *quad_terms(items[1], j, abc, s.penalty))

        # While one piece of the epoch is learned, the second core picks the next one's negatives.
        # A piece moves each row only about once, so that these are still hard when they are used.
        first, *others = batches(order, s.batch * math.ceil(sum(R.shape) / 3 / s.batch))
        total, now = 0.0, quads(first, self.Q, self.P.take(u[first], axis=0))
        with must_not_diverge([self.P, self.Q], "rate"):
            np.setbufsize(1024)  # within this block, NumPy's scratch space fits the fastest cache
            for pairs in others:
                pick = partial(quads, pairs, self.Q.copy(), self.P.take(u[pairs], axis=0))
                loss, now = backend.side_by_side([partial(self.descend, now, rate), pick], R.nnz)
                total += loss
            return (total + self.descend(now, rate)) / R.nnz

    def descend(self, quads: Quads, rate: float) -> float:
        """SGD, batch by batch. Returns the summed loss."""
        P, Q, size, total = self.P, self.Q, self.settings.batch, 0.0
        for start in range(0, len(quads.u), size):
            u, items, terms, penalties = (part[..., start : start + size] for part in quads)
            loss, dp, dq = self.loss(P.take(u, axis=0), Q.take(items, axis=0), terms, penalties)
            backend.add_rows(P, u, dp, -rate)
            backend.add_rows(Q, items.ravel(), dq.reshape(-1, Q.shape[1]), -rate)
            total += loss
        return total
