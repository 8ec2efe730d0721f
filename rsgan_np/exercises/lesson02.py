"""Marking lesson 2: BPR."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.activations import sigmoid
from rsgan_np.layers.bpr import bpr_backward, bpr_forward
from rsgan_np.layers.gradcheck import numeric_gradient, relative_error

REPEATS = "Repeated indices are lost: `d[rows] += x` keeps one term for each row. Use np.add.at."
DISTINCT = np.array([[0, 2], [1, 3], [4, 0]])  # the rows are u, i and j
REPEATED = np.array([[0, 2, 0, 0, 1], [1, 1, 3, 1, 4], [4, 0, 4, 2, 3]])


def triplet_cases(rng: np.random.Generator) -> list[tuple]:
    P, Q = rng.normal(size=(3, 4)), rng.normal(size=(5, 4))
    return [(P, Q, *DISTINCT, 0.0), (P, Q, *REPEATED, 0.0), (P, Q, *REPEATED, 0.3)]


def add_once(table: Array, rows: Array, values: Array) -> None:
    table[rows] += values


def gradients(*case: Array, add: Callable = np.add.at, j_sign: int = -1, decay: int = 1) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    P, Q, u, i, j, lam = case
    dx = bpr_backward(1, np.vecdot(P[u], Q[i] - Q[j]))[:, None]
    dP, dQ = np.zeros_like(P), np.zeros_like(Q)
    add(dP, u, dx * (Q[i] - Q[j]) + decay * lam * P[u])
    add(dQ, i, dx * P[u] + decay * lam * Q[i])
    add(dQ, j, j_sign * dx * P[u] + decay * lam * Q[j])
    return dP, dQ


def differences(f: Callable[[Array], float], x: Array, h: float) -> Array:
    return numeric_gradient(lambda: f(x), x, h)


def one_sided(f: Callable[[Array], float], x: Array, h: float) -> Array:
    nudges = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + nudge) - f(x)) / h for nudge in nudges], x.shape)


def steps_in_float32() -> tuple[str, str]:
    x, errors = np.linspace(-3, 3, 50, dtype=np.float32), {}
    for step in ("1e-2", "1e-5", "1e-7"):
        h = float(step)
        slope = (bpr_forward(x + h)[0] - bpr_forward(x - h)[0]) / (2 * h)
        errors[step] = relative_error(bpr_backward(1, x), slope)
    measured = ", ".join(f"error {error:.0e} with step {step}" for step, error in errors.items())
    return min(errors, key=errors.__getitem__), measured


EXERCISES = [
    Exercise(
        "bpr_slope",
        ("slope",),
        lambda rng: [(rng.normal(0, 2, 3),), (np.array([-1000.0, 0.0, 1000.0]),)],
        partial(bpr_backward, 1),
        "Write l(x) as log(1 + e^-x), and use the chain rule.",
        {"That is -sigmoid(x). The push should fade as the margin grows.": lambda x: -sigmoid(x)},
    ),
    Exercise(
        "bpr_gradients",
        ("dP", "dQ"),
        triplet_cases,
        gradients,
        "Find dx (B,) first, then each triplet's three rows, then add those into the tables.",
        {
            REPEATS: partial(gradients, add=add_once),
            "q_j enters the margin with a minus sign.": partial(gradients, j_sign=1),
            "The penalty is missing: each use of a row adds lam times that row.": partial(
                gradients, decay=0
            ),
            "The slope of (lam / 2) |p|^2 is lam p: the 2 cancels.": partial(gradients, decay=2),
        },
    ),
    Exercise(
        "central_differences",
        ("dx",),
        lambda rng: [
            (lambda x: np.sum(x**3), np.array([1.0, 2.0]), 0.1),
            (lambda x: np.sin(np.sum(x**2)), rng.normal(size=(2, 3)), 0.01),
        ],
        differences,
        "Nudge one entry at a time, by +h and by -h, and put it back before the next.",
        {"That is a one-sided difference. Compare f(x + h) with f(x - h).": one_sided},
    ),
    Exercise(
        "bias_gradient",
        ("db",),
        lambda rng: [(rng.normal(size=5), *rows[1:]) for rows in (DISTINCT, REPEATED)],
        lambda b, i, j: differences(lambda b: bpr_forward(b[i] - b[j])[0].sum(), b, 1e-5),
        "Take one pair whose order is badly wrong. How hard should it push, and how hard does it?",
    ),
    Prediction(
        "best_step",
        ("1e-2", "1e-5", "1e-7"),
        steps_in_float32,
        "Float32 keeps about 7 digits. How many are left in f(x + h) - f(x - h)?",
    ),
]
