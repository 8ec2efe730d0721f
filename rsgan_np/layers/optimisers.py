"""Where SGD starts and how its rate falls, Adam, and the check that neither has run away."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from rsgan_np.arrays import Array, Params
from rsgan_np.errors import InputError, arg


def random_vectors(count: int, length: int, rng: np.random.Generator) -> Array:
    """Small, so that every score starts near zero; random, so that the rows can come to differ."""
    return 0.01 * rng.standard_normal((count, length), np.float32)


def falling_rate(rate: float, epoch: int, epochs: int) -> float:
    """`rate` in epoch 1, falling linearly towards 0."""
    return rate * (1 - (epoch - 1) / epochs)


class Adam:
    """Steps each weight by its running mean gradient over its running root mean square."""

    def __init__(self, params: Params, rate: float) -> None:
        self.params, self.rate, self.steps = params, rate, 0
        self.mean = {name: np.zeros_like(value) for name, value in params.items()}
        self.square = {name: np.zeros_like(value) for name, value in params.items()}

    def step(self, grads: Params) -> None:
        """Descend `grads`, in place."""
        self.steps += 1
        # Both averages start at zero; these factors undo that bias.
        mean_bias, root_bias = 1 - 0.9**self.steps, (1 - 0.999**self.steps) ** 0.5
        for name, grad in grads.items():
            mean, square = self.mean[name], self.square[name]
            mean += 0.1 * (grad - mean)
            square += 0.001 * (grad * grad - square)
            change = mean / (np.sqrt(square) + 1e-8 * root_bias)
            change *= self.rate * root_bias / mean_bias
            self.params[name] -= change


def newton(
    params: Params,
    losses: Callable[[], list[tuple[float, Params]]],
    centre: Params,
    pull: float,
    steps: int,
) -> None:
    """Minimise a log-likelihood loss in a few weights, plus (pull / 2) |params - centre|^2.

    `losses()` gives, for each batch, its loss and the gradients of each sample (B, ...). The sum
    of their outer products stands in for the second derivatives (Berndt, Hall, Hall and Hausman).
    """

    def flat(arrays: Params) -> Array:
        return np.hstack([arrays[name] for name in params]).astype(float)

    def at(x: Array) -> tuple[float, Array]:
        """Set the weights to x. Returns the loss there, and the gradients (samples, weights)."""
        ends = np.cumsum([value.size for value in params.values()])
        for value, part in zip(params.values(), np.split(x, ends), strict=False):
            value[...] = part.reshape(value.shape)
        with np.errstate(over="ignore", invalid="ignore"):
            parts = losses()
        g = np.vstack([np.column_stack([grads[name] for name in params]) for _, grads in parts])
        return sum(loss for loss, _ in parts) + pull * np.sum((x - x0) ** 2) / 2, g.astype(float)

    x, x0, length = flat(params), flat(centre), 1.0
    loss, g = at(x)
    for _ in range(steps):
        curvature = np.einsum("sa,sb->ab", g, g) + pull * np.eye(len(x))
        trial = x - length * np.linalg.solve(curvature, g.sum(axis=0) + pull * (x - x0))
        trial_loss, trial_g = at(trial)
        if trial_loss < loss:
            x, loss, g = trial, trial_loss, trial_g
        else:
            length /= 2
    at(x)


@contextmanager
def must_not_diverge(weights: Iterable[Array], *settings: str) -> Iterator[None]:
    """Turn weights that blow up inside the block into one error that names the setting."""
    with np.errstate(over="ignore", invalid="ignore"):
        yield
    if not all(np.abs(array).max(initial=0) < 1e6 for array in weights):  # NaN fails too
        raise InputError(f"training diverged: lower {' or '.join(map(arg, settings))}")
