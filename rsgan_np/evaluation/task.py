"""What `compare` and `tune` need to know of a task."""

from collections.abc import Iterable
from copy import copy
from typing import Self

from rsgan_np.data.dataset import Dataset, unknown
from rsgan_np.data.splits import Split, split
from rsgan_np.errors import InputError
from rsgan_np.evaluation.metrics import METRICS
from rsgan_np.evaluation.protocol import Result, run_protocol
from rsgan_np.interface.recommender import Recommender
from rsgan_np.registry import build_model


class Task:
    """Recommending items. A subclass is another task, with its own models, split or metrics."""

    metrics: tuple[str, ...] = ("ndcg@10", "recall@10", "precision@10")  # `tune` uses the first
    lower_is_better = False
    test_share = 0.2

    def build(self, name: str, data: Dataset) -> Recommender:
        """The untrained model of this name."""
        return build_model(name, data.name)

    def split(self, data: Dataset, fold: int, seed: int) -> Split:
        """One fold, or the split that came with the data."""
        return split(data, fold=fold, test_share=self.test_share, seed=seed)

    def run(self, model: Recommender, data: Dataset, split: Split, refit: bool) -> Result:
        """Train a copy of the model, and measure at least `metrics`."""
        return run_protocol(model, data, split, refit, k=[*map(cutoff_of, self.metrics)])

    def measuring(self, metrics: str | Iterable[str] | None) -> Self:
        """A copy of this task, with these metrics if any are given."""
        task = copy(self)
        if metrics:
            names = [metrics] if isinstance(metrics, str) else metrics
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
