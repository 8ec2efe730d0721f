"""Marking lesson 4: seeded friends."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from rsgan_np.arrays import Array
from rsgan_np.data.toy import toy, toy_tastes
from rsgan_np.exercises.lesson02 import REPEATS, add_once
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.skipgram import skipgram_backward, skipgram_forward

EXAMPLE = np.array([[1.0, 1], [1, 1], [1, 0]])
LARGER = np.array([[1.0, 1, 0, 1, 0], [0, 1, 1, 0, 0], [0, 1, 0, 0, 0], [1, 0, 1, 1, 1]])


def item_step(R: Array) -> Array:
    return np.einsum("ui,vi,u,i->uv", R, R, 1 / R.sum(axis=1).clip(1), 1 / R.sum(axis=0).clip(1))


def like_cases(rng: np.random.Generator) -> list[tuple]:
    with_dead_ends = np.pad(rng.integers(2, size=(5, 6)), (0, 1)).astype(float)
    return [(EXAMPLE,), (LARGER,), (with_dead_ends,)]


def skipgram_cases(rng: np.random.Generator) -> list[tuple]:
    Z, C = rng.normal(size=(2, 5, 3))
    y = np.array([1.0, 1, 0, 0])
    return [(Z, C, 2, np.array(targets), y) for targets in ([0, 3, 1, 4], [3, 3, 1, 3])]


def gradients(
    Z: Array, C: Array, u: int, targets: Array, y: Array, add: Callable = np.add.at, label: int = 1
) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    dz, dc = skipgram_backward(skipgram_forward(Z[[u]], C[targets][None], label * y, np.ones(1))[1])
    dZ, dC = np.zeros_like(Z), np.zeros_like(C)
    dZ[u] = dz[0]
    add(dC, targets, dc[0])
    return dZ, dC


def twelve_link_steps() -> tuple[str, str]:
    A, taste = toy().links.toarray(), toy_tastes()
    M, mates = A / A.sum(axis=1, keepdims=True), taste[:, None] == taste
    home = {hops: np.linalg.matrix_power(M, hops)[mates].sum() / len(M) for hops in (1, 3, 12)}
    measured = ", ".join(f"{share:.0%} after {hops}" for hops, share in home.items())
    return f"{round(home[12], 1):.0%}", measured


EXERCISES = [
    Exercise(
        "item_step",
        ("T",),
        like_cases,
        item_step,
        "Multiply user -> item (m, n) by item -> fan (n, m). The rows of each must sum to 1.",
        {
            "That counts all shared items alike. Divide each by its number of fans.": lambda R: (
                R @ R.T / (R @ R.T).sum(axis=1, keepdims=True).clip(1)
            )
        },
    ),
    Exercise(
        "skipgram_gradients",
        ("dZ", "dC"),
        skipgram_cases,
        gradients,
        "Find the logits' gradient (K,) first. Only row u of dZ is not zero.",
        {
            REPEATS: partial(gradients, add=add_once),
            "The gradient of a logit is prediction minus label.": partial(gradients, label=0),
        },
    ),
    Exercise(
        "nearest_users",
        ("nearest",),
        lambda rng: [(rng.normal(size=(8, 3)) * np.arange(1, 9)[:, None], 3)],
        lambda Z, k: np.argsort(cdist(Z, Z, "cosine"), axis=1)[:, 1 : k + 1],
        "Print the length of each user's row of `unit`. What should it be?",
    ),
    Prediction(
        "after_twelve_hops",
        ("0%", "10%", "30%", "60%"),
        twelve_link_steps,
        "A walk that leaves can come back. Where is a walk that has forgotten its start?",
    ),
]
