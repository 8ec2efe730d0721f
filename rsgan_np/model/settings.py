"""RSGAN's settings. The defaults are the preset `tuned`; `paper` is a set of other values."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rsgan_np.arrays import row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.settings import NOT_NEGATIVE, SHARE, SWITCH, BaseSettings, changed, setting

USUAL_HISTORY = 35  # training pairs of a user whose quads get b as it is set


def batch_rule(data: Dataset, s: Any, most: int = 512) -> int:
    """`most`, or fewer if one row would then get over 16 summed gradients at once."""
    busiest = max(row_sizes(data.likes).max(), data.likes.sum(axis=0).max(), 1)
    return int(np.clip(16 * data.likes.nnz / busiest, 1, most))


def negatives_rule(data: Dataset, s: Any) -> int:
    """Fewer where a hard negative overfits (few pairs) or is a future like (few items)."""
    most = 32 if data.likes.nnz > 100 * data.m else 16
    return max(1, min(most, data.likes.nnz // 1500, data.n // 150))


def penalty_rule(data: Dataset, s: Any, most: float = 0.04) -> float:
    """A user's row pays once for each of their pairs, so long histories need less."""
    return most * min(1, 7.5 * (data.m / max(data.likes.nnz, 1)) ** 0.5)


def weight_iz_rule(data: Dataset, s: Any, most: float = 0.1) -> float:
    """Only a hard j gives z a push up that can balance this push down."""
    return most * min(1, s.negatives / 10)


def weight_zj_rule(data: Dataset, s: Any) -> float:
    """Short histories multiply b. Where most are short, friends' items would drown the rest."""
    return float(np.clip(np.median(row_sizes(data.likes)) / 300, 0.05, 0.1))


def seeds_rule(data: Dataset, s: Any) -> int:
    """30, or fewer in a club so small that 30 would be most of its members."""
    return max(3, min(30, data.m // 8))


def circle_rule(data: Dataset, s: Any) -> int:
    """A quarter of the candidates: D gains more from many fair friends than from a few best."""
    return max(1, min(s.candidates or data.m, data.m) // 4)


@dataclass(frozen=True)
class SGDSettings(BaseSettings):
    """Rows of vectors that are trained by SGD."""

    factors: int = setting(50, "length of each user's and item's vector", most=4096)
    epochs: int = setting(60, "passes over the training pairs")
    rate: float = setting(0.1, "SGD rate of the vectors; it falls linearly to 0")
    batch: int = setting(batch_rule, "training pairs per step")
    penalty: float = setting(penalty_rule, "lambda, on each row that a step touches", NOT_NEGATIVE)


@dataclass(frozen=True)
class FactorSettings(SGDSettings):
    """The discriminator, which without friends is BPR."""

    negatives: int = setting(
        negatives_rule, "j is the highest-scored of this many draws", most=1024
    )


@dataclass(frozen=True)
class QuadSettings(FactorSettings):
    """The discriminator with friends' items."""

    weight_iz: float = setting(
        weight_iz_rule, "a: weight of own item over friend's item", NOT_NEGATIVE
    )
    weight_zj: float = setting(0.3, "b: weight of friend's item over negative", NOT_NEGATIVE)
    weight_ij: float = setting(1.0, "c: weight of own item over negative", NOT_NEGATIVE)
    history_power: float = setting(
        0.5, f"b is multiplied by ({USUAL_HISTORY} / user's pairs) to this", NOT_NEGATIVE
    )


@dataclass(frozen=True)
class GeneratorSettings(BaseSettings):
    """The generator, and its side of the game."""

    seeds: int = setting(seeds_rule, "seeded friends per user; 0 for none", NOT_NEGATIVE, most=4096)
    perfect_friends: bool = setting(False, "also seed users near in likes and dislikes", SWITCH)
    seed_passes: int = setting(1, "skip-gram passes over the walks")
    hidden: int = setting(32, "hidden units of the CDAE", most=4096)
    pretrain_epochs: int = setting(15, "the CDAE's passes over the seeds", NOT_NEGATIVE)
    sharpness: float = setting(0.2, "starting weight of the CDAE's logit; 0 for none", NOT_NEGATIVE)

    candidates: int = setting(
        256, "possible friends per user; 0 for everyone, with no vote", NOT_NEGATIVE, most=4096
    )

    frozen: bool = setting(False, "the generator does not learn from Eq. 8", SWITCH)
    generator_start: int = setting(10, "the first epoch in which the generator learns")
    generator_rate: float = setting(0.001, "Adam rate of the CDAE in the game", NOT_NEGATIVE)
    h_rate: float = setting(0.3, "SGD rate of log H", NOT_NEGATIVE)
    tau: float = setting(1.0, "temperature of both Gumbel-Softmax layers")
    epsilon: float = setting(0.1, "Eq. 5 drops friends under this share of the best", SHARE)
    circle: int = setting(circle_rule, "p(v|u) should spread as widely as over this many equals")
    diversity: float = setting(0.5, "weight of the penalty for a narrower p(v|u)", NOT_NEGATIVE)
    centre: bool = setting(True, "Eq. 8 scores with p_u less the mean user's vector", SWITCH)


@dataclass(frozen=True)
class RSGANSettings(GeneratorSettings, QuadSettings):
    """The whole model. With the vote beside it, D does best with other values than alone."""

    epochs: int = changed(QuadSettings, "epochs", 40)
    rate: float = changed(QuadSettings, "rate", 0.15)
    batch: int = changed(QuadSettings, "batch", partial(batch_rule, most=1024))
    penalty: float = changed(QuadSettings, "penalty", partial(penalty_rule, most=0.055))
    weight_iz: float = changed(QuadSettings, "weight_iz", partial(weight_iz_rule, most=0.25))
    weight_zj: float = changed(QuadSettings, "weight_zj", weight_zj_rule)
    history_power: float = changed(QuadSettings, "history_power", 1.0)

    vote: bool = setting(True, "add the friends' vote to the score", SWITCH)
    held_back: float = setting(0.1, "most of the likes that train the vote's weights", SHARE)


PRESETS: dict[str, dict[str, Any]] = {
    "tuned": {},
    "paper": {
        "candidates": 0,
        "vote": False,
        "epochs": 60,
        "batch": 512,
        "seed_passes": 3,
        "hidden": 200,
        "rate": 0.01,  # the paper gives none; validation on LastFM chose this
        "penalty": 0.001,
        "negatives": 1,
        "weight_iz": 1.0,
        "weight_zj": 1.0,
        "weight_ij": 0.0,
        "history_power": 0.0,
        "perfect_friends": True,
        "tau": 0.2,
        "epsilon": 1e-4,
        "sharpness": 1.0,
        "generator_start": 1,
        "diversity": 0.0,
        "centre": False,
    },
}
