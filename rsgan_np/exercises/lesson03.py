"""Marking lesson 3: quads."""

from functools import partial

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.activations import sigmoid
from rsgan_np.layers.bpr import bpr_forward
from rsgan_np.layers.gradcheck import numeric_gradient

EXAMPLE = np.array([[[1.0, 1]], [[2, 0]], [[0, 0]], [[0, 1]]])  # the lesson's p, q_i, q_z and q_j


def quad_cases(rng: np.random.Generator) -> list[tuple]:
    rows, paper, mixed = rng.normal(size=(4, 5, 3)), (1, 1, 0), (0.3, 0.6, 0.9)
    return [(*EXAMPLE, paper, 0), (*rows, paper, 0), (*rows, mixed, 0), (*rows, mixed, 0.2)]


def slopes(*x: Array, weights: tuple = (1, 1, 0), up: int = 1, down: int = 1) -> Array:
    """The loss's gradient for the three scores. `up` and `down` scale the two forces on z."""
    (x_ui, x_uz, x_uj), (a, b, c) = x, weights
    iz, zj, ij = a * sigmoid(x_uz - x_ui), b * sigmoid(x_uj - x_uz), c * sigmoid(x_uj - x_ui)
    return np.array([-iz - ij, down * iz - up * zj, zj + ij])


def gradients(*case: Array, third: int = 1, decay: int = 1, **forces: int) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    p, q, (a, b, c), lam = case[0], np.array(case[1:4]), case[4], decay * case[5]
    dx = slopes(*np.vecdot(p, q), weights=(a, b, third * c), **forces)[:, :, None]
    return np.sum(dx * q, axis=0) + lam * p, *(dx * p + lam * q)


def soft_item_gradient(p: Array, Q: Array, i: int, z: Array) -> Array:
    return numeric_gradient(lambda: float(bpr_forward(Q[i] @ p - z @ Q @ p)[0]), z)


def where_forces_balance() -> tuple[str, str]:
    x_uz = np.linspace(-8, 8, 1601)
    force = slopes(np.full_like(x_uz, 4), x_uz, np.full_like(x_uz, -4), weights=(0.1, 1, 0))[1]
    rest = x_uz[np.abs(force).argmin()]
    return f"{rest:.0f}", f"the forces balance at {rest:.2f}"


EXERCISES = [
    Exercise(
        "quad_gradients",
        ("dp", "dq_i", "dq_z", "dq_j"),
        quad_cases,
        gradients,
        "Case 1 is the lesson's table: print your values beside it. Case 3 adds weights, 4 lam.",
        {
            "x_uz is in two margins: the force down from i is missing.": partial(gradients, down=0),
            "x_uz is in two margins: the force up from j is missing.": partial(gradients, up=0),
            "x_uz is subtracted in x_ui - x_uz, so d_iz reaches it with a minus sign.": partial(
                gradients, down=-1
            ),
            "The third comparison, of i with j, is missing.": partial(gradients, third=0),
            "The penalty is missing: add lam times each row.": partial(gradients, decay=0),
        },
    ),
    Exercise(
        "score_slopes",
        ("dx_ui", "dx_uz", "dx_uj"),
        lambda rng: [tuple(rng.normal(size=(3, 4)))],
        slopes,
        "The three slopes must sum to zero. A value that is used twice gets two gradients.",
    ),
    Exercise(
        "soft_item_gradient",
        ("dz",),
        lambda rng: [(rng.normal(size=3), rng.normal(size=(5, 3)), 2, rng.dirichlet(np.ones(5)))],
        soft_item_gradient,
        "Find dx_uz, which is one number, first. Then how does x_uz change with z[k]?",
        {
            "The sigmoid's argument is reversed: l'(x) = -sigmoid(-x).": lambda p, Q, i, z: (
                sigmoid(Q[i] @ p - z @ Q @ p) * (Q @ p)
            )
        },
    ),
    Prediction(
        "resting_score",
        ("0", "1", "3", "5"),
        where_forces_balance,
        "Far below 0, sigmoid(t) is about e^t. Set the two forces equal, and take logarithms.",
    ),
]
