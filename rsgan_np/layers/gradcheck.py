"""Checking a hand-written gradient against central differences. Use float64 and frozen noise."""

from collections.abc import Callable

import numpy as np

from rsgan_np.arrays import Array


def numeric_gradient(loss: Callable[[], float], x: Array, step: float = 1e-5) -> Array:
    """The slope of `loss()` by each entry of `x`, which is nudged in place and put back."""
    dx = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        value = x[index]
        x[index] = value + step
        above = loss()
        x[index] = value - step
        below = loss()
        x[index] = value
        dx[index] = (above - below) / (2 * step)
    return dx


def relative_error(analytic: Array, numeric: Array) -> float:
    """|a - n| / (|a| + |n|) in the 2-norm. Entry by entry, rounding would fail tiny gradients."""
    scale = np.linalg.norm(analytic) + np.linalg.norm(numeric)
    return float(np.linalg.norm(analytic - numeric) / scale) if scale else 0.0
