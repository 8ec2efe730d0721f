"""Solutions to lesson 10."""

import numpy as np


def paired_interval(first, second, t):
    d = first - second
    variance = np.var(d, ddof=1)
    return d.mean(), t * np.sqrt(variance / len(d))


def reported_score(validation, test):
    # Test had a say in the choice, so its luck was chosen too.
    return float(test[np.argmax(validation.mean(axis=1))].mean())


def best_of_twenty():
    # The largest of twenty normal errors is about 1.9 standard deviations. That gain is all luck,
    # and it is why the final figure comes from pairs that had no say in the choice.
    return "0.209"
