"""Train, choose the stopping epoch on validation, optionally refit, and only then look at test."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from rsgan_np.arrays import Array, Sparse, binary, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.matching import dataset_of
from rsgan_np.data.splits import Split
from rsgan_np.errors import InputError
from rsgan_np.evaluation.fairness import require_suitable, require_unseen
from rsgan_np.evaluation.intervals import student
from rsgan_np.evaluation.metrics import CUTOFFS, Measured, checked_cutoffs, measure, split_mask
from rsgan_np.evaluation.stars import errors
from rsgan_np.interface.checks import trial_scores
from rsgan_np.interface.recommender import Progress, Recommender

CHECKS = 4, 20  # the fewest and the most validations in a run, spread evenly over its epochs
CHECKED_SCORES = 10**8  # between those, there are as many as this many scores pay for
CHECKED_USERS = 2000  # where more have a validation pair, the checks rank one sample of them
RATINGS_CHECK_EVERY = 10  # epochs, for the learning curve of a rating model


@dataclass(frozen=True, kw_only=True)
class Watched(Progress):
    model: Recommender  # the one in training


Watcher = Callable[[Watched], None]


def watched(now: Progress, model: Recommender) -> Watched:
    return Watched(now.stage, now.epoch, now.epochs, now.values, now.whole, model=model)


@dataclass(frozen=True, eq=False)
class Result:
    model: Recommender
    epoch: int  # where training stopped
    history: list[dict[str, float]] = field(repr=False)  # each epoch's losses, and any check
    validation: dict[str, float]  # at that epoch, before any refit
    test: dict[str, float]
    seconds: float
    users: Array = field(repr=False)  # (B,): the users who have a test pair
    by_user: dict[str, Array] = field(repr=False)  # their values (B,) of each test metric


def run_protocol(
    model: Recommender,
    data: Dataset,
    split: Split,
    refit: bool = False,
    watch: Watcher = lambda progress: None,
    *,
    k: int | Iterable[int] = CUTOFFS,
) -> Result:
    """Train a copy of `model` on one split of `data`, and measure it. The copy is in the result."""
    if not (isinstance(model, Recommender) and isinstance(split, Split)):
        raise InputError("run_protocol takes a model such as RSGAN(), the data, and split(data)")
    data = model.task_data(dataset_of(data, need_likes=model.TASK != "ratings"))
    require_suitable(split, model.TASK, data)
    require_unseen(split.test, model, data)
    if model.TASK == "ratings":
        return run_ratings(model, data, split, refit, watch)
    start, cutoffs, trained = time.perf_counter(), checked_cutoffs(k), model.fresh()
    history, checks = train_and_check(trained, data, split, cutoffs, watch)
    epoch = epoch_to_keep(checks)
    if epoch < max(checks) or (refit and split.validation.nnz):
        del trained  # the same seed takes the same steps, so no earlier state had to be kept
        trained = train_until(model, split.training_data(data, refit), epoch, watch)
    seconds = time.perf_counter() - start

    validation, everyone = checks[epoch], users_of(split.validation)
    if split.test.nnz == 0 and not refit and len(validation.users) < len(everyone):
        mask = split_mask(model, split.train)
        validation = measure(trained, split.validation, mask, everyone, cutoffs)
    seen = split_mask(model, split.train + split.validation)
    test = measure(trained, split.test, seen, users_of(split.test), cutoffs)
    trained.note_held_out(left_out(trained, data, split), data)
    return Result(
        trained, epoch, history, validation.overall, test.overall, seconds, test.users, test.by_user
    )


def run_ratings(
    model: Recommender, data: Dataset, split: Split, refit: bool, watch: Watcher
) -> Result:
    """The last epoch is always kept: the penalties hold the model back, not an early stop."""
    start, trained, history = time.perf_counter(), model.fresh(), []
    for progress in trained.train(split.training_data(data)):
        values = dict(progress.values)
        if progress.stage == "train":
            if progress.epoch % RATINGS_CHECK_EVERY == 0 and split.validation.nnz:
                values["validation_rmse"] = errors(trained, data, split.validation)["rmse"]
            history.append({"epoch": progress.epoch, **values})
        watch(replace(watched(progress, trained), values=values))
    validation = errors(trained, data, split.validation)
    if refit and split.validation.nnz:
        trained = train_until(model, split.training_data(data, refit), len(history), watch)
    seconds, test = time.perf_counter() - start, errors(trained, data, split.test)
    trained.note_held_out(left_out(trained, data, split), data)
    return Result(trained, len(history), history, validation, test, seconds, np.zeros(0, int), {})


def left_out(trained: Recommender, data: Dataset, split: Split) -> dict[str, Sparse]:
    """The pairs of `data` that the model was not given."""
    parts = split.train + split.validation + split.test
    return {
        "validation": binary(split.validation > trained.data.likes),
        "test": split.test,
        "other": binary(data.known > trained.data.known + parts),
    }


def train_and_check(
    model: Recommender, data: Dataset, split: Split, cutoffs: tuple[int, ...], watch: Watcher
) -> tuple[list[dict[str, float]], dict[int, Measured]]:
    """Train for all epochs. Return each one's values, and the checks of those that may be kept."""
    users, history, checks = users_of(split.validation), [], {}
    if len(users) > CHECKED_USERS:
        users = np.sort(np.random.default_rng(0).choice(users, CHECKED_USERS, replace=False))
    count = int(np.clip(CHECKED_SCORES // max(len(users) * data.n, 1), *CHECKS))
    cutoffs, mask = tuple(sorted({10, *cutoffs})), split_mask(model, split.train)
    for progress in model.train(split.training_data(data)):
        epoch, values = progress.epoch, dict(progress.values)
        if progress.stage == "train":
            if epoch % math.ceil(progress.epochs / count) == 0 or epoch == progress.epochs:
                check = measure(model, split.validation, mask, users, cutoffs)
                if progress.whole:
                    checks[epoch] = check
                if len(users):
                    values["validation_ndcg@10"] = check.overall["ndcg@10"]
            history.append({"epoch": epoch, **values})
            latest_scores = trial_scores(model)
        watch(replace(watched(progress, model), values=values))
    if history and not np.array_equal(latest_scores, trial_scores(model)):
        checks = {}  # `learn` did more after its last epoch, and a stop would skip that
    last = int(history[-1]["epoch"]) if history else 1
    if last not in checks:
        checks[last] = measure(model, split.validation, mask, users, cutoffs)
    return history, checks


def epoch_to_keep(checks: dict[int, Measured]) -> int:
    """The last epoch, unless the best one beats it by more than chance would, user by user."""
    last = max(checks)
    best = max(reversed(checks), key=lambda epoch: checks[epoch].overall.get("ndcg@10", 0))
    if best == last:
        return last
    gain, chance = student(checks[best].by_user["ndcg@10"] - checks[last].by_user["ndcg@10"])
    return best if chance is not None and gain > chance else last


def train_until(
    model: Recommender, data: Dataset, epoch: int, watch: Watcher = lambda progress: None
) -> Recommender:
    """A copy of `model`, trained from scratch on all of `data`, and stopped after `epoch`.

    If the model is not whole by then, it goes on until it is.
    """
    model = model.fresh()
    for progress in model.train(data):
        stage = f"refit: {progress.stage}"
        watch(replace(watched(progress, model), stage=stage))
        may_stop = progress.stage == "train" and progress.whole
        if may_stop and epoch <= progress.epoch < progress.epochs:
            break
    return model


def users_of(pairs: Sparse) -> Array:
    return np.flatnonzero(row_sizes(pairs))
