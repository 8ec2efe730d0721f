"""The discriminator for ratings: biases plus factors under a squared loss.

A rating, less the mean and over the standard deviation, is predicted as p_u . q_i. The biases
are part of that product, since the first four columns are half learned and half fixed:

    p_u = ( b_u,  s_u,           1,    activity_u,  factors ... )
    q_i = ( 1,    popularity_i,  b_i,  s_i,         factors ... )

So s_u says how much better u rates popular items, and s_i how much better active users rate i.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, Params, Sparse, filled, pairs_of
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.settings import NOT_NEGATIVE, WIDEST, BaseSettings, setting
from rsgan_np.layers.optimisers import Adam, falling_rate, must_not_diverge
from rsgan_np.tasks.ratings import losses

FREE = slice(4, None)  # the columns of the factors
START = 0.1  # their standard deviation at first: from a smaller one they grow too slowly


def penalty_rule(data: Dataset, s: Any) -> float:
    """The more ratings there are, the stronger the patterns that chance alone makes in them."""
    return 2.6 * data.likes.nnz ** (1 / 6)


def bias_penalty(data: Dataset, axis: int) -> float:
    """The noise's variance over that of the users' (0) or items' (1) biases, by empirical Bayes."""
    assert data.stars is not None
    centre, spread = centre_and_spread(data.stars)
    owners, y, penalty = pairs_of(data.stars)[axis], (data.stars.data - centre) / spread, 5.0
    counts, sums = np.bincount(owners), np.bincount(owners, y)
    for _ in range(10):
        biases, fitted = sums / (counts + penalty), np.sum(counts / (counts + penalty))
        noise = np.sum((y - biases[owners]) ** 2) / (len(y) - fitted)
        penalty = np.clip(noise * fitted / (biases @ biases + 1e-9), 0.5, 100)
    return float(penalty)


@dataclass(frozen=True)
class StarSettings(BaseSettings):
    """Biases and factors."""

    factors: int = setting(20, "learned factors of each user and item", NOT_NEGATIVE, most=WIDEST)
    epochs: int = setting(60, "Adam steps, each on all the ratings")
    rate: float = setting(0.1, "Adam rate; it falls linearly to 0")
    penalty: float = setting(penalty_rule, "lambda of the factors")
    user_penalty: float = setting(
        lambda data, s: bias_penalty(data, 0), "lambda of a user's bias and slope"
    )
    item_penalty: float = setting(
        lambda data, s: bias_penalty(data, 1), "lambda of an item's bias and slope"
    )
    popularity: float = setting(0.25, "scale of an item's log count; 0 for none", NOT_NEGATIVE)
    activity: float = setting(0.15, "scale of a user's log count; 0 for none", NOT_NEGATIVE)

    soreg = sorec = 0.0  # a model with friends makes settings of these


def centre_and_spread(stars: Sparse) -> tuple[float, float]:
    """The mean and the standard deviation, so that one set of penalties suits every scale."""
    return float(stars.data.mean(dtype=float)), float(stars.data.std(dtype=float)) or 1.0


def log_counts(owners: Array, size: int) -> Array:
    """log(1 + ratings) of each user or item, less its mean over the ratings."""
    logs = np.log1p(np.bincount(owners, minlength=size))
    return logs - logs[owners].mean()


def trust(W: Sparse) -> Sparse:
    """SoRec's targets: a link says more if its source follows few, and many follow its target."""
    u, v = pairs_of(W)
    follows, followers = np.bincount(u)[u], np.bincount(v)[v]
    share = (followers / (follows + followers)).astype(W.dtype)
    return filled(W, W.data * np.sqrt(share))


class StarDiscriminator:
    """P and Q as above, and SoRec's Z. `friends` (m, m) holds the weights w_uv."""

    def __init__(
        self,
        stars: Sparse,
        friends: Sparse,
        s: StarSettings,
        rng: np.random.Generator,
    ) -> None:
        self.friends, self.settings = friends, s
        centre, spread = centre_and_spread(stars)
        self.Y = filled(stars, (stars.data - centre) / spread)
        (m, n), (users, items) = stars.shape, pairs_of(stars)
        self.P, self.Q = P, Q = [np.zeros((size, 4 + s.factors), np.float32) for size in (m, n)]
        for table in P, Q:
            table[:, FREE] = START * rng.standard_normal((len(table), s.factors))
        P[:, 2], P[:, 3] = 1, s.activity * log_counts(users, m)
        Q[:, 0], Q[:, 1] = 1, s.popularity * log_counts(items, n)
        self.params = {"P": P, "Q": Q}
        # Each column's lambda. The fixed columns, and no others, have 0.
        b_u, b_i, free = s.user_penalty, s.item_penalty, [s.penalty] * s.factors
        self.penalties = {
            "P": np.array([b_u, b_u, 0, 0, *free], np.float32),
            "Q": np.array([0, 0, b_i, b_i, *free], np.float32),
        }
        if s.sorec and s.factors:
            self.params["Z"] = np.zeros((m, s.factors), np.float32)
            self.penalties["Z"] = np.array(free, np.float32)
        self.adam = Adam(self.params, s.rate)

    def loss(self) -> tuple[float, Params]:
        """The whole loss, and its gradient with respect to all that is learned."""
        s, params, P = self.settings, self.params, self.params["P"]
        loss, cache = losses.squared_forward(P, params["Q"], self.Y)
        grads = dict(zip("PQ", losses.squared_backward(cache), strict=True))
        if s.soreg:
            term, gaps = losses.soreg_forward(P * (self.penalties["P"] > 0), self.friends)
            loss += s.soreg * term
            grads["P"] += s.soreg * losses.soreg_backward(gaps)
        if "Z" in params:
            factors = np.ascontiguousarray(P[:, FREE])
            term, cache = losses.sorec_forward(factors, params["Z"], trust(self.friends))
            dfactors, dZ = losses.sorec_backward(cache)
            loss += s.sorec * term
            grads["P"][:, FREE] += s.sorec * dfactors
            grads["Z"] = s.sorec * dZ
        for name, table in params.items():
            pull = self.penalties[name] * table
            loss += float(np.vdot(pull, table)) / 2
            grads[name] = (grads[name] + pull) * (self.penalties[name] > 0)
        return loss, grads

    def epoch(self, epoch: int) -> float:
        """One step on all the ratings, which needs no draws. Returns the loss per rating."""
        self.adam.rate = falling_rate(self.settings.rate, epoch, self.settings.epochs)
        with must_not_diverge(self.params.values(), "rate"):
            loss, grads = self.loss()
            self.adam.step(grads)
        return loss / self.Y.nnz
