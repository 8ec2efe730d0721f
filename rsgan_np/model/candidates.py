"""Who could be a user's friend, and what is known about each such pair."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import hstack, vstack

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, binary, identity, row_sizes, scaled, thinned

# The search follows this many of an item's fans and of a user's links, so its time stays linear.
MOST_FANS, MOST_LINKS = 500, 100


class People(NamedTuple):
    """The B users for whom friends are sought."""

    ids: Array  # (B,); -1 for a newcomer
    likes: Sparse  # (B, n)
    follows: Sparse  # (B, m)
    ties: Sparse  # (B, m): their links, in either direction
    seeds: Sparse  # (B, m)


def size(counts: Array) -> Array:
    """A count as a feature: its logarithm, less that of a usual count."""
    return np.log1p(counts, dtype=np.float32) - 3


class Community:
    """Everyone's likes R, links and seeds S. In the formulas, d counts likes and k counts ties."""

    # Each feature of a pair (u, v), with its weight before any training.
    FEATURES = {
        "bias": -4.3,
        "followed": 0.8,
        "seeded": 1.0,
        "shared likes": 1.0,
        "echo": -0.4,
        "friend's likes": 0.0,
        "friend's links": -0.15,
        "user's likes": -0.4,
        "user's links": -0.25,
        "user has no likes": -1.5,
    }

    def __init__(self, R: Sparse, links: Sparse, S: Sparse) -> None:
        self.R, self.links, self.S, self.ties = R, links, S, binary(links + links.T)
        self.d_user, self.d_item, self.k = row_sizes(R), R.sum(axis=0), row_sizes(self.ties)
        self.selves = identity(R.shape[0])
        # The last step of each path to a candidate: from an item, from themselves, from a friend.
        fans = scaled(thinned(binary(R.T), MOST_FANS), columns=(1 + self.d_user) ** -0.45)
        ties = scaled(thinned(self.ties, MOST_LINKS), columns=(1 + self.k) ** -0.5)
        self.last_steps = scaled(vstack([fans, self.selves, ties]), columns=self.d_user > 0)

    def people(self, users: Array) -> People:
        return People(users, self.R[users], self.links[users], self.ties[users], self.S[users])

    def candidates(self, people: People, count: int) -> Array:
        """For each user, up to `count` others (B, count) with the heaviest paths from that user.

        The paths lead to co-fans, to ties and seeds, and to friends of friends. A path through
        a famous item or a hub weighs little, since it leads to nearly everyone.
        """
        d_u, k_u = row_sizes(people.likes), row_sizes(people.ties)
        first_steps = [
            scaled(people.likes, (1 + d_u) ** -0.5, (1 + self.d_item) ** -0.35),
            0.1 * (people.ties + people.seeds),
            0.15 * scaled(people.ties, (1 + k_u) ** -0.5, (1 + self.k) ** -0.5),
        ]
        return backend.top_products(hstack(first_steps), self.last_steps, people.ids, count)

    def features(self, people: People, friends: Array) -> Array:
        """f_uv (F, B, K), in the order of FEATURES, for the candidates `friends` (B, K)."""
        followed = backend.overlaps(people.follows, friends, self.selves)
        seeded = backend.overlaps(people.seeds, friends, self.selves)
        rarity = (1 + self.d_item) ** -0.5
        d_v = self.d_user[friends].astype(np.float32)
        common = backend.overlaps(scaled(people.likes, columns=rarity), friends, self.R)
        shared = np.log1p(30 * common / np.sqrt(1 + d_v))

        # The echo is how much of a rough vote by all the candidates falls on v's items. A friend
        # whose likes only repeat those of the others tells us nothing new.
        rough = np.exp(1.2 * followed + 0.8 * shared - 0.3 * size(d_v)) * (friends >= 0)
        rough /= rough.sum(axis=1, keepdims=True) + 1e-9
        echo = np.log(0.01 + backend.echoes(rough, friends, self.R, rarity))

        of_friend = size(d_v), size(self.k[friends])
        d_u, k_u = row_sizes(people.likes)[:, None], row_sizes(people.ties)[:, None]
        of_user = size(d_u), size(k_u), d_u == 0
        columns = np.ones_like(shared), followed, seeded, shared, echo, *of_friend, *of_user
        return np.stack(np.broadcast_arrays(*columns))
