"""Sigmoid, softplus and softmax, in forms that cannot overflow."""

import numpy as np

from rsgan_np.arrays import Array


def sigmoid(x: Array) -> Array:
    """1 / (1 + e^-x). The exponent is capped where float32 would overflow."""
    return 1 / (1 + np.exp(np.minimum(-x, 80)))


def softplus(x: Array) -> Array:
    """log(1 + e^x), whose slope is sigmoid(x). BPR's loss, -log sigmoid(x), is softplus(-x)."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def softmax_forward(logits: Array) -> Array:
    """Softmax of each row. A logit of -inf gives 0, and a row of them gives a row of zeros."""
    y = logits - logits.max(axis=-1, keepdims=True, initial=np.finfo(logits.dtype).min)
    np.exp(y, out=y)
    y /= np.maximum(y.sum(axis=-1, keepdims=True), 1)  # a live row sums to e^0 or more
    return y


def softmax_backward(dy: Array, y: Array) -> Array:
    """dlogits_k = y_k (dy_k - sum_l y_l dy_l), for each row."""
    return y * (dy - np.vecdot(y, dy)[..., None])
