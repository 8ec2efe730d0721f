"""`compare`: run models on the same splits, and put intervals on their differences."""

import math
import textwrap
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from rsgan_np.data.dataset import Dataset, unknown
from rsgan_np.data.splits import Split
from rsgan_np.errors import InputError, whole
from rsgan_np.evaluation.intervals import Interval, over_folds, over_users, student
from rsgan_np.evaluation.leakage import require_suitable, require_unseen
from rsgan_np.evaluation.models import label_of, prepared, run_all, tuning_split
from rsgan_np.evaluation.protocol import Result
from rsgan_np.evaluation.task import Task
from rsgan_np.output.formats import latex_table, markdown_table, table, visible

FOLDS = 5
METHODS = {
    "folds": "over folds, with Nadeau and Bengio's correction",
    "users": "over users",
    "seeds": "over seeds",
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The results of `compare`. `over` chooses the intervals: "folds", "users" or "seeds"."""

    runs: dict[str, list[list[Result]]]  # label -> split -> seed
    baseline: str
    lower_is_better: bool
    test_over_train: float  # test pairs over training pairs, averaged over the splits

    def values(self, model: str, metric: str) -> np.ndarray:
        """The test figure of each run: (splits, seeds)."""
        if model not in self.runs:
            raise unknown("model", model, list(self.runs))
        if metric not in self._first.test:
            raise unknown("measured metric", metric, list(self._first.test))
        return np.array([[run.test[metric] for run in runs] for runs in self.runs[model]])

    def difference(
        self, model: str, baseline: str, metric: str, over: str | None = None
    ) -> Interval:
        """The mean of `model` minus `baseline`, and half the width of its 95% interval, or None."""
        over, gains = self._over(over), self.values(model, metric) - self.values(baseline, metric)
        if over == "folds":
            return over_folds(gains.mean(axis=1), self.test_over_train)
        mean, by_seeds = student(gains.mean(axis=0))
        if over == "seeds":
            return mean, by_seeds
        if metric not in self._first.by_user:
            return mean, None
        ours, theirs = (sum(self.runs[label], list[Result]()) for label in (model, baseline))
        each = [a.by_user[metric] - b.by_user[metric] for a, b in zip(ours, theirs, strict=True)]
        mean, by_users = over_users([run.users for run in ours], each)
        # Other users and another seed are two sources of chance, and their variances add.
        return mean, None if by_users is None else math.hypot(by_users, by_seeds or 0)

    def rows(self, over: str | None = None) -> list[dict[str, Any]]:
        """A row for each metric and model, ready for `pandas.DataFrame`."""
        rows = []
        for metric, model in product(self._first.test, self.runs):
            values = self.values(model, metric)
            row = {"metric": metric, "model": model, "mean": float(values.mean())}
            row["sd"] = float(values.std(ddof=1)) if values.size > 1 else None
            row |= dict.fromkeys(["difference", "low", "high"])
            if model != self.baseline:
                gain, half = self.difference(model, self.baseline, metric, over)
                row["difference"] = gain
                if half is not None:
                    row["low"], row["high"] = gain - half, gain + half
            rows.append(row)
        return rows

    def note(self, over: str | None = None) -> str:
        """How the figures were made: a sentence or two for a caption."""
        (splits, seeds), over = self._shape, self._over(over)
        runs = f"{splits} split{'s' * (splits > 1)} and {seeds} seed{'s' * (seeds > 1)}"
        method = METHODS[over] + " and seeds" * (over == "users" and seeds > 1)
        note = f"Test means{' and standard deviations' * (splits * seeds > 1)} of {runs}."
        note += f" {'Lower' if self.lower_is_better else 'Higher'} is better."
        if len(self.runs) > 1:
            note += f" Differences are from {visible(self.baseline)}"
            note += f", with paired 95% intervals {method}." if self._possible[over] else "."
        return note

    def table(self, over: str | None = None, digits: int = 4) -> str:
        """Aligned text, with the note under it. This is what `print` shows."""
        return table(*self._cells(over, digits)) + "\n" + textwrap.fill(self.note(over), 100)

    def markdown(self, over: str | None = None, digits: int = 4) -> str:
        return markdown_table(*self._cells(over, digits), left=2)

    def latex(self, over: str | None = None, digits: int = 4) -> str:
        """A `tabular`, with the note above it as a comment."""
        header, rows = self._cells(over, digits)
        for place, row in enumerate(rows):  # name each metric once, as a paper would
            row[0] = "" if place % len(self.runs) else printed_name(row[0])
        return f"% {self.note(over)}\n{latex_table(header, rows, left=2)}"

    def csv(self, over: str | None = None) -> str:
        """`rows` as CSV, with no rounding."""
        rows = self.rows(over)
        return table(list(rows[0]), [list(row.values()) for row in rows], "csv") + "\n"

    def __repr__(self) -> str:
        return self.table()

    def _cells(self, over: str | None, digits: int) -> tuple[list[str], list[list[str]]]:
        plain, cells = f".{whole(digits, 'digits', 0, 17)}f", []
        for row in self.rows(over):
            metric, model, mean, sd, gain, low, high = row.values()
            spread = "" if sd is None else f" ± {sd:{plain}}"
            difference = "" if gain is None else f"{gain:+{plain}}"
            interval = "" if low is None else f"[{low:+{plain}}, {high:+{plain}}]"
            cells.append([metric, model, f"{mean:{plain}}{spread}", difference, interval])
        return ["Metric", "Model", "Mean", "Difference", "95% interval"], cells

    @property
    def _first(self) -> Result:
        return self.runs[self.baseline][0][0]

    @property
    def _shape(self) -> tuple[int, int]:
        return len(self.runs[self.baseline]), len(self.runs[self.baseline][0])

    @property
    def _possible(self) -> dict[str, bool]:
        splits, seeds = self._shape
        return {"folds": splits > 1, "users": bool(self._first.by_user), "seeds": seeds > 1}

    def _over(self, over: str | None) -> str:
        """The interval that was asked for, or else the first that these runs can give."""
        possible = self._possible
        if over is None:
            return next((way for way in METHODS if possible[way]), "seeds")
        if over not in METHODS:
            raise InputError(f"over must be one of {', '.join(METHODS)}, not {over!r}")
        if not possible[over]:
            raise InputError(f"this comparison has no figures for several {over}")
        return over


def printed_name(metric: str) -> str:
    initials = metric.partition("@")[0] in ("ndcg", "mrr", "mae", "rmse")
    return metric.upper() if initials else metric.replace("_", " ").capitalize()


def compare(
    models: Any,
    data: Any,
    splits: Split | Iterable[Split] | None = None,
    *,
    folds: int | None = None,
    seeds: int | Iterable[int] | None = None,
    metrics: str | Iterable[str] | None = None,
    baseline: Any = None,
    refit: bool = True,
    task: Task | None = None,
    workers: int | None = None,
) -> Comparison:
    """Train and test a copy of each model on each split, once for each seed.

    `models` lists names, classes and models, or is a dict of label -> any of these. `baseline`
    is the one that differences are taken from: by default, the first.

    Without `splits`, there are `folds` random folds (5 by default), unless a model was tuned on
    a split or `data` came with its own test pairs. `seeds` is a count or a list; without it each
    model keeps its own seed. `task` defaults to that of the models.
    """
    models, data, task = prepared(models, data, task)
    task = task.measuring(metrics)
    baseline = next(iter(models)) if baseline is None else label_of(baseline)
    if baseline not in models:
        raise unknown("model", baseline, list(models))
    if splits is None and folds is None:
        splits = tuning_split(models, data)
    splits, changes = splits_for(data, splits, folds, task), seed_changes(seeds)
    for split, model in product(splits, models.values()):  # fail now, not after hours of runs
        require_suitable(split, task.kind.TASK, data)
        require_unseen(split.test, model, data)

    # The models take turns, so that a model that cannot run fails early.
    places = list(product(range(len(splits)), range(len(changes)), models))
    jobs = [(models[label].fresh(**changes[seed]), splits[at]) for at, seed, label in places]
    runs: dict[str, Any] = {label: [[None] * len(changes) for _ in splits] for label in models}
    with closing(run_all(jobs, task, data, refit, workers)) as outcomes:
        for index, outcome in outcomes:
            at, seed, label = places[index]
            if isinstance(outcome, BaseException):
                outcome.add_note(f"in a run of {label!r}")
                raise outcome
            runs[label][at][seed] = outcome
    ratio = np.mean([s.test.nnz / (s.train.nnz + bool(refit) * s.validation.nnz) for s in splits])
    return Comparison(runs, baseline, task.lower_is_better, float(ratio))


def splits_for(data: Dataset, splits: Any, folds: int | None, task: Task) -> list[Split]:
    if folds is not None and (splits is not None or data.given):
        raise InputError("folds makes random splits, but a split is given already. Use seeds")
    if splits is None:
        folds = 1 if data.given else FOLDS if folds is None else whole(folds, "folds", 1, 100)
        if folds > 1:
            task.test_share = 1 / folds
        splits = [task.split(data, fold, 0) for fold in range(folds)]
    splits = list(splits) if isinstance(splits, Iterable) else [splits]
    if not splits or not all(isinstance(split, Split) for split in splits):
        raise InputError("splits must be what split(data) returns, or a list of those")
    if not all(split.test.nnz and split.train.nnz for split in splits):
        raise InputError("every split needs training pairs and test pairs, and one has none")
    pairs = (ab for ab in combinations(splits, 2) if ab[0].test.nnz == ab[1].test.nnz)
    if any(a.test.shape == b.test.shape and not (a.test != b.test).nnz for a, b in pairs):
        raise InputError("two splits have the same test pairs, so they are not folds. Use seeds")
    return splits


def seed_changes(seeds: int | Iterable[int] | None) -> list[dict[str, int]]:
    if seeds is None:
        return [{}]
    seeds = list(seeds if isinstance(seeds, Iterable) else range(whole(seeds, "seeds", 1, 1000)))
    if not seeds or len(set(seeds)) < len(seeds):
        raise InputError(f"seeds must be a count, or a list with no seed twice, not {seeds}")
    return [{"seed": seed} for seed in seeds]
