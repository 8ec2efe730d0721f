"""Solutions to lesson 6."""

import numpy as np


def relaxed_draw(log_pi, uniform, tau):
    g = -np.log(-np.log(uniform))
    s = (log_pi + g) / tau
    y = np.exp(s - s.max(axis=1, keepdims=True))
    return y / y.sum(axis=1, keepdims=True)


def relaxed_gradient(dy, y, tau):
    mean = np.sum(y * dy, axis=1, keepdims=True)  # (B, 1)
    return y * (dy - mean) / tau


def draw_friends(c, g):
    # A time is e^-g / weight, so the bug drew argmax(c - g). Gumbel noise is not symmetric, though
    # the difference of two draws of it is. The race is the same as this shorter form.
    return np.argmax(c + g, axis=1)


def reinforce_gradient(pi, k, rewards, baseline):
    one_hot = np.eye(pi.shape[1])[k]  # (B, K)
    return (rewards - baseline)[:, None] * (one_hot - pi)


def hot_winner():
    # Dividing by tau and taking the softmax both keep the order. So the largest entry is the
    # winner of Gumbel-max at every temperature: heat changes only its margin.
    return "0.70"
