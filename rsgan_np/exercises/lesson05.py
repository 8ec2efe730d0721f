"""Marking lesson 5: the CDAE."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, Params
from rsgan_np.exercises.lesson02 import REPEATS, add_once
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.activations import sigmoid
from rsgan_np.layers.gradcheck import numeric_gradient
from rsgan_np.layers.optimisers import Adam

# In the order of the backward pass, so that the first wrong array is the one reported.
SHAPES = {"b_out": (6,), "W_out": (6, 3), "b_hidden": (3,), "W_in": (6, 3), "V": (6, 3)}


def forward_cases(rng: np.random.Generator) -> list[tuple]:
    params = {name: rng.normal(size=shape) for name, shape in SHAPES.items()}
    x = 2.0 * (rng.random((4, 6)) < 0.5) + np.eye(4, 6)
    return [(params, x, np.array(users)) for users in ([1, 5, 0, 2], [0, 5, 0, 2])]


def forward(params: Params, x: Array, users: Array, personal: int = 1) -> tuple:
    h = sigmoid(x @ params["W_in"] + personal * params["V"][users] + params["b_hidden"])
    return h @ params["W_out"].T + params["b_out"], h


def backward_cases(rng: np.random.Generator) -> list[tuple]:
    return [(rng.normal(size=(4, 6)), *batch, forward(*batch)[1]) for batch in forward_cases(rng)]


def backward(
    *case: Any, slope: Callable = lambda h: h * (1 - h), add: Callable = np.add.at
) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    dc, params, x, users, h = case
    ds, dV = dc @ params["W_out"] * slope(h), np.zeros_like(params["V"])
    add(dV, users, ds)
    return dc.sum(axis=0), dc.T @ h, ds.sum(axis=0), x.T @ ds, dV


def tied_gradient(
    W: Array, x: Array, dc: Array, way_in: bool = True, way_out: bool = True
) -> Array:
    """The gradient by central differences. Switching off a use of W holds that use constant."""
    W_in, W_out = (W if nudged else W.copy() for nudged in (way_in, way_out))
    return numeric_gradient(lambda: np.sum(dc * (sigmoid(x @ W_in) @ W_out.T)), W)


def adam_cases(rng: np.random.Generator) -> list[tuple]:
    (w, dw, mu, root), zeros = rng.normal(size=(4, 3)), np.zeros(3)
    faint = np.array([3e-8, -1e-6, 1e-7])  # here epsilon decides the step
    firsts = [(w, gradient, zeros, zeros, 1, 0.1) for gradient in (dw, faint, zeros)]
    return [*firsts, (w, dw, mu, root**2, 7, 0.01)]


def adam_step(
    *case: Any, corrected: bool = True, outside: float = 1e-8, inside: float = 0
) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    w, dw, mu, nu, t, rate = case
    mu, nu = mu + 0.1 * (dw - mu), nu + 0.001 * (dw**2 - nu)
    mean, square = mu / (1 - corrected * 0.9**t), nu / (1 - corrected * 0.999**t)
    return w - rate * mean / (np.sqrt(square + inside) + outside), mu, nu


def adam_on_a_scaled_loss() -> tuple[str, str]:
    distances = []
    for scale in (1, 100):
        params, x, users = forward_cases(np.random.default_rng(0))[0]
        start, adam = params["W_in"].copy(), Adam(params, 0.01)
        for _ in range(20):
            c, h = forward(params, x, users)
            grads = zip(SHAPES, backward(sigmoid(c) - (x > 0), params, x, users, h), strict=True)
            adam.step({name: scale * grad for name, grad in grads})
        distances.append(np.linalg.norm(params["W_in"] - start))
    before, after = distances
    return f"{after / before:.0f}", f"W_in moves {before:.4f} before, and {after:.4f} after"


EXERCISES = [
    Exercise(
        "cdae_forward",
        ("c", "h"),
        forward_cases,
        forward,
        "The lesson's table of shapes has three lines. c is a logit: it has no sigmoid of its own.",
        {"Each user adds their own row of V to the sum.": partial(forward, personal=0)},
    ),
    Exercise(
        "cdae_backward",
        tuple(SHAPES),
        backward_cases,
        backward,
        "The arrays are checked from the output backwards, so the fault is at or before this one.",
        {
            "The sigmoid's slope, h (1 - h), is missing.": partial(backward, slope=np.ones_like),
            "h has been through the sigmoid already: its slope is h (1 - h).": partial(
                backward, slope=lambda h: sigmoid(h) * sigmoid(-h)
            ),
            REPEATS: partial(backward, add=add_once),
        },
    ),
    Exercise(
        "corrupted",
        ("x",),
        lambda rng: [(1 - np.eye(3, 5), rng.random((3, 5)), rho) for rho in (0.5, 0.2, 0.0)],
        lambda x, uniform, rho: x * (uniform >= rho) / (1 - rho),
        "What share of the ones survives? The scale must make up for exactly that.",
    ),
    Exercise(
        "adam_step",
        ("w", "mu", "nu"),
        adam_cases,
        adam_step,
        "Update mu and nu, correct copies of them for bias, and step against the gradient.",
        {
            "Both averages start too small: divide by 1 - 0.9^t and 1 - 0.999^t.": partial(
                adam_step, corrected=False
            ),
            "Epsilon is missing: add 1e-8 to the root, or a gradient of 0 gives 0 / 0.": partial(
                adam_step, outside=0
            ),
            "Epsilon is added after the square root, not under it.": partial(
                adam_step, outside=0, inside=1e-8
            ),
        },
    ),
    Prediction(
        "louder_loss",
        ("1", "10", "100"),
        adam_on_a_scaled_loss,
        "Every gradient is 100 times larger. What happens to mu, and to the root of nu?",
    ),
    Exercise(
        "tied_gradient",
        ("dW",),
        lambda rng: [(rng.normal(size=(5, 3)), *rng.normal(size=(2, 4, 5)))],
        tied_gradient,
        "Treat the two uses as two matrices, and find the gradient of each.",
        {
            "That is the gradient of the way out alone. W is used twice.": partial(
                tied_gradient, way_in=False
            ),
            "That is the gradient of the way in alone. W is used twice.": partial(
                tied_gradient, way_out=False
            ),
        },
    ),
]
