"""IF-BPR (Yu et al. 2018): friends are found in embeddings of walks over likes and dislikes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, binary, filled, row_sizes
from rsgan_np.baselines.chains import (
    Chains,
    ThresholdSettings,
    rest_of,
    sample_entries,
    scale_gradient,
    without,
)
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.interface.settings import SHARE, SWITCH, WIDEST, changed, setting
from rsgan_np.layers.activations import sigmoid
from rsgan_np.layers.optimisers import falling_rate
from rsgan_np.model.seeds import embed, meta_path_walks, nearest

THRESHOLD_PENALTY, LEAST_SPREAD = 0.005, 1e-3


@dataclass(frozen=True)
class IFBPRSettings(ThresholdSettings):
    penalty: float = changed(ThresholdSettings, "penalty", 0.035)
    neighbours: int = setting(150, "nearest users kept from each embedding", most=WIDEST)
    walk_passes: int = setting(3, "skip-gram passes over the walks")
    pull: float = setting(0.2, "alpha: pull of p_u towards u's perfect friends", SHARE)
    dislikes_last: bool = setting(False, "end the chain with a disliked item", SWITCH)


def similar_users(R: Sparse, links: Sparse, s: IFBPRSettings, rng: np.random.Generator) -> Sparse:
    """(m, m): the cosines of each user's nearest users, by walks over R and the links."""
    m = R.shape[0]
    if R.nnz == 0:
        return csr_array((m, m), dtype=np.float32)
    Z = embed(meta_path_walks(R, links, rng), m, s.walk_passes, rng)
    near = nearest(Z, s.neighbours)
    return filled(near, backend.score_entries(Z, Z, near))


def active(cosines: Sparse, theta: Array) -> Sparse:
    """The friends whose cosine reaches their user's threshold."""
    kept = cosines.copy()
    kept.data *= kept.data >= np.repeat(theta, row_sizes(kept))
    kept.eliminate_zeros()
    return kept


def friend_classes(data: Dataset, perfect: Sparse, liking: Sparse, foes: Sparse) -> list[Sparse]:
    """Perfect friends' items, at their holders' mean cosine; other friends' items; and dislikes.

    The active friends are `liking` by likes, `foes` by dislikes, and `perfect` by both.
    """
    R, rated = data.likes, data.likes + data.dislikes
    joint = without((perfect @ R).multiply((binary(perfect) @ R).power(-1)), rated)
    positive = without(liking @ R, rated + joint)
    return [joint, positive, without(data.dislikes + foes @ data.dislikes, R + joint + positive)]


def friend_scale(cosine: Array, theta: Array, mean: Array) -> tuple[Array, Array]:
    """The c from an own item down to a perfect friend's; and its slope by theta."""
    spread = np.maximum(mean - theta, LEAST_SPREAD)
    g = sigmoid((cosine - theta) / spread)
    dratio = np.where(spread > LEAST_SPREAD, (cosine - mean) / spread**2, -1 / spread)
    return 1 / (1 + g), -g * (1 - g) * dratio / (1 + g) ** 2


class IFBPR(FactorModel):
    """Own > perfect friends' items > other friends' items > the rest (> disliked items).

    While scores are small, the pushes on a chain's middle items cancel, and only its two ends
    learn. Disliked items are often popular ones, so a chain that ends there unlearns popularity.
    """

    STATE = ("params",)
    Settings = IFBPRSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, R = self.settings, data.likes
        A, B = (similar_users(rated, data.links, s, rng) for rated in (R, data.dislikes))
        theta = np.array([np.median(x) if len(x) else 0 for x in np.split(A.data, A.indptr[1:-1])])
        chains = Chains(R, s, rng)
        P, u = chains.P, chains.u
        self.params = {"P": P, "Q": chains.Q}
        for epoch in range(1, s.epochs + 1):
            if (epoch - 1) % s.rebuild == 0:
                liking = active(A, theta)
                mean = liking.sum(axis=1) / np.maximum(row_sizes(liking), 1)
                perfect = liking.multiply(B > 0)
                classes = friend_classes(data, perfect, liking, active(B, theta))
                if not s.dislikes_last:
                    classes[2] = csr_array(R.shape, dtype=np.float32)
                rest, perfect = rest_of(sum(classes, R)), binary(perfect)
            (joint, cosine), (positive, _), (negative, _) = (
                sample_entries(items, u, rng) for items in classes
            )
            c, slope = friend_scale(cosine, theta[u], mean[u])
            loss = chains.epoch(
                epoch, [joint, positive, rest.sample(u, rng), negative], {0: c}, rng
            )

            rate, (pairs, gaps) = (
                falling_rate(s.rate, epoch, s.epochs),
                chains.gaps(chains.i, joint),
            )
            summed = np.bincount(u[pairs], slope[pairs] * scale_gradient(c[pairs], gaps), data.m)
            dtheta = summed / np.maximum(np.bincount(u[pairs], minlength=data.m), 1)
            moved = theta - rate * (dtheta + THRESHOLD_PENALTY * theta)
            theta = np.where(row_sizes(classes[0]) > 0, np.clip(moved, 0, mean), theta)
            counts = row_sizes(perfect)[:, None]
            P -= rate * s.pull * (counts * P - perfect @ P) / np.maximum(counts, 1)
            yield Progress("train", epoch, s.epochs, {"loss": loss})
