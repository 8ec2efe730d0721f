"""Solutions to lesson 11."""

import numpy as np

from rsgan_np.layers.activations import softmax_forward


def voted_scores(alpha, theta, x, f, candidates, R):
    w = np.exp(f @ theta) * candidates  # (B, m)
    return alpha * x + w @ R, w


def list_gradient(scores, y, k):
    listed = scores >= np.sort(scores, axis=1)[:, [-k]]
    pi = softmax_forward(np.where(listed, scores, -np.inf))
    y = y * listed
    return y.sum(axis=1, keepdims=True) * pi - y


def vote_gradients(dscores, x, f, w, R):
    dw = dscores @ R.T  # (B, m)
    dc = dw * w
    return np.sum(dscores * x), np.einsum("bv,bvf->f", dc, f)


def seen_or_unseen():
    # 45,000 weights can memorise 1,560 pairs. Judged on those, the factors seem to need no help.
    return "1.0"
