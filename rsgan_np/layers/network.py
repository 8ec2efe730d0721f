"""A small network that turns the F features of a pair, such as a user and a friend, into a logit.

    logit = bias + theta . f + o . tanh(W f + b)

f holds the standardised features: each less its `centre`, and over its `scale`. Those two are
measured, not learned.
"""

import numpy as np

from rsgan_np.arrays import Array, Params


def network_init(theta: list[float], hidden: int, rng: np.random.Generator) -> Params:
    """A network that starts as the linear function theta . f, because o is zero."""
    features = len(theta)
    params = {
        "centre": np.zeros(features),
        "scale": np.ones(features),
        "bias": np.zeros(()),
        "theta": theta,
        "W": rng.standard_normal((hidden, features)) / features**0.5,
        "b": np.zeros(hidden),
        "o": np.zeros(hidden),
    }
    return {name: np.array(value, np.float32) for name, value in params.items()}


def standardise(params: Params, features: Array) -> None:
    """Measure a new network's `centre` and `scale` on `features` (F, N). Its logits stay the same.

    Every weight then has the same effect on the logit, so that one learning rate suits them all.
    """
    if features.size:
        centre, deviation = features.mean(axis=1, dtype=float), features.std(axis=1, dtype=float)
        varies = deviation > 1e-6
        params["centre"][:], params["scale"][:] = centre, np.where(varies, deviation, 1)
        params["bias"] += params["theta"] @ params["centre"]
        params["theta"] *= params["scale"]
        params["W"] *= varies  # training could never correct a random weight on a constant


def network_forward(params: Params, features: Array) -> tuple[Array, tuple]:
    """features (F, ...) -> logits (...)."""
    f = features.reshape(len(features), -1) - params["centre"][:, None]
    f /= params["scale"][:, None]
    h = params["W"] @ f
    h += params["b"][:, None]
    np.tanh(h, out=h)
    logits = params["bias"] + params["theta"] @ f + params["o"] @ h
    return logits.reshape(features.shape[1:]), (params, f, h)


def network_backward(dlogits: Array, cache: tuple) -> Params:
    """dlogits (...) -> the gradient of each learned parameter."""
    params, f, h = cache
    dlogits = dlogits.ravel()
    da = params["o"][:, None] * dlogits * (1 - h * h)  # a is the sum inside the tanh
    return {
        "bias": dlogits.sum(),
        "theta": f @ dlogits,
        "W": da @ f.T,
        "b": da.sum(axis=1),
        "o": h @ dlogits,
    }
