"""RSGAN for ratings: the same generator, and another discriminator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import vstack

from rsgan_np.arrays import Sparse, batches, entries_at, scaled
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Progress
from rsgan_np.interface.settings import NOT_NEGATIVE, WIDEST, setting
from rsgan_np.model.generator import BLOCK
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.model.settings import GeneratorSettings
from rsgan_np.tasks.ratings.base import RatingModel
from rsgan_np.tasks.ratings.discriminator import StarDiscriminator, StarSettings

REFRESH = 20  # every this many epochs, and after the last, the generator's friends are read again


@dataclass(frozen=True)
class RatingSettings(GeneratorSettings, StarSettings):
    """The generated friends can enter in three ways, alone or together."""

    candidates: int = setting(256, "generated friends per user", most=WIDEST)
    damping: float = setting(7.0, "added to the weights in the vote; 0 for no vote", NOT_NEGATIVE)
    soreg: float = setting(0.0, "weight of the pull between friends' vectors", NOT_NEGATIVE)
    sorec: float = setting(0.0, "weight of predicting friends from the factors", NOT_NEGATIVE)

    # RSGAN's loop asks for these. There are no quads, and no likes to hold back.
    weight_iz = weight_zj = weight_ij = history_power = held_back = 0.0


class RatingRSGAN(RatingModel, RSGAN):
    """The generator sees which items each user rated. Its friends then help to say how highly."""

    Settings: ClassVar[Any] = RatingSettings
    settings: Any
    votes = False  # for items, that is

    def make_discriminator(self, data: Dataset, rng: np.random.Generator) -> Any:
        self.friends = self.generated_friends()
        return StarDiscriminator(self.stars, lambda: self.friends, self.settings, rng)

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        for progress in super().learn(data, rng):
            if progress.stage == "train" and (progress.epochs - progress.epoch) % REFRESH == 0:
                self.friends = self.generated_friends()
            yield progress

    def generated_friends(self) -> Sparse:
        """w_uv (m, m) is the root of p(v|u), scaled so that the likeliest friend has 1."""
        m, rows = self.data.m, []
        for users in batches(np.arange(m, dtype=np.int32), BLOCK):
            friends, p = self.generator.likeliest(users, self.settings.candidates)
            rows.append(scaled(entries_at(friends, m, np.sqrt(p / p[:, :1].clip(1e-30)))))
        return vstack(rows, format="csr").sorted_indices()
