"""The generator: seeds -> CDAE -> p(v|u) -> friend v -> (v^T R) * H_u -> item z."""

import numpy as np
from scipy.sparse import csr_array

from rsgan_np import backend
from rsgan_np.arrays import Array, Params, Sparse, batches, binary_matrix, row_sizes
from rsgan_np.layers.activations import softmax_forward
from rsgan_np.layers.cdae import cdae_backward, cdae_forward
from rsgan_np.layers.entropy import entropy_forward
from rsgan_np.layers.gumbel import gumbel_noise, gumbel_softmax_backward, gumbel_softmax_forward
from rsgan_np.layers.items import items_backward, items_forward
from rsgan_np.model.settings import RSGANSettings


class Generator:
    """The CDAE's `params` and its input rows S (m, m); and log H (m, n), which starts at zero."""

    def __init__(self, params: Params, S: Sparse, R: Sparse, settings: RSGANSettings) -> None:
        self.params, self.S, self.R, self.settings = params, S, R, settings
        self.log_H = csr_array(R.shape)

    def friend_logits(self, users: Array) -> tuple[Array, tuple]:
        """Eq. 3: log p(v|u) (B, m), up to a constant in each row. No one is their own friend."""
        c, cache = cdae_forward(self.params, self.S[users], users)
        c *= self.settings.sharpness
        c[np.arange(len(users)), users] = -np.inf
        return c, cache

    def friend_probabilities(self, users: Array) -> Array:
        """Eq. 3: p(v|u) (B, m)."""
        return softmax_forward(self.friend_logits(users)[0])

    def likeliest(self, users: Array, k: int) -> tuple[Array, Array]:
        """Each user's k likeliest friends (B, k), filled out with -1, and their p(v|u)."""
        p, m = self.friend_probabilities(users), self.R.shape[0]
        top = backend.top_k(p, binary_matrix(users, users, (m, m)), users, min(k, m))
        return top, np.where(top >= 0, np.take_along_axis(p, top, axis=1), 0)

    def forward(self, users: Array, rng: np.random.Generator) -> tuple[Array, Array, Array, tuple]:
        """One relaxed sample for each user: z (B, L), the items (B, L) it weighs, and log p."""
        s, R = self.settings, self.R
        log_p, cdae = self.friend_logits(users)  # Eq. 3
        v, friend = gumbel_softmax_forward(log_p, gumbel_noise(rng, log_p), s.tau)  # Eq. 4
        log_w, items, offer = items_forward(v, R, R[users], self.log_H[users], s.epsilon)  # Eq. 5
        z, item = gumbel_softmax_forward(log_w, gumbel_noise(rng, log_w), s.tau)  # Eq. 5
        return z, items, log_p, (cdae, friend, offer, item)

    def backward(self, dz: Array, dlog_p: Array, cache: tuple) -> tuple[Params, Array]:
        """dz, and any gradient by log p itself -> the CDAE's gradients, and dlog_H (B, L)."""
        cdae, friend, offer, item = cache
        dlog_w = gumbel_softmax_backward(dz, item)
        dv = items_backward(dlog_w, offer)
        dlog_p = dlog_p + gumbel_softmax_backward(dv, friend)
        return cdae_backward(self.settings.sharpness * dlog_p, cdae), dlog_w

    def draw_friends(self, epochs: int, rng: np.random.Generator) -> tuple[Array, float]:
        """A hard v ~ p(v|u) for each training pair (u, i), for some epochs: (epochs, pairs).

        Also returns the mean entropy of p(v|u).
        """
        m, sizes = self.R.shape[0], row_sizes(self.R)
        friends, entropy = [], 0.0
        for users in batches(np.arange(m, dtype=np.int32), 256):
            entropies, (p, _) = entropy_forward(self.friend_logits(users)[0])
            rows = np.repeat(users - users[0], epochs * sizes[users])
            friends.append(backend.sample_columns(p, rows, rng.random(len(rows))))
            entropy += float(entropies.sum())
        return np.concatenate(friends).reshape(-1, epochs).T.copy(), entropy / m

    def draw_items(self, friends: Array, rng: np.random.Generator) -> Array:
        """A hard z for each training pair: Eq. 5 as tau goes to 0."""
        return backend.sample_friend_items(self.R, self.log_H, friends, rng.random(len(friends)))
