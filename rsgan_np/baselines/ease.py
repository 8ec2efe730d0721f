"""EASE (Steck 2019): ridge regression of each item's column of R on all the other columns.

With C = (R^T R + lambda I)^-1, the scores are R - R C / diag(C). Since R C is also
(R R^T + lambda I)^-1 R, it is enough to invert whichever of the two matrices is smaller.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rsgan_np.arrays import Array, Sparse, batches
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError, arg
from rsgan_np.interface.idle import through_friends
from rsgan_np.interface.recommender import Progress, Recommender
from rsgan_np.interface.settings import BaseSettings, Range, setting

MAX_SIDE = 20_000  # the inverse then takes 1.6 GB
PENALTIES: Range = "from 1 to 1e6", lambda x: 1 <= x <= 1e6  # beyond, float32 is too coarse


@dataclass(frozen=True)
class EASESettings(BaseSettings):
    penalty: float = setting(120.0, "lambda, on the item-to-item weights", PENALTIES)


def ridge_inverse(X: Sparse, penalty: float) -> Array:
    """(X X^T + penalty I)^-1, by Cholesky and in place."""
    from scipy.linalg import lapack  # slow to import, and only training needs it

    gram = (X @ X.T).toarray()
    gram[np.diag_indices_from(gram)] += penalty
    factor, failed = lapack.spotrf(gram.T, overwrite_a=True)
    if failed:
        raise InputError(f"EASE's matrix is too near singular: raise {arg('penalty')}")
    inverse = lapack.spotri(factor, overwrite_c=True)[0].T  # only its lower triangle
    for start in range(0, len(inverse), 256):
        block = slice(start, start + 256)
        inverse[block, start:] += np.tril(inverse[start:, block], -1).T
    return inverse


class EASE(Recommender):
    STATE = ("params",)
    Settings = EASESettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        if min(data.m, data.n) > MAX_SIDE:
            raise InputError(
                f"EASE needs at most {MAX_SIDE:,} users or at most {MAX_SIDE:,} items, and there "
                f"are {data.m:,} and {data.n:,}. Use {arg('model', 'bpr-hard')}"
            )
        R, penalty = data.likes, self.settings.penalty
        inverse = ridge_inverse(R if data.m < data.n else R.T.tocsr(), penalty)
        self.params = {"inverse": inverse}
        if data.m < data.n:  # lambda C = I - R^T R C
            blocks = batches(np.arange(data.m), 256)
            explained = sum(R[b].multiply(self.rows_of_RC(b)).sum(axis=0) for b in blocks)
            self.params["diagonal"] = np.asarray((1 - explained) / penalty, np.float32)
        else:
            self.params["diagonal"] = inverse.diagonal().copy()
        yield Progress("train", 1, 1)

    def rows_of_RC(self, users: Array) -> Array:
        R, inverse = self.data.likes, self.params["inverse"]
        return inverse[users] @ R if self.data.m < self.data.n else R[users] @ inverse

    @through_friends
    def scores(self, users: Array) -> Array:
        scores = np.divide(self.rows_of_RC(users), -self.params["diagonal"], order="C")
        scores[self.data.likes[users].nonzero()] += 1
        return scores
