"""The discriminator: user and item vectors with scores x_ui = p_u . q_i, trained on quads."""

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, batches, pairs_of, row_sizes
from rsgan_np.layers.bpr import quad_backward, quad_forward
from rsgan_np.layers.optimisers import falling_rate, must_not_diverge, random_vectors
from rsgan_np.model.settings import USUAL_HISTORY, FactorSettings, QuadSettings

BPR_WEIGHTS = np.array([[0], [0], [1]], np.float32)  # a, b and c of a plain triple, i > j


def quad_weights(R: Sparse, s: QuadSettings) -> Array:
    """Each user's weights (3, m) of the three comparisons: a for i > z, b for z > j, c for i > j.

    The shorter the history, the more the friends' items count.
    """
    scale = (USUAL_HISTORY / np.maximum(row_sizes(R), 1)) ** s.history_power
    return np.array(np.broadcast_arrays(s.weight_iz, s.weight_zj * scale, s.weight_ij), np.float32)


def quad_terms(z: Array, j: Array, weights: Array, penalty: float) -> tuple[Array, Array]:
    """`quad_forward`'s weights and penalties. With no z a quad is a BPR triple; with no j, void."""
    terms = np.where(z >= 0, weights, BPR_WEIGHTS)
    penalties = np.full((4, len(z)), penalty, np.float32)
    penalties[2] *= terms[1]  # z is penalised only as much as it is pushed up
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
        s, P, Q, (u, i) = self.settings, self.P, self.Q, pairs_of(self.R)
        z = np.full_like(i, -1) if z is None else z
        order, negatives = backend.sample_triplets(self.R, s.negatives, int(rng.integers(2**63)))
        rate, total = falling_rate(s.rate, epoch, s.epochs), 0.0
        with must_not_diverge([P, Q], "rate"):
            for b in batches(order, s.batch):
                users = u[b]
                p = P.take(users, axis=0)
                j = backend.hardest(p, Q, negatives.take(b, axis=0))  # the best-scored draw
                items = np.array([i[b], z[b], j])
                abc = BPR_WEIGHTS if weights is None else weights.take(users, axis=1)
                terms, penalties = quad_terms(items[1], j, abc, s.penalty)
                loss, dp, dq = self.loss(p, Q.take(items, axis=0), terms, penalties)
                backend.add_rows(P, users, dp, -rate)
                backend.add_rows(Q, items.ravel(), dq.reshape(-1, Q.shape[1]), -rate)
                total += loss
        return total / len(u)
