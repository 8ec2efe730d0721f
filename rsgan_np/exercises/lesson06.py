"""Marking lesson 6: Gumbel-Softmax."""

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.exercises.marking import Exercise, Prediction
from rsgan_np.layers.activations import softmax_backward, softmax_forward
from rsgan_np.layers.gumbel import gumbel_noise, gumbel_softmax_backward, gumbel_softmax_forward


def draw_cases(rng: np.random.Generator) -> list[tuple]:
    log_pi, uniform = np.log(rng.dirichlet(np.ones(4), 3)), rng.random((3, 4))
    return [(log_pi, uniform, tau) for tau in (1.0, 0.5, 0.001)]


def draw(log_pi: Array, uniform: Array, tau: float) -> Array:
    return gumbel_softmax_forward(log_pi, -np.log(-np.log(uniform)), tau)[0]


def gradient_cases(rng: np.random.Generator) -> list[tuple]:
    example = np.array([[1.0, 8, 0]]), np.array([[4, 1, 1]]) / 6, 0.5
    return [example, (rng.normal(size=(3, 4)), rng.dirichlet(np.ones(4), 3), 0.2)]


def reinforce(p: Array, k: Array, rewards: Array, baseline: float) -> Array:
    return (rewards - baseline)[:, None] * ((np.arange(p.shape[1]) == k[:, None]) - p)


def share_of_wins() -> tuple[str, str]:
    log_pi = np.tile(np.log([0.7, 0.2, 0.1]), (100_000, 1))
    y, _ = gumbel_softmax_forward(log_pi, gumbel_noise(np.random.default_rng(0), log_pi), 5)
    share = f"{np.mean(y.argmax(axis=1) == 0):.2f}"
    return share, f"y[0] is the largest in {share} of the draws; its mean is {y[:, 0].mean():.2f}"


EXERCISES = [
    Exercise(
        "relaxed_draw",
        ("y",),
        draw_cases,
        draw,
        "Each row must sum to 1. Case 2 has tau = 0.5, and case 3 tau = 0.001.",
        {
            "The noise is divided by tau too: (log_pi + g) / tau.": lambda log_pi, U, tau: draw(
                log_pi / tau, U, 1
            ),
            "The noise has two minus signs: g = -log(-log U).": lambda log_pi, U, tau: (
                softmax_forward((log_pi + np.log(-np.log(U))) / tau)
            ),
            "Eq. 4 adds the noise to log pi, not to pi.": lambda log_pi, U, tau: draw(
                np.exp(log_pi), U, tau
            ),
        },
    ),
    Exercise(
        "relaxed_gradient",
        ("dlog_pi",),
        gradient_cases,
        lambda dy, y, tau: gumbel_softmax_backward(dy, (y, tau)),
        "Case 1 is the lesson's table. Each row of the answer must sum to zero.",
        {
            "The factor 1 / tau is missing.": lambda dy, y, tau: softmax_backward(dy, y),
            "That is only the Jacobian's diagonal: s[k] moves every y[l].": lambda dy, y, tau: (
                dy * y * (1 - y) / tau
            ),
            "The mean of dy is weighted by y: sum(y * dy).": lambda dy, y, tau: (
                y * (dy - dy.mean(axis=1, keepdims=True)) / tau
            ),
            "Each row has its own mean: sum over axis 1 only.": lambda dy, y, tau: (
                y * (dy - np.sum(y * dy)) / tau
            ),
        },
    ),
    Exercise(
        "draw_friends",
        ("friends",),
        lambda rng: [(3 * rng.normal(size=(200, 5)), rng.gumbel(size=(200, 5)))],
        lambda c, g: np.argmax(c + g, axis=1),
        "Write the proof's finishing time in terms of g. Should a large g make it long?",
    ),
    Exercise(
        "reinforce_gradient",
        ("dc",),
        lambda rng: [(rng.dirichlet(np.ones(4), 3), np.array([2, 0, 2]), rng.random(3), 0.3)],
        reinforce,
        "Row b is one number times (the one-hot vector of k[b], minus pi[b]). It sums to zero.",
        {
            "The baseline is missing: subtract it from the reward.": lambda p, k, rewards, _: (
                reinforce(p, k, rewards, 0)
            ),
            "Raising one probability lowers the others: subtract pi.": lambda p, k, rewards, b: (
                reinforce(0 * p, k, rewards, b)
            ),
        },
    ),
    Prediction(
        "hot_winner",
        ("0.33", "0.41", "0.70"),
        share_of_wins,
        "Can dividing by tau, or taking the softmax, change which entry is the largest?",
    ),
]
