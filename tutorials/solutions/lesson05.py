"""Solutions to lesson 5."""

import numpy as np

from rsgan_np.layers.activations import sigmoid


def cdae_forward(params, x, users):
    h = sigmoid(x @ params["W_in"] + params["V"][users] + params["b_hidden"])  # (B, K)
    return h @ params["W_out"].T + params["b_out"], h


def cdae_backward(dc, params, x, users, h):
    dh = dc @ params["W_out"]
    ds = dh * h * (1 - h)
    dV = np.zeros_like(params["V"])
    np.add.at(dV, users, ds)
    return {
        "W_out": dc.T @ h,
        "b_out": dc.sum(axis=0),
        "W_in": x.T @ ds,
        "b_hidden": ds.sum(axis=0),
        "V": dV,
    }


def corrupted(x, uniform, rho):
    return np.where(uniform < rho, 0, x / (1 - rho))  # rho and 1 - rho agree only at 0.5


def adam_step(w, dw, mu, nu, t, rate):
    mu = 0.9 * mu + 0.1 * dw
    nu = 0.999 * nu + 0.001 * dw**2
    mu_hat, nu_hat = mu / (1 - 0.9**t), nu / (1 - 0.999**t)
    return w - rate * mu_hat / (np.sqrt(nu_hat) + 1e-8), mu, nu


def louder_loss():
    # mu and the root of nu both grow 100 times, and the step is their ratio.
    return "1"


def tied_gradient(W, x, dc):
    h = sigmoid(x @ W)
    ds = (dc @ W) * h * (1 - h)
    return dc.T @ h + x.T @ ds  # used twice, so its two gradients add
