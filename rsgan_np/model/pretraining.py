"""Pretraining the CDAE to restore each user's seeded friends from a corrupted copy."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Array, Params, Sparse, batches, binary_matrix, pairs_of
from rsgan_np.layers.activations import sigmoid, softplus
from rsgan_np.layers.cdae import cdae_backward, cdae_forward, corrupt
from rsgan_np.layers.optimisers import Adam, must_not_diverge
from rsgan_np.model.settings import RSGANSettings


def reconstruction(
    params: Params, x: Sparse, users: Array, target: Sparse, at: Sparse | None = None
) -> tuple[float, Params]:
    """Cross-entropy per user and its gradients: over all of `target`, or at the entries of `at`."""
    c, cache = cdae_forward(params, x, users, at)
    y = target.toarray() if at is None else target[pairs_of(at)]
    loss = (np.sum(softplus(c)) - np.vdot(y, c)) / len(users)
    dc = (sigmoid(c) - y) / len(users)
    if at is not None:
        dc = csr_array((dc, at.indices, at.indptr), at.shape)
    return float(loss), cdae_backward(dc, cache)


def ones_and_some_zeros(target: Sparse, zeros: int, rng: np.random.Generator) -> Sparse:
    """The entries of `target`, and about `zeros` more in each row."""
    rows = np.repeat(np.arange(target.shape[0]), zeros)
    return target + binary_matrix(rows, rng.integers(target.shape[1], size=len(rows)), target.shape)


def pretrain(
    params: Params, inputs: Sparse, targets: Sparse, s: RSGANSettings, rng: np.random.Generator
) -> Iterator[float]:
    """Train `params` in place, and yield each epoch's loss per user."""
    m = inputs.shape[0]
    adam = Adam(params, s.pretrain_rate)
    for _ in range(s.pretrain_epochs):
        total = 0.0
        with must_not_diverge(params.values(), "pretrain_rate"):
            # Eight steps per epoch at any size, since every step updates every weight.
            for users in batches(rng.permutation(m).astype(np.int32), -(-m // 8)):
                x, target = corrupt(inputs[users], s.corruption, rng), targets[users]
                at = ones_and_some_zeros(target, s.zeros, rng) if s.zeros else None
                loss, grads = reconstruction(params, x, users, target, at)
                adam.step(grads)
                total += loss * len(users)
        yield total / m
