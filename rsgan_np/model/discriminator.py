"""The discriminator: user and item vectors with scores x_ui = p_u . q_i, trained on quads."""

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, pairs_of, row_sizes
from rsgan_np.layers.bpr import quad_backward, quad_forward
from rsgan_np.layers.optimisers import must_not_diverge
from rsgan_np.model.settings import USUAL_HISTORY, FactorSettings, QuadSettings

BPR_WEIGHTS = np.array([[0], [0], [1]], np.float32)


def quad_weights(R: Sparse, s: QuadSettings) -> Array:
    """Each user's a, b and c (3, m). The shorter the history, the more the friends' items count."""
    scale = (USUAL_HISTORY / np.maximum(row_sizes(R), 1)) ** s.history_power
    weights = s.weight_iz * scale, s.weight_zj * scale, np.full_like(scale, s.weight_ij)
    return np.array(weights, np.float32)


def quad_terms(z: Array, j: Array, weights: Array, penalty: float) -> tuple[Array, Array]:
    """`quad_forward`'s weights and penalties. With no z a quad is a BPR triple; with no j, void."""
    terms = np.where(z >= 0, weights, BPR_WEIGHTS)
    penalties = np.full((4, len(z)), penalty, np.float32)
    penalties[2] *= terms[1]  # z is held back only as much as it is pushed up
    return terms * (j >= 0), penalties * (j >= 0)


def hardest(p: Array, Q: Array, candidates: Array) -> Array:
    """For each row of p (B, d), the highest-scored of its candidates (B, K)."""
    return candidates[np.arange(len(p)), backend.score_items(p, Q, candidates).argmax(axis=1)]


class Discriminator:
    """P (m, factors) and Q (n, factors)."""

    def __init__(self, R: Sparse, settings: FactorSettings, rng: np.random.Generator) -> None:
        self.R, self.settings = R, settings
        self.P, self.Q = (
            0.01 * rng.standard_normal((size, settings.factors), np.float32) for size in R.shape
        )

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
        s, P, Q = self.settings, self.P, self.Q
        rate = s.rate * (1 - (epoch - 1) / s.epochs)
        u, i = pairs_of(self.R)
        z = np.full_like(i, -1) if z is None else z
        order, negatives = backend.sample_triplets(self.R, s.negatives, int(rng.integers(2**63)))
        u, i, z = u[order], i[order], z[order]
        weights = BPR_WEIGHTS if weights is None else weights[:, u]
        terms, penalties = quad_terms(z, negatives[order, 0], weights, s.penalty)
        total = 0.0
        with must_not_diverge([P, Q], "rate"):
            for start in range(0, len(order), s.batch):
                b = slice(start, start + s.batch)
                p = P.take(u[b], axis=0)
                j = hardest(p, Q, negatives.take(order[b], axis=0))
                items = np.stack([i[b], z[b], j])
                loss, dp, dq = self.loss(p, Q.take(items, axis=0), terms[:, b], penalties[:, b])
                backend.add_rows(P, u[b], dp, -rate)
                backend.add_rows(Q, items.ravel(), dq.reshape(items.size, -1), -rate)
                total += loss
        return total / max(len(order), 1)
