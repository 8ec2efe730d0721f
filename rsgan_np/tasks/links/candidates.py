"""Whom a user might follow next, and what is known about each such pair.

Three kinds of people lead to a candidate. A user's friends are linked to them, their mates are the
seeded friends whom they do not follow, and their peers know the same people as they do.
"""

import numpy as np
from scipy.sparse import hstack, vstack

from rsgan_np import backend
from rsgan_np.arrays import Array, Sparse, binary, entries_at, row_sizes, scaled, thinned
from rsgan_np.model.candidates import Community, People, size

PEERS = 100  # of each user
CELEBRITIES = 50  # the most followed users are candidates for everyone
# So that time stays linear, only a sample of a hub's links is used.
MOST_STEPS = 500  # in the search for candidates
MOST_COUNTED = 5000  # in counting paths


class PathCounter:
    """A graph in which to count paths. For a hub, the count is estimated from a sample."""

    def __init__(self, graph: Sparse) -> None:
        self.sample = thinned(graph, MOST_COUNTED)
        self.scale = np.maximum(row_sizes(graph) / MOST_COUNTED, 1).astype(np.float32)

    def total(self, weights: Sparse, others: Array) -> Array:
        """For each of `others` (B, K), the sum of that row of `weights` over their neighbours."""
        return backend.overlaps(weights, others, self.sample) * self.scale[others]


class Circles:
    """A circle is a user and all who are linked to them. In a cosine, hubs count for less."""

    def __init__(self, members: Sparse, rarity: Array) -> None:
        self.members, self.norms = members, (members @ rarity) ** -0.5
        self.rows, self.counter = scaled(members, self.norms, rarity), PathCounter(members)

    def cosines(self, users: Array, others: Array) -> Array:
        """Between the circles of users (B,) and those of their own lists of `others` (B, K)."""
        return self.counter.total(self.rows[users], others) * self.norms[others]

    def nearest(self, count: int) -> Sparse:
        """(m, m): each user's cosine to the `count` users whose circles are most like theirs."""
        users = np.arange(len(self.norms), dtype=np.int32)
        last_steps = scaled(thinned(self.members, MOST_STEPS), columns=self.norms)
        top = backend.top_products(self.rows, last_steps, users, count)
        return scaled(entries_at(top, len(users), self.cosines(users, top)))


class LinkCommunity(Community):
    """A user's candidates are people whom they do not follow."""

    # Each feature, with its weight before any training. The vote's own come first.
    FEATURES = dict.fromkeys(Community.FEATURES, 0.0) | {
        "shared likes": 0.5,
        "follows the user": 3.0,  # never trained: see fit_links
        "friends in common": 0.3,
        "followed by those followed": 0.3,
        "follows the same people": 0.3,
        "same circle": 0.5,
        "linked to peers": 1.2,
        "linked to mates": 0.6,
        "mate of friends": 0.4,
        "followers": 0.3,
        "links of both": -0.1,
    }

    def __init__(self, R: Sparse, links: Sparse, S: Sparse) -> None:
        super().__init__(R, links, S)
        self.mates, self.k = binary(links < S), row_sizes(self.ties)
        self.rarity = self.by_ties.rarity  # a hub leads to nearly everyone
        self.circles = Circles(binary(self.ties + self.selves), self.rarity)
        self.peers, self.fame = self.circles.nearest(PEERS), row_sizes(self.followers)
        graphs = {
            "ties": self.ties,
            "follows": links,
            "followers": self.followers,
            "mates": self.mates,
        }
        self.their = {name: PathCounter(graph) for name, graph in graphs.items()}
        famous = np.argsort(-self.fame, kind="stable")[None, :CELEBRITIES].astype(np.int32)
        celebrities = entries_at(famous, len(self.k), 1e-3 * (4 + size(self.fame[famous])))
        self.last_steps = vstack([self.selves, thinned(self.ties, MOST_STEPS), celebrities])

    def candidates(self, people: People, count: int) -> Array:
        """Up to `count` (B, count): followers, mates, friends of those near, and celebrities."""
        users, mates = people.ids, self.mates[people.ids]
        first_steps = [
            100 * people.followers + 0.5 * mates,
            scaled(people.ties + 3 * self.peers[users] + 0.1 * mates, columns=self.rarity),
            binary(np.ones((len(users), 1))),
        ]
        spare = int(row_sizes(people.follows).max())
        found = backend.top_products(hstack(first_steps), self.last_steps, users, count + spare)
        found[backend.overlaps(people.follows, found, self.selves) > 0] = -1
        return np.take_along_axis(found, np.argsort(found < 0, kind="stable")[:, :count], axis=1)

    def features(self, people: People, friends: Array) -> Array:
        """The vote's features, and then those that the links give: (F, B, K)."""
        users = people.ids

        def paths(ours: Sparse, theirs: str) -> Array:
            """log(1 + the weight of `ours` on v's ties, followers or so), hubs counting less."""
            return np.log1p(self.their[theirs].total(scaled(ours, columns=self.rarity), friends))

        own = [
            paths(3 * people.ties, "ties"),
            paths(3 * people.follows, "followers"),
            paths(3 * people.follows, "follows"),
            np.log1p(10 * self.circles.cosines(users, friends)),
            paths(10 * self.peers[users], "ties"),
            paths(self.mates[users], "ties"),
            paths(3 * people.ties, "mates"),
            size(self.fame[friends]),
            size(self.k[users, None]) * size(self.k[friends]),
        ]
        return np.concatenate([super().features(people, friends), own])
