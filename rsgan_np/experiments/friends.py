"""Who the generated friends are: the paper's Section IV-C and Figure 4."""

from typing import Any

import numpy as np

from rsgan_np.arrays import Sparse, batches, binary_matrix, pairs_of
from rsgan_np.data.toy import toy_tastes
from rsgan_np.model.rsgan import RSGAN

TOP_FRIENDS = 20


def users_by_followers(friends: Sparse) -> list[int]:
    """How many users have 0, 1, 2, ... followers."""
    return np.bincount(np.bincount(friends.indices, minlength=friends.shape[0])).tolist()


def friends_of(model: RSGAN) -> dict[str, Any]:
    """Compare each user's likeliest friends with the seeds, the links and, on toy, the tastes."""
    G, links, m = model.generator, model.data.links, model.data.m
    blocks = batches(np.arange(m, dtype=np.int32), 256)
    top = np.vstack([G.likeliest(block, TOP_FRIENDS)[0] for block in blocks])
    friends = binary_matrix(np.nonzero(top >= 0)[0], top[top >= 0], (m, m))
    seeded, explicit = (friends.multiply(other).count_nonzero() for other in (G.S, links))
    record: dict[str, Any] = {
        "seeds_kept": seeded / max(G.S.nnz, 1),
        "explicit_kept": explicit / max(links.nnz, 1),
        "not_seeds": 1 - seeded / max(friends.nnz, 1),
        "users_by_followers": users_by_followers(friends),
    }
    if model.data.name == "toy":
        (u, v), taste = pairs_of(friends), toy_tastes()
        record["taste_mates"] = np.mean(taste[u] == taste[v])
    return record
