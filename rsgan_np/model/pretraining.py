"""Pretraining the CDAE to restore each user's seeded friends from a corrupted copy."""

import math
from collections.abc import Iterator

import numpy as np

from rsgan_np.arrays import Array, Params, Sparse, batches, binary_matrix, filled, pairs_of
from rsgan_np.layers.cdae import cdae_backward, cdae_forward, corrupt
from rsgan_np.layers.entropy import cross_entropy
from rsgan_np.layers.optimisers import Adam, must_not_diverge

CORRUPTION, RATE = 0.5, 0.01  # the share of the input that is dropped, and Adam's learning rate
STEPS = 8  # in an epoch, at any size of data, since every step updates every weight
# Counting all the zeros of the targets costs m^2, so the loss counts a sample of each row's.
ZEROS_FOR_CANDIDATES = 60  # the CDAE then only has to order a few hundred users
ZEROS_FOR_EVERYONE = 200  # it has to rank its seeds above all users
FEW_USERS = 4000  # up to this many, ranking all users can afford all the zeros


def reconstruction(
    params: Params, x: Sparse, users: Array, target: Sparse, at: Sparse | None = None
) -> tuple[float, Params]:
    """Cross-entropy per user and its gradients: over all of `target`, or at the entries of `at`."""
    c, cache = cdae_forward(params, x, users, at)
    y = target.toarray() if at is None else target[pairs_of(at)]
    losses, slopes = cross_entropy(c, y)
    loss, dc = losses.sum() / len(users), slopes / len(users)
    if at is not None:
        dc = filled(at, dc)
    return float(loss), cdae_backward(dc, cache)


def ones_and_some_zeros(target: Sparse, zeros: int, rng: np.random.Generator) -> Sparse:
    """The entries of `target`, and about `zeros` more in each row."""
    rows = np.repeat(np.arange(target.shape[0]), zeros)
    return target + binary_matrix(rows, rng.integers(target.shape[1], size=len(rows)), target.shape)


def zeros_to_count(m: int, candidates: int = 0) -> int:
    """How many zeros of each row the loss counts. 0 stands for all of them."""
    if candidates:
        return ZEROS_FOR_CANDIDATES
    return ZEROS_FOR_EVERYONE if m > FEW_USERS else 0


def pretrain(
    params: Params,
    inputs: Sparse,
    targets: Sparse,
    epochs: int,
    zeros: int,
    rng: np.random.Generator,
    corruption: float = CORRUPTION,
    rate: float = RATE,
) -> Iterator[float]:
    """Train `params` in place, and yield each epoch's loss per user.

    The loss counts about `zeros` of the zeros in each row of `targets`; all of them if that is 0.
    """
    m, adam = inputs.shape[0], Adam(params, rate)
    for _ in range(epochs):
        total = 0.0
        with must_not_diverge(params.values(), "pretrain_rate"):
            for users in batches(rng.permutation(m).astype(np.int32), math.ceil(m / STEPS)):
                x, target = corrupt(inputs[users], corruption, rng), targets[users]
                at = ones_and_some_zeros(target, zeros, rng) if zeros else None
                loss, grads = reconstruction(params, x, users, target, at)
                adam.step(grads)
                total += loss * len(users)
        yield total / m
