"""The forms in which `compare` and `tune` take models: names, classes, models and tunings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rsgan_np.data.dataset import Dataset
from rsgan_np.data.matching import dataset_of
from rsgan_np.data.splits import Split
from rsgan_np.errors import InputError
from rsgan_np.evaluation.fairness import is_split_of
from rsgan_np.evaluation.links import Links
from rsgan_np.evaluation.ratings import Ratings
from rsgan_np.evaluation.tables import text_table
from rsgan_np.evaluation.task import Task
from rsgan_np.interface.checks import is_one
from rsgan_np.interface.recommender import Recommender

TASKS = {"items": Task, "links": Links, "ratings": Ratings}


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """What `tune` found for one model."""

    label: str
    model: Recommender  # untrained, with the best settings
    settings: dict[str, Any]  # the best values of those that were searched
    score: float  # on validation; the best of many tries, and so a little flattering
    trials: list[dict[str, Any]]  # best first: the values, the metric, and any error
    split: Split  # the one that it was tuned on, and so the one to test it on

    def __repr__(self) -> str:
        rows = [
            ["" if x is None else f"{x:.4g}" if isinstance(x, float) else x for x in row.values()]
            for row in self.trials
        ]
        return text_table(list(self.trials[0]), rows)


def prepared(models: Any, data: Any, task: Any) -> tuple[dict[str, Recommender], Dataset, Task]:
    """Label -> model, the data as the task sees it, and the task: by default, the models' own.

    `models` is one or a list of names, classes, models and tunings, or a dict of them.
    """
    if isinstance(models, Mapping):
        entries = [(str(label), model) for label, model in models.items()]
    else:
        entries = [(label_of(model), model) for model in ([models] if is_one(models) else models)]
    if not entries:
        raise InputError("no models are given")
    task = task_of([model for _, model in entries]) if task is None else task
    if not isinstance(task, Task):
        raise InputError(f"task must be an instance such as Links() or Ratings(), not {task!r}")
    data, found = task.view(dataset_of(data, task.need_likes)), {}
    for label, model in entries:
        if label in found:
            raise InputError(f"two models are called {label!r}: give a dict of label -> model")
        if isinstance(model, str):
            model = task.build(model, data)
        elif isinstance(model, type) and issubclass(model, Recommender):
            model = model()
        elif isinstance(model, Tuning):
            model = model.model
        if not isinstance(model, Recommender):
            raise InputError(f"{label} is not a model's name, a Recommender, or such a class")
        found[label] = task.checked(model)
    return found, data, task


def task_of(models: list[Any]) -> Task:
    """The task of the first model that tells. A name such as "rsgan" does not."""
    for model in models:
        model = model.model if isinstance(model, Tuning) else model
        if getattr(model, "TASK", None) in TASKS:
            return TASKS[model.TASK]()
    return Task()


def tuning_split(models: dict[str, Recommender], data: Dataset) -> Split | None:
    """The split of this data that the first tuned model was tuned on, if there is one."""
    tunings = (tuned for model in models.values() for tuned in model.tuned_on)
    return next((tuned.split for tuned in tunings if is_split_of(tuned.split, data)), None)


def label_of(model: Any) -> str:
    if isinstance(model, Tuning):
        return model.label
    return model if isinstance(model, str) else getattr(model, "__name__", type(model).__name__)
