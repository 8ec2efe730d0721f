"""Marking lesson 5: the CDAE."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rsgan_np.arrays import Array, Params
from rsgan_np.exercises.lesson02 import REPEATS, add_once
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.activations import sigmoid
from rsgan_np.layers.gradcheck import numeric_gradient
from rsgan_np.layers.optimisers import Adam

# In the order of the backward pass, so that the first wrong array is the one reported.
SHAPES = {"b_out": (6,), "W_out": (6, 3), "b_hidden": (3,), "W_in": (6, 3), "V": (6, 3)}


def batches(rng: np.random.Generator) -> list[tuple]:
    params = {name: rng.normal(size=shape) for name, shape in SHAPES.items()}
    y = rng.integers(2, size=(4, 6)).astype(float)
    x = 2 * y * rng.integers(2, size=y.shape)
    return [(params, x, np.array(users), y) for users in ([1, 5, 0, 2], [0, 5, 0, 2])]


def gradients(
    params: Params,
    x: Array,
    users: Array,
    y: Array,
    slope: Callable[[Array], Array] = lambda h: h * (1 - h),
    add: Callable = np.add.at,
    mean: bool = True,
) -> tuple:
    """Right with its defaults; each option makes one usual mistake."""
    h = sigmoid(x @ params["W_in"] + params["V"][users] + params["b_hidden"])
    dc = (sigmoid(h @ params["W_out"].T + params["b_out"]) - y) / (len(x) if mean else 1)
    da, dV = dc @ params["W_out"] * slope(h), np.zeros_like(params["V"])
    add(dV, users, da)
    return dc.sum(axis=0), dc.T @ h, da.sum(axis=0), x.T @ da, dV


def tied(W: Array, x: Array, dc: Array, way_in: bool = True, way_out: bool = True) -> Array:
    """By central differences. A use of W that is switched off gets a copy that stays still."""
    W_in, W_out = (W if nudged else W.copy() for nudged in (way_in, way_out))
    return numeric_gradient(lambda: np.sum(dc * (sigmoid(x @ W_in) @ W_out.T)), W)


def adam_states(rng: np.random.Generator) -> list[tuple]:
    w, dw, mu, root = rng.normal(size=(4, 3))
    return [(w, dw, np.zeros(3), np.zeros(3), 1, 0.1), (w, dw, mu, root**2, 7, 0.01)]


def adam_step(w: Array, dw: Array, mu: Array, nu: Array, t: int, rate: float) -> tuple:
    adam = Adam({"w": w}, rate)
    adam.mean, adam.square, adam.steps = {"w": mu}, {"w": nu}, t - 1
    adam.step({"w": dw})
    return w, mu, nu


def adam_on_a_scaled_loss() -> tuple[str, str]:
    distances = []
    for scale in (1, 100):
        params, x, users, y = batches(np.random.default_rng(0))[0]
        start, adam = params["W_in"].copy(), Adam(params, 0.01)
        for _ in range(20):
            grads = zip(SHAPES, gradients(params, x, users, y), strict=True)
            adam.step({name: scale * grad for name, grad in grads})
        distances.append(np.linalg.norm(params["W_in"] - start))
    before, after = distances
    return f"{after / before:.0f}", f"W_in moves {before:.4f} before, and {after:.4f} after"


EXERCISES = [
    Exercise(
        "cdae_gradients",
        tuple(SHAPES),
        batches,
        gradients,
        "The arrays are checked from the output backwards, so the fault is at or before this one.",
        {
            "The loss is a mean over the batch: divide dc by B.": partial(gradients, mean=False),
            "The labels are y, not the corrupted x.": lambda params, x, users, y: gradients(
                params, x, users, x
            ),
            "The sigmoid's slope, h (1 - h), is missing.": partial(gradients, slope=np.ones_like),
            "h has been through the sigmoid already: its slope is h (1 - h).": partial(
                gradients, slope=lambda h: sigmoid(h) * sigmoid(-h)
            ),
            REPEATS: partial(gradients, add=add_once),
        },
    ),
    Exercise(
        "tied_gradient",
        ("dW",),
        lambda rng: [(rng.normal(size=(5, 3)), *rng.normal(size=(2, 4, 5)))],
        tied,
        "Treat the two uses as two matrices, and find the gradient of each.",
        {
            "That is the gradient of the way out alone. W is used twice.": partial(
                tied, way_in=False
            ),
            "That is the gradient of the way in alone. W is used twice.": partial(
                tied, way_out=False
            ),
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
        adam_states,
        adam_step,
        "Update mu and nu, correct copies of them for bias, and step against the gradient.",
        {
            "Both averages start too small: divide by 1 - 0.9^t and 1 - 0.999^t.": (
                lambda w, dw, mu, nu, t, rate: adam_step(w, dw, mu, nu, 10**6, rate)
            )
        },
    ),
    Prediction(
        "louder_loss",
        ("1", "10", "100"),
        adam_on_a_scaled_loss,
        "Every gradient is 100 times larger. What happens to mu, and to the root of nu?",
    ),
]
