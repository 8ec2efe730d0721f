"""BPR (Rendle et al. 2009): RSGAN's discriminator with no friends."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.interface.settings import changed
from rsgan_np.model.discriminator import Discriminator
from rsgan_np.model.settings import FactorSettings


class HardBPR(FactorModel):
    """Each negative is the highest-scored of several uniform draws."""

    STATE = ("params",)
    Settings = FactorSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        D = Discriminator(data.likes, self.settings, rng)
        self.params = {"P": D.P, "Q": D.Q}
        for epoch in range(1, self.settings.epochs + 1):
            yield Progress("train", epoch, self.settings.epochs, {"loss": D.epoch(epoch, rng)})


@dataclass(frozen=True)
class BPRSettings(FactorSettings):
    epochs: int = changed(FactorSettings, "epochs", 200)
    rate: float = changed(FactorSettings, "rate", 0.2)
    penalty: float = changed(FactorSettings, "penalty", 0.01)
    negatives: int = changed(FactorSettings, "negatives", 1)


class BPR(HardBPR):
    """Each negative is uniform."""

    Settings = BPRSettings
