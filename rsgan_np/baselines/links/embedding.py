"""How DeepWalk and LINE turn their vectors into scores. The RSGAN paper does not say."""

from dataclasses import dataclass

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.interface.settings import NOT_NEGATIVE, BaseSettings, setting
from rsgan_np.tasks.links.base import LinkModel


@dataclass(frozen=True)
class EmbeddingSettings(BaseSettings):
    dimensions: int = setting(256, "length of a user's vector")
    fame: float = setting(0.1, "weight of log(1 + followers) in a score", NOT_NEGATIVE)


class Embedding(LinkModel):
    """Unit vectors forget how many followers a user has, so the score adds that to the cosine."""

    def scores(self, users: Array) -> Array:
        Z, followers = self.params["Z"], self.data.likes.sum(axis=0)
        return Z[users] @ Z.T + self.settings.fame * np.log1p(followers)
