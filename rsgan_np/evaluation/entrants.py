"""The forms in which `compare` and `tune` take models: names, classes, models and tunings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.evaluation.tables import text_table
from rsgan_np.evaluation.task import Task
from rsgan_np.interface.checks import is_one
from rsgan_np.interface.recommender import Recommender


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """What `tune` found for one model."""

    label: str
    model: Recommender  # untrained, with the best settings
    settings: dict[str, Any]  # the best values of those that were searched
    score: float  # on validation; the best of many tries, and so a little flattering
    trials: list[dict[str, Any]]  # best first: the values, the metric, and any error

    def __repr__(self) -> str:
        rows = [
            ["" if x is None else f"{x:.4g}" if isinstance(x, float) else x for x in row.values()]
            for row in self.trials
        ]
        return text_table(list(self.trials[0]), rows)


def labelled(models: Any, data: Dataset, task: Task) -> dict[str, Recommender]:
    """Label -> model, from one or a list of names, classes and models, or from a dict of them."""
    if isinstance(models, Mapping):
        entries = [(str(label), model) for label, model in models.items()]
    else:
        entries = [(label_of(model), model) for model in ([models] if is_one(models) else models)]
    if not entries:
        raise InputError("no models are given")
    found = {}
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
        found[label] = model
    return found


def label_of(model: Any) -> str:
    if isinstance(model, Tuning):
        return model.label
    return model if isinstance(model, str) else getattr(model, "__name__", type(model).__name__)
