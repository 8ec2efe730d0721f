"""A small synthetic data set in which we know which users really share a taste."""

import numpy as np

from rsgan_np.arrays import Array, binary_matrix
from rsgan_np.data.dataset import Dataset

TASTES = ("blues", "disco", "folk", "funk", "jazz", "metal", "opera", "punk", "salsa", "techno")
USERS_PER_TASTE, ITEMS_PER_TASTE = 40, 50
LIKES = (2, 9)  # the fewest and the most draws for a user
ON_TASTE = 0.7  # the chance that a like comes from the user's own taste
FRIENDSHIPS = 4  # started by each user
TRUE_MATES = 0.6  # the chance that a friend is picked for taste; the others are anyone


def toy_tastes(scale: int = 1) -> Array:
    """The truth: each user's taste community. Users with the same number are taste-mates."""
    return np.repeat(np.arange(scale * len(TASTES)), USERS_PER_TASTE)


def toy(scale: int = 1, likes: tuple[int, int] = LIKES, seed: int = 0) -> Dataset:
    """The built-in data set. `scale` multiplies the number of communities."""
    rng = np.random.default_rng(seed)
    taste = toy_tastes(scale)
    m, tastes = len(taste), scale * len(TASTES)
    n = tastes * ITEMS_PER_TASTE

    def own_or_any(users: Array, chance: float) -> Array:
        own = rng.random(len(users)) < chance
        return np.where(own, taste[users], rng.integers(tastes, size=len(users)))

    fans = np.repeat(np.arange(m), rng.integers(*likes, size=m, endpoint=True))
    popularity = 1 / np.arange(3, ITEMS_PER_TASTE + 3)  # each taste has its hits and its long tail
    rank = rng.choice(ITEMS_PER_TASTE, len(fans), p=popularity / popularity.sum())
    R = binary_matrix(fans, own_or_any(fans, ON_TASTE) * ITEMS_PER_TASTE + rank, (m, n))

    u = np.repeat(np.arange(m), FRIENDSHIPS)
    v = own_or_any(u, TRUE_MATES) * USERS_PER_TASTE + rng.integers(USERS_PER_TASTE, size=len(u))
    u, v = u[u != v], v[u != v]
    links = binary_matrix(np.r_[u, v], np.r_[v, u], (m, m))

    names = [
        f"{TASTES[k // ITEMS_PER_TASTE % len(TASTES)]} {k % ITEMS_PER_TASTE}" for k in range(n)
    ]
    return Dataset(
        name="toy",
        likes=R,
        links=links,
        dislikes=binary_matrix([], [], (m, n)),
        known=R,
        user_ids=[f"u{k}" for k in range(m)],
        item_ids=[f"i{k}" for k in range(n)],
        item_names=names,
    )
