"""95% intervals for the mean of paired differences."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

Interval = tuple[float, float | None]  # a mean, and half the interval's width; one value has none


def student(differences: ArrayLike) -> Interval:
    """Student's t, for independent values, such as one for each user or each seed."""
    return over_folds(differences, 0)


def over_folds(differences: ArrayLike, test_over_train: float) -> Interval:
    """Student's t with the correction of Nadeau and Bengio (2003), for one value a fold.

    Folds share most of their training pairs, so they agree more than independent trials would.
    The variance of the mean is taken as s^2 (1 / folds + test pairs / training pairs).
    """
    values = np.asarray(differences, float)
    variance = values.var(ddof=1) * (1 / len(values) + test_over_train) if len(values) > 1 else 0
    return float(values.mean()), half_width(variance, len(values))


def over_users(users: Sequence[ArrayLike], differences: Sequence[ArrayLike]) -> Interval:
    """The mean of the runs' means, from each run's user indices and their differences.

    A user who is tested in several runs is still one piece of evidence, so their terms in the
    variance are added before they are squared. For one run, this is `student`.
    """
    runs = [np.asarray(values, float) for values in differences]
    terms = np.concatenate([(run - run.mean()) / len(run) / len(runs) for run in runs])
    distinct, who = np.unique(np.concatenate(users), return_inverse=True)
    count = len(distinct)
    variance = np.sum(np.bincount(who, terms) ** 2) * count / max(count - 1, 1)
    return float(np.mean([run.mean() for run in runs])), half_width(variance, count)


def half_width(variance: float, count: int) -> float | None:
    """Half the width of a mean's interval, if its variance was estimated from `count` values."""
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(count - 1, 0.975) * np.sqrt(variance)) if count > 1 else None
