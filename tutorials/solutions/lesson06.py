"""Solutions to lesson 6."""

import numpy as np


def relaxed_draw(log_p, uniform, tau):
    g = -np.log(-np.log(uniform))
    s = (log_p + g) / tau
    y = np.exp(s - s.max(axis=1, keepdims=True))
    return y / y.sum(axis=1, keepdims=True)


def relaxed_gradient(dy, y, tau):
    mean = np.sum(y * dy, axis=1, keepdims=True)  # (B, 1)
    return y * (dy - mean) / tau


def draw_friends(c, g):
    # The noise was added to p, not to log p. The logits are log p plus a constant, and will do.
    return np.argmax(c + g, axis=1)


def reinforce_gradient(p, k, rewards, baseline):
    one_hot = np.eye(p.shape[1])[k]  # (B, K)
    return (rewards - baseline)[:, None] * (one_hot - p)


def hot_winner():
    # Dividing by tau and taking the softmax both keep the order. So the largest entry is the
    # winner of Gumbel-max at every temperature: heat changes only its margin.
    return "0.70"
