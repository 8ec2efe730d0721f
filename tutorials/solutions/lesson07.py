"""Solutions to lesson 7."""

import numpy as np

from rsgan_np.layers.activations import sigmoid, softmax_forward


def offer_gradients(dt, w, R):
    dw = dt / np.where(w > 0, w, 1)  # where w is 0, dt is 0 too
    return dt, dw @ R.T


def generator_gradients(c, log_H, R, mask, x, i, noise, tau):
    g, g_item = noise
    v = softmax_forward((c + g) / tau)  # (B, m)
    w = (v @ R) * (1 - mask)  # (B, n)
    z = softmax_forward((np.log(w) + log_H + g_item) / tau)  # (B, n)
    x_ui, x_uz = x[np.arange(len(x)), i], np.sum(z * x, axis=1)  # (B,)

    dx_uz = -sigmoid(x_uz - x_ui)
    dz = dx_uz[:, None] * x
    dt = z * (dz - np.sum(z * dz, axis=1, keepdims=True)) / tau
    dlog_H, dv = offer_gradients(dt, w, R)
    dc = v * (dv - np.sum(v * dv, axis=1, keepdims=True)) / tau
    return dlog_H, dc


def item_logits(v, R, mask, log_H):
    # The mask came after the logarithm. A logit of 0 is a weight of 1, which is a large one here.
    return np.log((v @ R) * (1 - mask)) + log_H


def small_library():
    # All ten items have w = 0.5, so they are equally likely. Drawing a hard friend first would
    # give Bob's item 0.5: a relaxed v favours friends with many items, which is part of its bias.
    return "0.1"
