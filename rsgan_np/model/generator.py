"""The generator: seeds -> CDAE -> p(v|u) -> friend v -> (v^T R) * H_u -> item z."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse, batches, entries_at, filled, row_sizes, thinned
from rsgan_np.layers.activations import softmax_forward
from rsgan_np.layers.cdae import cdae_backward, cdae_forward
from rsgan_np.layers.entropy import entropy_forward
from rsgan_np.layers.gumbel import gumbel_noise, gumbel_softmax_backward, gumbel_softmax_forward
from rsgan_np.layers.items import items_backward, items_forward
from rsgan_np.model.candidates import Community
from rsgan_np.model.settings import RSGANSettings

BLOCK = 256  # users that are handled at once
REDRAW = 10  # friends are drawn for this many epochs at once, since that needs all of p(v|u)
MOST_OFFERED = 1000  # items of one friend in a relaxed draw, whose rows are padded to the longest


def fame_of(R: Sparse) -> Array:
    """Each item's log(1 + likes), less that of a usual item: (n,)."""
    return np.log1p(R.sum(axis=0)) - 2


class Generator:
    """The CDAE's `params` and its input rows S (m, m); and log H (m, n), which starts at zero.

    Until `meet` gives each user a short list, everyone is a candidate, and K is m.
    """

    def __init__(self, params: Params, S: Sparse, R: Sparse, settings: RSGANSettings) -> None:
        self.params, self.S, self.R, self.settings = params, S, R, settings
        self.log_H = csr_array(R.shape)
        # What the held-back likes train, as it starts. `meet` adds theta. See vote.py.
        start = {"sharpness": settings.sharpness, "alpha": 1.0, "gamma": -0.4}
        self.weights = {name: np.array(value, np.float32) for name, value in start.items()}
        self.fame = fame_of(R)
        self.friends: Array | None = None  # (m, K): the candidates, and -1 in the unused places
        self.prior: Array | None = None  # (m, K): theta . f_uv, and -inf in the unused places

    def meet(self, community: Community) -> None:
        """Find each user's candidates, and weigh the features of each pair."""
        self.R, self.fame, m = community.R, fame_of(community.R), community.R.shape[0]
        count = max(1, min(self.settings.candidates, m - 1))
        start = np.array([*community.FEATURES.values()], np.float32)
        theta = self.weights.setdefault("theta", start)
        friends, prior = np.empty((m, count), np.int32), np.empty((m, count), np.float32)

        def fill(users: Array) -> None:
            people = community.people(users)
            friends[users] = found = community.candidates(people, count)
            logits = np.einsum("f,fbk->bk", theta, community.features(people, found))
            prior[users] = np.where(found >= 0, logits, -np.inf)

        blocks = batches(np.arange(m, dtype=np.int32), BLOCK)
        backend.side_by_side([partial(fill, users) for users in blocks], self.R.nnz)
        self.friends, self.prior = friends, prior

    def candidates(self, users: Array) -> Array:
        """The user that each column of the logits stands for: (B, K)."""
        if self.friends is None:
            return np.tile(np.arange(self.R.shape[0], dtype=np.int32), (len(users), 1))
        return self.friends[users]

    def cdae_logits(self, users: Array) -> tuple[Array, tuple]:
        """c (B, K)."""
        at = None if self.friends is None else entries_at(self.friends[users], self.R.shape[0])
        c, cache = cdae_forward(self.params, self.S[users], users, at)
        return c.reshape(len(users), -1), (at, cache)

    def friend_logits(self, users: Array) -> tuple[Array, tuple]:
        """Eq. 3: log p(v|u) (B, K), up to a constant in each row. No one is their own friend."""
        logits, cache = self.cdae_logits(users)
        logits *= self.weights["sharpness"]
        if self.prior is None:
            logits[np.arange(len(users)), users] = -np.inf
        else:
            logits += self.prior[users]
        return logits, cache

    def friend_probabilities(self, users: Array) -> Array:
        """Eq. 3: p(v|u) (B, m), which is zero for anyone who is not a candidate."""
        p = softmax_forward(self.friend_logits(users)[0])
        return entries_at(self.candidates(users), self.R.shape[0], p).toarray()

    def likeliest(self, users: Array, k: int) -> tuple[Array, Array]:
        """Each user's k likeliest friends (B, k), filled out with -1, and their p(v|u)."""
        logits, rows = self.friend_logits(users)[0], np.arange(len(users), dtype=np.int32)
        p, no_mask = softmax_forward(logits), csr_array(logits.shape)
        top = backend.top_k(logits, no_mask, rows, min(k, logits.shape[1]))
        found, at = top >= 0, (rows[:, None], top)
        return np.where(found, self.candidates(users)[at], -1), np.where(found, p[at], 0)

    def forward(self, users: Array, rng: np.random.Generator) -> tuple[Array, Array, Array, tuple]:
        """One relaxed sample for each user: z (B, L), the items (B, L) it weighs, and log p."""
        s, friends = self.settings, self.candidates(users)
        R, own, log_H = thinned(self.R, MOST_OFFERED), self.R[users], self.log_H[users]
        log_p, cdae = self.friend_logits(users)  # Eq. 3
        v, friend = gumbel_softmax_forward(log_p, gumbel_noise(rng, log_p), s.tau)  # Eq. 4
        log_w, items, offer = items_forward(v, R, own, log_H, s.epsilon, friends)  # Eq. 5
        z, item = gumbel_softmax_forward(log_w, gumbel_noise(rng, log_w), s.tau)  # Eq. 5
        return z, items, log_p, (cdae, friend, offer, item)

    def backward(self, dz: Array, dlog_p: Array, cache: tuple) -> tuple[Params, Array]:
        """dz, and any gradient of log p itself -> the CDAE's gradients, and dlog_H (B, L)."""
        (at, cdae), friend, offer, item = cache
        dlog_w = gumbel_softmax_backward(dz, item)
        dv = items_backward(dlog_w, offer)
        dlog_p = dlog_p + gumbel_softmax_backward(dv, friend)
        dc = self.weights["sharpness"] * dlog_p
        if at is not None:
            dc = filled(at, dc.ravel())
        return cdae_backward(dc, cdae), dlog_w

    def draw_friends(self, epochs: int, rng: np.random.Generator) -> tuple[Array, float]:
        """A hard v ~ p(v|u) for each training pair (u, i), for some epochs: (epochs, pairs).

        Also returns the mean entropy of p(v|u).
        """
        sizes = row_sizes(self.R)
        friends, entropy = [], 0.0
        for users in batches(np.flatnonzero(sizes).astype(np.int32), BLOCK):
            entropies, (p, _) = entropy_forward(self.friend_logits(users)[0])
            rows = np.repeat(np.arange(len(users), dtype=np.int32), epochs * sizes[users])
            columns = backend.sample_columns(p, rows, rng.random(len(rows)))
            friends.append(np.where(columns >= 0, self.candidates(users)[rows, columns], -1))
            entropy += float(entropies.sum())
        return np.concatenate(friends).reshape(-1, epochs).T.copy(), entropy / np.sum(sizes > 0)

    def draw_items(self, friends: Array, rng: np.random.Generator) -> Array:
        """A hard z for each training pair: Eq. 5 as tau goes to 0."""
        return backend.sample_friend_items(self.R, self.log_H, friends, rng.random(len(friends)))

    def draws(self, rng: np.random.Generator) -> Iterator[tuple[Array | None, dict[str, float]]]:
        """Without end, the z of one epoch's quads, and the mean entropy of p(v|u) behind them."""
        while self.settings.weight_iz == self.settings.weight_zj == 0:  # D has no use for a z
            yield None, {}
        while True:
            friends, entropy = self.draw_friends(REDRAW, rng)
            for v in friends:
                yield self.draw_items(v, rng), {"entropy": entropy}
