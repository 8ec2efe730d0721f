"""Solutions to lesson 8."""

import numpy as np

from rsgan_np.layers.activations import softmax_forward


def entropy_gradient(c):
    pi = softmax_forward(c)
    log_pi = np.log(pi + 1e-30)
    entropy = -np.sum(pi * log_pi, axis=1)
    return entropy, -pi * (log_pi + entropy[:, None])


def floor_gradient(c, circle, diversity):
    entropy, slopes = entropy_gradient(c)
    shortfall = np.maximum(np.log(circle) - entropy, 0)  # (B,)
    return -diversity * shortfall[:, None] * slopes


def centred_scores(P, Q, users):
    # The mean was the batch's. A user's reward then depended on who else was in it, and a batch
    # of one got no reward at all.
    return (P[users] - P.mean(axis=0)) @ Q.T


def one_or_many():
    # One friend has about four items. Many friends show the whole taste.
    return "thirty"
