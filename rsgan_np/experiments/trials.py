"""What a model is given and is measured on: one fold, as it is or made harder."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import partial

import numpy as np

from rsgan_np.arrays import Array, keep_entries, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split, split
from rsgan_np.evaluation.links import Links
from rsgan_np.evaluation.ratings import Ratings
from rsgan_np.evaluation.task import Task
from rsgan_np.experiments import hardships
from rsgan_np.interface.recommender import Recommender

FOLDS = 5
COLD = 10  # Figure 3's users have fewer training pairs than this
PERCENTS = (25, 50, 75)  # of the links, or of the seeds, that are made random


class Items(Task):
    """Recommending items, with the metrics of the paper's Table II."""

    metrics = ("ndcg@10", "precision@10", "recall@10", "ndcg@20", "precision@20", "recall@20")


class RowFolds(Items):
    """Folds as QRec makes them from a sorted file: a pair's fold is its row number modulo 5."""

    def split(self, data: Dataset, fold: int, seed: int) -> Split:
        test = keep_entries(data.likes, np.arange(data.likes.nnz) % FOLDS == fold)
        return split(data, test=test, seed=seed)


@dataclass
class RandomSeeds(Items):
    """Each kind of RSGAN, with this share of its seeds replaced by random users."""

    share: float

    def build(self, name: str, data: Dataset) -> Recommender:
        own = super().build(name, data).requested
        settings = {option.name: getattr(own, option.name) for option in fields(own)}
        return hardships.MisledRSGAN(**settings, random_seeds=self.share)


class TableIII(Links):
    """In the report, RSGAN's link model is `rsgan-links`, to tell it from that of Table II."""

    def build(self, name: str, data: Dataset) -> Recommender:
        return super().build(name.removesuffix("-links"), data)


@dataclass(frozen=True, eq=False)
class Trial:
    """Every model gets the same one."""

    task: Task
    data: Dataset
    fold: int
    seed: int
    split: Split
    groups: dict[str, Array] = field(default_factory=dict)  # users (m,) also averaged apart

    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.fold, 1])


def items(trial: Trial) -> Trial:
    cold = row_sizes(trial.split.train + trial.split.validation) < COLD
    return replace(trial, groups={"cold": cold})


def new_users(trial: Trial) -> Trial:
    cut, new = hardships.with_new_users(trial.split, trial.rng())
    return replace(trial, split=cut, groups={"new": new, "others": ~new})


def random_links(share: float, trial: Trial) -> Trial:
    links = hardships.with_random_links(trial.data.links, share, trial.rng())
    return replace(trial, data=replace(trial.data, links=links))


def added_links(trial: Trial) -> Trial:
    links = hardships.with_added_links(trial.data.links, trial.rng())
    return replace(trial, data=replace(trial.data, links=links))


def random_seeds(share: float, trial: Trial) -> Trial:
    return replace(trial, task=RandomSeeds(share))


def other_task(task: Task, trial: Trial) -> Trial:
    data = task.view(trial.data)
    fold = 0 if data.given else trial.fold
    return replace(trial, task=task, split=task.split(data, fold, trial.seed))


# Each one takes the plain trial of a fold, and changes it.
TRIALS: dict[str, Callable[[Trial], Trial]] = {
    "items": items,
    "new-users": new_users,
    "added-links": added_links,
    **{f"random-links-{x}": partial(random_links, x / 100) for x in PERCENTS},
    **{f"random-seeds-{x}": partial(random_seeds, x / 100) for x in PERCENTS},
    "links": partial(other_task, TableIII()),
    "ratings": partial(other_task, Ratings()),
}
