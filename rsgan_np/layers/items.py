"""Eq. 5's argument, log((v^T R) * H_u): from weights on friends to log-weights on items.

Both forms take the relaxed friends v (B, m), everyone's items R (m, n), and for the B users, the
items to leave out, `mask`, and their rows of log H, both sparse (B, n). Since log H is simply
added, its gradient is dlogits itself.
"""

import numpy as np

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse


def log_weights(w: Array) -> Array:
    """log w. A weight of zero gives -inf, which the softmax after it turns back into zero."""
    with np.errstate(divide="ignore"):
        return np.log(w)


def dense_items_forward(v: Array, R: Sparse, mask: Sparse, log_H: Sparse) -> tuple[Array, tuple]:
    """The reference form: logits (B, n) for all items."""
    w = (v @ R) * (1 - mask.toarray())
    return log_weights(w) + log_H.astype(v.dtype).toarray(), (w, R)


def dense_items_backward(dlogits: Array, cache: tuple) -> Array:
    """dlogits (B, n) -> dv (B, m)."""
    w, R = cache
    dw = dlogits / (w + (w == 0))  # where w is 0, dlogits is 0 too
    return dw @ R.T


def items_forward(
    v: Array, R: Sparse, mask: Sparse, log_H: Sparse, epsilon: float, friends: Array | None = None
) -> tuple[Array, Array, tuple]:
    """The form that trains: logits (B, L) for only the items (B, L) of the friends who count.

    A friend counts from `epsilon` times the weight of the best friend with something to offer.
    With `friends` (B, K), v weighs only those candidates, and it is (B, K) as well.
    """
    if friends is None:
        friends = np.tile(np.arange(v.shape[1], dtype=np.int32), (len(v), 1))
    floor = np.finfo(v.dtype).tiny ** 0.5  # dividing by a smaller w could overflow
    v = backend.keep_friends(v, R, mask, epsilon, floor, friends)
    items, w, log_h = backend.gather_items(v, R, mask, log_H, friends)
    return log_weights(w) + log_h, items, (v, R, friends, items, w)


def items_backward(dlogits: Array, cache: tuple) -> Array:
    """dlogits (B, L) -> dv, in the shape of v."""
    v, R, friends, items, w = cache
    dw = dlogits / (w + (w == 0))
    return backend.scatter_items(dw, items, v, R, friends)
