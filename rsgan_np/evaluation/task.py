"""What `compare` and `tune` need to know of a task."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any, Self

from rsgan_np.data.dataset import Dataset, unknown
from rsgan_np.data.matching import dataset_of
from rsgan_np.data.splits import Split, split
from rsgan_np.errors import InputError
from rsgan_np.evaluation.metrics import METRICS
from rsgan_np.evaluation.protocol import Result, Watcher, run_protocol
from rsgan_np.interface.recommender import Recommender
from rsgan_np.registry import NAMES, TASK_MODELS, build_model


class Task:
    """Recommending items. A subclass is another task, with its own models, split or metrics."""

    metrics: tuple[str, ...] = ("ndcg@10", "recall@10", "precision@10")  # `tune` uses the first
    lower_is_better = False
    test_share, last = 0.2, 1  # these and `by` are arguments of `split`
    by: str | None = None

    prefix = ""  # of its models' names in the registry
    kind: Any = Recommender  # what its models must be
    need_likes = True  # whether input with no likes is an error
    # What `train` prints: these metrics, beside those of this model, and this word for the pairs.
    columns = tuple(f"{name}@{k}" for k in (10, 20) for name in ("precision", "recall", "ndcg"))
    baseline, pairs = "popular", "likes"

    @property
    def names(self) -> list[str]:
        """Of its models."""
        names = [name for name in TASK_MODELS if name.startswith(self.prefix)]
        return [name.removeprefix(self.prefix) for name in names] if self.prefix else [*NAMES]

    def build(self, name: str, data: Dataset) -> Recommender:
        """The untrained model of this name."""
        return build_model(self.prefix + name, data.name)

    def view(self, data: Dataset) -> Dataset:
        """The data with the pairs to be predicted as its likes. A view's view is the same."""
        return self.kind.task_data(data)

    def split(self, data: Dataset, fold: int, seed: int) -> Split:
        """One fold, or the split that came with the data."""
        sizes = {"fold": fold, "test_share": self.test_share, "last": self.last}
        return self.divide(data, self.by, **sizes, seed=seed)

    def divide(self, data: Any, by: str | None, **options: Any) -> Split:
        """What `split(data, by, ..., task=self)` returns."""
        data = self.view(dataset_of(data, self.need_likes))
        return replace(split(data, by, **options), task=self.kind.TASK)

    def run(
        self,
        model: Recommender,
        data: Dataset,
        split: Split,
        refit: bool,
        watch: Watcher = lambda progress: None,
    ) -> Result:
        """Train a copy of the model, and measure at least `metrics`."""
        cutoffs = [*map(cutoff_of, self.metrics)]
        return run_protocol(self.checked(model), self.view(data), split, refit, watch, k=cutoffs)

    def checked(self, model: Recommender) -> Recommender:
        if not isinstance(model, self.kind) or model.TASK != self.kind.TASK:
            raise InputError(
                f"{type(model).__name__} is not for this task, which predicts {self.kind.TASK} "
                f"and whose models are: {', '.join(self.names)}"
            )
        return model

    def measuring(self, metrics: str | Iterable[str] | None) -> Self:
        """A copy of this task, with these metrics if any are given."""
        task = copy(self)
        if metrics:
            names = [metrics] if isinstance(metrics, str | int) else metrics
            task.metrics = tuple(dict.fromkeys(str(name).lower() for name in names))
        return task

    def pick(self, measured: dict[str, float]) -> dict[str, float]:
        """The values of `metrics`, out of all that a run measured."""
        for name in self.metrics:
            if name not in measured:
                raise unknown("metric", name, list(measured))
        return {name: measured[name] for name in self.metrics}


def cutoff_of(metric: str) -> int:
    name, _, k = metric.partition("@")
    if name not in METRICS or not k.isdecimal():
        raise InputError(
            f"no metric {metric!r}: give a name and a cut-off, as in 'ndcg@10'. "
            f"The names are {', '.join(METRICS)}"
        )
    return int(k)
