"""Solutions to lesson 4."""

import numpy as np

from rsgan_np.layers.activations import sigmoid


def item_step(R):
    to_item = R / np.maximum(R.sum(axis=1, keepdims=True), 1)  # (m, n)
    to_fan = (R / np.maximum(R.sum(axis=0), 1)).T  # (n, m)
    return to_item @ to_fan


def skipgram_gradients(Z, C, u, targets, y):
    ds = sigmoid(C[targets] @ Z[u]) - y  # (K,)
    dZ, dC = np.zeros_like(Z), np.zeros_like(C)
    dZ[u] = ds @ C[targets]
    np.add.at(dC, targets, ds[:, None] * Z[u])
    return dZ, dC


def nearest_users(Z, k):
    unit = Z / np.linalg.norm(Z, axis=1, keepdims=True)  # axis=0 left long rows long
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -np.inf)
    return np.argsort(-cosines, axis=1)[:, :k]


def after_twelve_hops():
    # Each noisy step forgets the start, and a walk that has forgotten it is in each of the ten
    # tastes alike. Only near neighbours in a walk say anything, so the window is small.
    return "10%"
