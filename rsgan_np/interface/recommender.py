"""The interface that RSGAN and every baseline share, so that evaluation is written once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse, batches
from rsgan_np.data.build import as_dataset
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.interface.settings import BaseSettings


@dataclass(frozen=True)
class Progress:
    """One finished epoch. The model can score only after an epoch of the stage "train"."""

    stage: str
    epoch: int  # counted from 1
    epochs: int
    values: dict[str, float] = field(default_factory=dict)  # losses and the like


class Recommender(ABC):
    """A model supplies `Settings`, `learn` and `scores`."""

    Settings: ClassVar[type[BaseSettings]] = BaseSettings
    settings: Any  # `requested`, with its rules worked out for `data`
    data: Dataset
    params: Params  # all that `scores` needs beside the two above, and so all that is saved

    def __init__(self, **settings: Any) -> None:
        unknown = settings.keys() - {option.name for option in fields(self.Settings)}
        if unknown:
            raise InputError(f"{type(self).__name__} has no setting {min(unknown)!r}")
        self.requested = self.settings = self.Settings(**settings)

    @abstractmethod
    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        """Train from scratch, and yield after each epoch."""

    @abstractmethod
    def scores(self, users: Array) -> Array:
        """A new float32 array (B, n): how much each of the users (B,) should like each item."""

    def train(self, data: Dataset) -> Iterator[Progress]:
        """Train one epoch at a time, so that the caller can watch, validate or stop."""
        self.data, self.settings = data, self.requested.resolved(data)
        return self.learn(data, np.random.default_rng(self.settings.seed))

    def fit(self, likes: Any, links: Any = None) -> Self:
        """Train for all epochs on a Dataset, on sparse matrices, or on sequences of id pairs."""
        for _ in self.train(as_dataset(likes, links)):
            pass
        return self

    def top_items(self, users: Array, k: int, mask: Sparse) -> Array:
        """Each user's k best items outside their row of `mask`: (B, k), filled out with -1."""
        size = max(32, min(128, 5_000_000 // mask.shape[1]))  # a block's scores stay in the cache
        blocks = batches(np.asarray(users, np.int32), size)
        tops = [backend.top_k(self.scores(block), mask, block, k) for block in blocks]
        return np.vstack([np.empty((0, k), np.int32), *tops])

    def recommend(self, user: str | int, k: int = 10) -> list[tuple[str, float]]:
        """Up to k (item id, score), best first, without any item that the user has in the input."""
        if k < 1:
            raise InputError(f"k must be 1 or more, not {k}")
        users = np.array([self.data.find_user(str(user))], np.int32)
        scores = self.scores(users)
        top = backend.top_k(scores, self.data.known, users, min(k, self.data.n))[0]
        return [(self.data.item_ids[item], float(scores[0, item])) for item in top[top >= 0]]


class FactorModel(Recommender):
    """A model whose score is x_ui = p_u . q_i."""

    def scores(self, users: Array) -> Array:
        return self.params["P"][users] @ self.params["Q"].T
