"""Solutions to lesson 3."""

import numpy as np

from rsgan_np.layers.activations import sigmoid


def quad_gradients(p, q_i, q_z, q_j, weights, lam):
    iz, zj, ij = weights
    x_ui, x_uz, x_uj = (np.sum(p * q, axis=1, keepdims=True) for q in (q_i, q_z, q_j))  # (B, 1)
    d_iz = -iz * sigmoid(x_uz - x_ui)
    d_zj = -zj * sigmoid(x_uj - x_uz)
    d_ij = -ij * sigmoid(x_uj - x_ui)
    dx_ui, dx_uz, dx_uj = d_iz + d_ij, d_zj - d_iz, -d_zj - d_ij
    dp = dx_ui * q_i + dx_uz * q_z + dx_uj * q_j + lam * p
    return dp, dx_ui * p + lam * q_i, dx_uz * p + lam * q_z, dx_uj * p + lam * q_j


def score_slopes(x_ui, x_uz, x_uj):
    # The second gradient of x_uz overwrote the first, so the three did not sum to zero.
    d_iz = -sigmoid(x_uz - x_ui)
    d_zj = -sigmoid(x_uj - x_uz)
    return d_iz, d_zj - d_iz, -d_zj


def soft_item_gradient(p, Q, i, z):
    x = Q @ p  # (n,): the derivative of x_uz with respect to z[k] is x[k]
    dx_uz = sigmoid(z @ x - x[i])
    return dx_uz * x


def resting_score():
    # Far below 0, sigmoid(t) is about e^t. So e^(-4 - x) = 0.1 e^(x - 4), and x = log(10) / 2.
    return "1"
