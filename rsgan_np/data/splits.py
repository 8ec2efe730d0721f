"""Random splits of pairs into training, validation and test."""

from dataclasses import dataclass

import numpy as np

from rsgan_np.arrays import Sparse, binary_matrix, pairs_of
from rsgan_np.errors import InputError

VALIDATION_SHARE = 0.1  # of the pairs that are not test


@dataclass(frozen=True, eq=False)
class Split:
    """Three disjoint matrices that add up to the whole."""

    train: Sparse
    validation: Sparse
    test: Sparse


def split_pairs(matrix: Sparse, fold: int = 0, test_share: float = 0.2, seed: int = 0) -> Split:
    """Shuffle the pairs and take slice number `fold` as test. One seed's folds never overlap."""
    if not 0 <= test_share < 1:
        raise InputError(f"--test-share must be at least 0 and under 1, not {test_share}")
    folds = int(1 / test_share + 1e-9) if test_share else 1
    if not 0 <= fold < folds:
        raise InputError(f"--fold must be from 0 to {folds - 1}, not {fold}")
    order = np.random.default_rng(seed).permutation(matrix.nnz)
    start, stop = (int(edge * test_share * matrix.nnz + 1e-6) for edge in (fold, fold + 1))
    rest = np.r_[order[stop:], order[:start]]
    validation, train = np.split(rest, [int(VALIDATION_SHARE * len(rest))])
    rows, columns = pairs_of(matrix)
    parts = train, validation, order[start:stop]
    return Split(*(binary_matrix(rows[part], columns[part], matrix.shape) for part in parts))
