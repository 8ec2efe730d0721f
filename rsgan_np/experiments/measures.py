"""Train one model on one split, and take from it every number that any study needs."""

import time
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, batches, binary_matrix, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split
from rsgan_np.errors import InputError
from rsgan_np.evaluation.metrics import CUTOFFS, list_metrics
from rsgan_np.evaluation.protocol import Watcher, run_protocol
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.rsgan import RSGAN

TOP_FRIENDS = 20

Record = dict[str, Any]  # one job's result, as JSON


@dataclass(frozen=True, eq=False)
class Trial:
    """All that a model is given and is measured on."""

    data: Dataset
    split: Split
    refit: bool
    groups: dict[str, Array]  # users (m,) whose test metrics are also averaged apart
    tastes: Array | None = None  # each user's true community (m,), where it is known


def measure(
    model: Recommender, trial: Trial, watch: Watcher = lambda progress: None
) -> tuple[Record, Any]:
    """The protocol's result, with each user's NDCG@10 and each group's metrics; and the model."""
    split, start = trial.split, time.process_time()
    users = np.flatnonzero(row_sizes(split.test))
    if len(users) == 0:
        raise InputError("this fold has no test pairs")
    result = run_protocol(model, trial.data, split, trial.refit, watch)
    seconds = time.process_time() - start

    top = result.model.top_items(users, max(CUTOFFS), split.train + split.validation)
    by_user: dict[str, Array] = {}
    for k in CUTOFFS:
        by_user |= list_metrics(top, split.test[users], k)
    groups = {
        group: {"users": int(among[users].sum())}
        | {name: float(values[among[users]].mean()) for name, values in by_user.items()}
        for group, among in trial.groups.items()
        if among[users].any()
    }
    record = {
        "settings": asdict(result.model.settings),
        "refit": trial.refit,
        "epoch": result.epoch,
        "cpu_seconds": seconds,
        "validation": result.validation,
        "test": result.test,
        "groups": groups,
        "history": result.history,
        "by_user": {"users": users.tolist(), "ndcg@10": by_user["ndcg@10"].round(6).tolist()},
    }
    return record, result.model


def friends_of(model: RSGAN) -> Record:
    """Section IV-C: each user's 20 likeliest friends, against the seeds and the explicit links."""
    G, links, m = model.generator, model.data.links, model.data.m
    blocks = batches(np.arange(m, dtype=np.int32), 256)
    top = np.vstack([G.likeliest(block, TOP_FRIENDS)[0] for block in blocks])
    friends = binary_matrix(np.nonzero(top >= 0)[0], top[top >= 0], (m, m))
    seeded, explicit = (friends.multiply(other).count_nonzero() for other in (G.S, links))
    return {
        "seeds_kept": seeded / max(G.S.nnz, 1),
        "explicit_kept": explicit / max(links.nnz, 1),
        "not_seeds": 1 - seeded / max(friends.nnz, 1),
        "users_by_followers": np.bincount(np.bincount(friends.indices, minlength=m)).tolist(),
    }


def measure_rsgan(model: Any, trial: Trial) -> tuple[Record, Any]:
    """`measure`, with the generated friends and, each epoch, the probability on taste-mates."""
    on_mates = []

    def watch(progress: Any) -> None:
        if trial.tastes is not None and progress.stage == "train":
            everyone = np.arange(trial.data.m, dtype=np.int32)
            p = progress.model.generator.friend_probabilities(everyone)
            on_mates.append(float(p[trial.tastes[:, None] == trial.tastes].sum() / len(p)))

    record, trained = measure(model, trial, watch)
    return record | {"friends": friends_of(trained), "on_taste_mates": on_mates}, trained
