"""Solutions to lesson 2."""

import numpy as np

from rsgan_np.layers.activations import sigmoid


def bpr_slope(x):
    return -sigmoid(-x)


def bpr_gradients(P, Q, u, i, j, lam):
    p, q_i, q_j = P[u], Q[i], Q[j]  # each (B, d)
    dx = bpr_slope(np.sum(p * (q_i - q_j), axis=1))[:, None]  # (B, 1)
    dP, dQ = np.zeros_like(P), np.zeros_like(Q)
    np.add.at(dP, u, dx * (q_i - q_j) + lam * p)
    np.add.at(dQ, i, dx * p + lam * q_i)
    np.add.at(dQ, j, -dx * p + lam * q_j)
    return dP, dQ


def central_differences(f, x, h):
    dx = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        nudge = np.zeros_like(x)
        nudge[index] = h
        dx[index] = (f(x + nudge) - f(x - nudge)) / (2 * h)
    return dx


def bias_gradient(b, i, j):
    # The sigmoid's argument was reversed. At b = 0 every margin is 0, where the two agree.
    dx = -sigmoid(b[j] - b[i])
    db = np.zeros_like(b)
    np.add.at(db, i, dx)
    np.add.at(db, j, -dx)
    return db


def best_step():
    # Float32 rounds at about 1e-7, and h^2 + 1e-7 / h is least near the cube root of that.
    return "1e-2"
