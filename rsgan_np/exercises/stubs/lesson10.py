"""Lesson 10: does it work? Mark this file with `python -m rsgan_np.check 10`."""

import numpy as np

from rsgan_np.arrays import Array


def paired_interval(first: Array, second: Array, t: float) -> tuple:
    """10.1: two models' scores on the same N users, each (N,), and Student's factor t.

    Returns (mean, half): the first's mean gain on the second, and half the width of its interval.
    """
    raise NotImplementedError


def reported_score(validation: Array, test: Array) -> float:
    """10.2: find the bug. Both arrays are (settings, folds). This should return the figure to
    publish: the mean test score of the one setting that the protocol chooses for all folds.
    """
    means = (validation.mean(axis=1) + test.mean(axis=1)) / 2
    return float(test[np.argmax(means)].mean())


def best_of_twenty() -> str:
    """10.3: predict. Twenty settings all have a true NDCG of 0.200. Each is measured once, with an
    independent normal error whose standard deviation is 0.005. Which is nearest to the usual
    best figure: "0.200", "0.209" or "0.230"? Return one of these strings.
    """
    raise NotImplementedError
