"""What the baselines with neural networks or embeddings have in common."""

import numpy as np

from rsgan_np.arrays import Array, Sparse, batches, row_sizes


def glorot(inputs: int, outputs: int, rng: np.random.Generator) -> Array:
    """Uniform weights (inputs, outputs) that keep the variance of a signal about the same."""
    return (6 / (inputs + outputs)) ** 0.5 * (2 * rng.random((inputs, outputs), np.float32) - 1)


def user_batches(R: Sparse, count: int, size: int, rng: np.random.Generator) -> list[Array]:
    """Up to `count` random users who have a training pair, in batches."""
    return batches(rng.permutation(np.flatnonzero(row_sizes(R)).astype(np.int32))[:count], size)
