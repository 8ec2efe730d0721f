"""Checks that a split belongs to the task and the data, and that tuning never saw its test set."""

from dataclasses import dataclass
from typing import Any, Self

from rsgan_np.arrays import Sparse, values_at
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.matching import located
from rsgan_np.data.splits import Split
from rsgan_np.errors import InputError
from rsgan_np.interface.recommender import Recommender
from rsgan_np.tasks.links.base import undirected

SPLIT_CALLS = {
    "items": "split(data)",
    "links": "split(data, task=Links())",
    "ratings": "split(data, task=Ratings())",
}


def wrong_split(fault: str, task: str) -> InputError:
    return InputError(f"this split {fault}. Make one with {SPLIT_CALLS[task]}")


def require_task(split: Split, task: str) -> None:
    if split.task not in (None, task):
        raise wrong_split(f"is for predicting {split.task}, and not {task}", task)


def is_split_of(split: Split, data: Dataset) -> bool:
    """Whether the data has every training pair, and has not grown since the split was made."""
    if split.train.shape != data.likes.shape or (split.train > data.likes).nnz:
        return False
    return split.data_size is None or data.likes.nnz <= split.data_size


def require_suitable(split: Split, task: str, data: Dataset) -> None:
    """Raise an error unless the split was made for this task, and from this data."""
    require_task(split, task)
    if not is_split_of(split, data):
        raise wrong_split("was made from other data, or for another task", task)
    if task == "items":
        return
    pairs = split.train + split.validation + split.test
    if (pairs > data.likes).nnz:
        raise wrong_split(f"has pairs that are not among the {task}", task)
    if split.task is None and pairs.nnz < data.likes.nnz:
        raise wrong_split(f"holds only {pairs.nnz:,} of the {data.likes.nnz:,} {task}", task)
    if task == "links":
        parts = undirected(split.train) + undirected(split.validation) + undirected(split.test)
        if parts.max() > 1:
            raise wrong_split("separates the two directions of a friendship", task)


@dataclass(frozen=True, eq=False)
class TunedOn:
    """What `tune` saw when it chose a model's settings. The model and its copies keep this."""

    split: Split
    seen: Dataset  # its likes are the split's training and validation pairs

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # nothing changes it, so `fresh` need not copy it

    def count_in(self, pairs: Sparse, data: Dataset) -> int:
        """How many of the pairs were seen. They are matched by id, so rows may have moved."""
        users, items = located(data, self.seen, self.seen.likes)
        inside = (users >= 0) & (items < data.n)
        return int(values_at(pairs, users[inside], items[inside]).sum())

    def is_from(self, data: Dataset) -> bool:
        """Whether this is much the same data. Unrelated sets may share a few pairs by chance."""
        return self.count_in(data.likes, data) > min(data.likes.nnz, self.seen.likes.nnz) / 2


def require_unseen(test: Sparse, model: Recommender, data: Dataset) -> None:
    """Raise an error if any of these test pairs helped to choose the model's settings."""
    for tuned in model.tuned_on:
        if (seen := tuned.count_in(test, data)) and tuned.is_from(data):
            raise InputError(
                f"{type(model).__name__} was tuned on {seen:,} of this split's {test.nnz:,} "
                "test pairs, so they cannot measure it. Tune all models on one split, and test on "
                "that: it is the result's .split, which compare uses unless given splits or folds"
            )
