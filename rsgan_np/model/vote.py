"""The score: the discriminator's, plus the votes of the user's friends and of the user's likes.

    x_ui = alpha p_u . q_i + log(1 + k V_ui) / k
    V_ui = e^(gamma size_i) sum_v w_uv R_vi      friends vote for the items that they like
         + e^(delta size_u) sum_j R_uj s_ji      the user's likes vote for their neighbours

k is the setting `saturation`, and a size is log(1 + the number of likes) - 3. The generator holds
the friends' weights w_uv. The rest is here.
"""

import numpy as np
from scipy.sparse import hstack, vstack

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, entries_at, row_sizes, scaled
from rsgan_np.layers.network import network_init
from rsgan_np.layers.vote import voter_weights
from rsgan_np.model.candidates import SharedLikes, size
from rsgan_np.model.settings import RSGANSettings
from rsgan_np.model.voters import OPINIONS

# The weights before any training. Under 0, gamma would make a vote for a rare item say more, and
# delta makes each like in a short history say more.
START = {"alpha": 1.5, "gamma": 0.0, "delta": -0.3}


class Tally:
    """Counts the votes. V is one sparse product, voters @ choices, over m friends and n items."""

    def __init__(self, R: Sparse, settings: RSGANSettings, rng: np.random.Generator) -> None:
        self.k = settings.saturation
        self.weights = {name: np.array(value, np.float32) for name, value in START.items()}
        start = SharedLikes.FEATURES | OPINIONS
        self.network = network_init([*start.values()], settings.network, rng)  # it gives log s_ji
        no_neighbours = np.zeros((R.shape[1], 0), np.int32)
        self.set_choices(R, no_neighbours, no_neighbours.astype(np.float32))

    def set_choices(self, R: Sparse, neighbours: Array, logits: Array) -> None:
        """Say what each voter votes for: a friend for their likes, an item for its `neighbours`."""
        boost = np.exp(self.weights["gamma"] * size(R.sum(axis=0)))
        s = entries_at(neighbours, R.shape[1], voter_weights(logits)).sorted_indices()
        s.eliminate_zeros()  # the unused places
        self.choices = vstack([scaled(R, columns=boost), s], format="csr")  # (m + n, n)

    def voters(self, friends: Array, w: Array, likes: Sparse) -> Sparse:
        """Each voter's weight (B, m + n), from the friends (B, K), their w, and `likes` (B, n)."""
        m = self.choices.shape[0] - likes.shape[1]
        boost = np.exp(self.weights["delta"] * size(row_sizes(likes)))
        return hstack([entries_at(friends, m, w), scaled(likes, rows=boost)], format="csr")

    def scores(self, p: Array, Q: Array, voters: Sparse) -> Array:
        """x_ui (B, n), for users with the vectors p (B, d)."""
        scores = (self.weights["alpha"] * p) @ Q.T
        backend.add_votes(scores, voters, self.choices, self.k)
        return scores
