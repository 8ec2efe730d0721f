"""TBPR (Wang et al. 2016): friends' items are ranked by whether the tie is strong or weak."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np.arrays import Array, Sparse, binary_matrix, pairs_of, row_sizes
from rsgan_np.baselines.chains import (
    Chains,
    ThresholdSettings,
    rest_of,
    sample_entries,
    scale_gradient,
    without,
)
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.row_sets import Sets
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.interface.settings import SWITCH, changed, setting
from rsgan_np.layers.optimisers import falling_rate

THRESHOLD_PENALTY = 0.01


@dataclass(frozen=True)
class TBPRSettings(ThresholdSettings):
    penalty: float = changed(ThresholdSettings, "penalty", 0.07)
    strong_first: bool = setting(True, "rank strong ties' items over weak ties'", SWITCH)
    learn_threshold: bool = setting(False, "if not, it is the median tie, and c is 1", SWITCH)


def tie_strengths(links: Sparse) -> Array:
    """For each link, in row order, the Jaccard index of the users that its two ends follow."""
    u, v = pairs_of(links)
    sets, blocks = Sets(links), np.array_split(np.arange(links.nnz), 1 + links.nnz // 10_000)
    shared = np.concatenate([row_sizes(sets.common(u[b], v[b])) for b in blocks])
    return shared / (row_sizes(links)[u] + row_sizes(links)[v] - shared)


def tie_classes(R: Sparse, links: Sparse, is_strong: Array) -> list[Sparse]:
    """The new items held by both kinds of tie, by weak ties only, and by strong ties only."""
    u, v = pairs_of(links)
    weak, strong = (
        without(binary_matrix(u[kind], v[kind], links.shape) @ R, R)
        for kind in (~is_strong, is_strong)
    )
    return [weak.multiply(strong), without(weak, strong), without(strong, weak)]


def tie_scale(theta: float, weak: float, strong: float) -> tuple[float, float]:
    """The c between the two kinds, given their mean strengths; and its slope by theta."""
    g = (strong - theta) * (theta - weak)
    return g / (1 + g), (strong + weak - 2 * theta) / (1 + g) ** 2


class TBPR(FactorModel):
    """Own > both kinds > one kind > the other kind > the rest."""

    STATE = ("params",)
    Settings = TBPRSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s, R = self.settings, data.likes
        ties = tie_strengths(data.links)
        theta = float(np.median(ties)) if len(ties) else 0.0
        rest, chains = rest_of(R + data.links @ R), Chains(R, s, rng)
        self.params = {"P": chains.P, "Q": chains.Q}
        for epoch in range(1, s.epochs + 1):
            if epoch == 1 or (s.learn_threshold and (epoch - 1) % s.rebuild == 0):
                classes = tie_classes(R, data.links, ties > theta)
                kinds = ties[ties <= theta], ties[ties > theta]
                weak, strong = (float(kind.mean()) if len(kind) else theta for kind in kinds)
            both, *single = (sample_entries(items, chains.u, rng)[0] for items in classes)
            upper, lower = single[::-1] if s.strong_first else single
            c, slope = tie_scale(theta, weak, strong) if s.learn_threshold else (1, 0)
            loss = chains.epoch(
                epoch, [both, upper, lower, rest.sample(chains.u, rng)], {2: c}, rng
            )
            if s.learn_threshold:
                _, gaps = chains.gaps(upper, lower)
                dtheta = slope * float(scale_gradient(c, gaps).sum()) / max(len(gaps), 1)
                rate = falling_rate(s.rate, epoch, s.epochs)
                theta -= rate * (dtheta + THRESHOLD_PENALTY * theta)
                theta = min(max(theta, weak), strong)
            yield Progress("train", epoch, s.epochs, {"loss": loss, "threshold": theta})
