"""Marking lesson 10: does it work?"""

from functools import partial

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.exercises.marking import Exercise, Prediction

EXAMPLE = np.array([0.21, 0.32, 0.28]), np.array([0.20, 0.30, 0.25]), 4.30


def interval(a: Array, b: Array, t: float, ddof: int = 1, paired: bool = True) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    variance = np.var(a - b, ddof=ddof) if paired else a.var(ddof=ddof) + b.var(ddof=ddof)
    return np.mean(a - b), t * np.sqrt(variance / len(a))


def best_of_twenty() -> tuple[str, str]:
    best = np.random.default_rng(0).normal(0.2, 0.005, (10_000, 20)).max(axis=1).mean()
    return f"{best:.3f}", f"the best of twenty is {best:.4f} on average"


EXERCISES = [
    Exercise(
        "paired_interval",
        ("mean", "half"),
        lambda rng: [EXAMPLE, (*rng.random((2, 5)), 2.78)],
        interval,
        "Case 1 is the lesson's example. The standard error divides s by the root of N.",
        {
            "Divide the squares by N - 1: NumPy needs ddof=1.": partial(interval, ddof=0),
            "The cases are paired: subtract first, then take the variance.": partial(
                interval, paired=False
            ),
        },
    ),
    Exercise(
        "reported_score",
        ("score",),
        lambda rng: [tuple(rng.normal(0.2, 0.01, (2, 20, 5))) for _ in range(5)],
        lambda validation, test: test[validation.mean(axis=1).argmax()].mean(),
        "Which pairs may have a say in the choice of a setting?",
    ),
    Prediction(
        "best_of_twenty",
        ("0.200", "0.209", "0.230"),
        best_of_twenty,
        "How many standard deviations does a normal error pass about once in twenty tries?",
    ),
]
