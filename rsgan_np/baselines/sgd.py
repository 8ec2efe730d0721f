"""What the baselines that step rows of vectors by SGD have in common."""

from dataclasses import dataclass

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.interface.settings import NOT_NEGATIVE, WIDEST, BaseSettings, setting
from rsgan_np.model.settings import batch_rule


@dataclass(frozen=True)
class SGDSettings(BaseSettings):
    factors: int = setting(50, "length of each user's and item's vector", most=WIDEST)
    epochs: int = setting(150, "passes over the training pairs")
    rate: float = setting(0.1, "SGD rate of the vectors; it falls linearly to 0")
    batch: int = setting(batch_rule, "training pairs per step")
    penalty: float = setting(0.04, "lambda, on each row that a step touches", NOT_NEGATIVE)


def random_vectors(count: int, length: int, rng: np.random.Generator) -> Array:
    return 0.01 * rng.standard_normal((count, length), np.float32)


def falling_rate(settings: SGDSettings, epoch: int) -> float:
    return settings.rate * (1 - (epoch - 1) / settings.epochs)
