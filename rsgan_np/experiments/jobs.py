"""A job is one model on one fold of one task. Here it becomes a model, its data and a measure."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from rsgan_np.arrays import row_sizes
from rsgan_np.baselines.links.task import split_links, users_as_items
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import split_pairs
from rsgan_np.data.toy import toy_tastes
from rsgan_np.experiments import models
from rsgan_np.experiments.hardships import MisledRSGAN, with_new_users, with_random_links
from rsgan_np.experiments.measures import Record, Trial, measure, measure_rsgan
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.rsgan import RSGAN

COLD = 10  # Figure 3's users have fewer training pairs than this


@dataclass(frozen=True)
class Job:
    task: str  # "items", "new-users", "links" or "unreliable"
    model: str
    fold: int = 0
    random_links: float = 0.0
    random_seeds: float = 0.0

    def __str__(self) -> str:
        shares = {"links": self.random_links, "seeds": self.random_seeds}
        noise = "".join(f"_{what}{100 * share:.0f}" for what, share in shares.items() if share)
        return f"{self.task}{noise}_{self.model}_fold{self.fold}"


@lru_cache(maxsize=8)
def trial_of(data: Dataset, task: str, fold: int, random_links: float) -> Trial:
    """Every model gets the same one."""
    if task == "links":
        return Trial(users_as_items(data), split_links(data.links, fold), True, {})
    split, rng = split_pairs(data.likes, fold), np.random.default_rng([1, fold])
    if task == "items":
        return Trial(data, split, True, {"cold": row_sizes(split.train + split.validation) < COLD})
    if task == "new-users":
        split, new = with_new_users(split, rng)
        return Trial(data, split, True, {"new": new, "others": ~new})
    data = replace(data, links=with_random_links(data.links, random_links, rng))
    return Trial(data, split, False, {}, toy_tastes() if data.name == "toy" else None)


def set_up(job: Job, data: Dataset) -> tuple[Callable[..., tuple[Record, Any]], Recommender, Trial]:
    """The job's result is the first of these, called with the other two."""
    model = models.build(job.model, data.name)
    if job.random_seeds:
        model = MisledRSGAN(**asdict(model.requested), random_seeds=job.random_seeds)
    has_friends = isinstance(model, RSGAN) and job.task in ("items", "unreliable")
    trial = trial_of(data, job.task, job.fold, job.random_links)
    return measure_rsgan if has_friends else measure, model, trial
