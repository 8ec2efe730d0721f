"""Marking lesson 7: the generator."""

from functools import partial
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, binary
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.activations import sigmoid, softmax_backward, softmax_forward
from rsgan_np.layers.gumbel import gumbel_noise
from rsgan_np.layers.items import log_weights

BOB_AND_CAT, ANN = np.array([[1.0, 1, 1, 0], [0, 0, 1, 1]]), np.array([[1.0, 0, 0, 0]])
LIKES = np.array([[1.0, 1, 0, 0, 1], [0, 1, 1, 0, 0], [1, 0, 1, 1, 0], [0, 0, 0, 1, 1]])


def offer_cases(rng: np.random.Generator) -> list[tuple]:
    w = (rng.dirichlet(np.ones(4), 3) @ LIKES) * (1 - LIKES[:3])
    example = np.array([[0, 0.1875, 0, -0.1875]]), np.array([[0, 0.75, 1, 0.25]]), BOB_AND_CAT
    dt = rng.normal(size=w.shape) * (w > 0)
    return [example, (dt, w, LIKES), (dt, w, binary(LIKES))]


def offer_backward(dt: Array, w: Array, R: Array) -> tuple:
    return dt, dt / (w + (w == 0)) @ R.T


def logits(v: Array, R: Array, mask: Array, log_H: Array) -> Array:
    return log_weights((v @ R) * (1 - mask)) + log_H


def generator_cases(rng: np.random.Generator) -> list[tuple]:
    c, x, silence = np.log([[0.75, 0.25]]), np.array([[1.0, 0, 1, 4]]), (np.zeros((1, 2)), 0 * ANN)
    example = c, 0 * ANN, BOB_AND_CAT, ANN, x, np.array([0]), silence, 1.0
    c, (log_H, x) = rng.normal(size=(3, 4)), rng.normal(size=(2, 3, 5))
    noise = gumbel_noise(rng, c), gumbel_noise(rng, x)
    batch = c, log_H, LIKES, LIKES[:3], x, np.array([4, 1, 0]), noise
    return [example, (*batch, 1.0), (*batch, 0.5), (c, log_H, binary(LIKES), *batch[3:], 0.5)]


def generator_gradients(
    *case: Any, masked: int = 1, order: int = 1, item: int = 1, friend: int = 1
) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    c, log_H, R, mask, x, i, (g, g_item), tau = case
    v = softmax_forward((c + g) / tau)
    w = (v @ R) * (1 - masked * mask)
    z = softmax_forward((log_weights(w) + log_H + g_item) / tau)
    dx_uz = -sigmoid(order * (np.vecdot(z, x) - x[np.arange(len(x)), i]))
    dt, dv = offer_backward(softmax_backward(dx_uz[:, None] * x, z) / tau**item, w, R)
    return dt, softmax_backward(dv, v) / tau**friend


def share_of_bob() -> tuple[str, str]:
    R = np.array([[1] + [0] * 9, [0] + [1] * 9])
    t = log_weights(np.full((20_000, 2), 0.5) @ R)
    share = np.mean(np.argmax(t + gumbel_noise(np.random.default_rng(0), t), axis=1) == 0)
    return f"{share:.1f}", f"Bob's item wins {share:.2f} of the draws"


EXERCISES = [
    Exercise(
        "offer_gradients",
        ("dlog_H", "dv"),
        offer_cases,
        offer_backward,
        "Case 1 is the lesson's table. Where w is 0, dw must be 0.",
        {"The logarithm's slope, 1 / w, is missing.": lambda dt, w, R: (dt, dt @ R.T)},
    ),
    Exercise(
        "generator_gradients",
        ("dlog_H", "dc"),
        generator_cases,
        generator_gradients,
        "Case 1 is the lesson's table: print each array beside it. Case 2 adds noise and H, 3 tau.",
        {
            "The mask is missing from the forward pass.": partial(generator_gradients, masked=0),
            "The sigmoid's argument is reversed: it is x_uz - x_ui.": partial(
                generator_gradients, order=-1
            ),
            "The friend's draw has a 1 / tau of its own.": partial(generator_gradients, friend=0),
            "The item's draw lacks its 1 / tau on the way back.": partial(
                generator_gradients, item=0
            ),
        },
    ),
    Exercise(
        "item_logits",
        ("t",),
        lambda rng: [(rng.dirichlet(np.ones(4), 3), LIKES, LIKES[:3], rng.normal(size=(3, 5)))],
        logits,
        "Which logit gives an item no chance at all?",
    ),
    Prediction(
        "small_library",
        ("0.1", "0.5", "0.9"),
        share_of_bob,
        "Write out all ten entries of w. The draw is in proportion to them.",
    ),
]
