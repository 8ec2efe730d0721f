"""Finished jobs by row and fold, and the statistics that the tables take over them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rsgan_np.evaluation.comparison import Comparison
from rsgan_np.evaluation.intervals import Interval
from rsgan_np.evaluation.runs import Run

Record = dict[str, Any]  # one job's result, as JSON
Folds = dict[int, Record]  # one row of a table


class Job(NamedTuple):
    """One model on one fold of one of `trials.TRIALS`."""

    trial: str
    model: str
    fold: int = 0

    def __str__(self) -> str:
        return f"{self.trial}_{self.model}_fold{self.fold}"


class Results(dict[Job, Record]):
    def row(self, trial: str, model: str) -> Folds:
        return {job.fold: self[job] for job in sorted(self) if job[:2] == (trial, model)}

    def rows(self, trial: str, models: Iterable[str]) -> dict[str, Folds]:
        """Those of the models that have a result."""
        return {model: folds for model in models if (folds := self.row(trial, model))}


def read_results(out: Path) -> Results:
    """The results of the last report that was written to `out`."""
    jobs = json.loads((out / "results.json").read_bytes())["jobs"]
    return Results(
        (Job(job["trial"], job["model"], job["fold"]), json.loads((out / job["file"]).read_bytes()))
        for job in jobs
    )


def values(folds: Folds, *path: str) -> list[Any]:
    """record[path[0]][path[1]]..., from each fold that has it."""
    found: list[Any] = list(folds.values())
    for key in path:
        found = [part[key] for part in found if key in part]
    return found


def mean(folds: Folds, metric: str = "ndcg@10") -> float:
    return float(np.mean(values(folds, "test", metric)))


def shared(*rows: Folds) -> list[Folds]:
    """The rows, cut to the folds that they all have."""
    common = sorted({fold for row in rows for fold in row if all(fold in other for other in rows)})
    return [{fold: row[fold] for fold in common} for row in rows]


def paired(row: Folds, base: Folds, metric: str, over: str | None = None) -> Interval:
    """`row` less `base` on the same folds, with the interval that `compare` gives."""
    runs = {}
    for label, folds in ("row", row), ("base", base):
        made = [as_run(record) for record in folds.values()]
        runs[label] = [made] if any(values(folds, "repeat")) else [[run] for run in made]
    comparison = Comparison(runs, "base", False, float(np.mean(values(row, "test_over_train"))))
    return comparison.difference("row", "base", metric, over)


def as_run(record: Record) -> Run:
    by_user = {name: np.array(each) for name, each in record["by_user"].items()}
    users = np.array(record["users"])
    return Run(record["test"], users, by_user, record["epoch"], record["cpu_seconds"])


def share_of_way(start: Folds, end: Folds, row: Folds, metric: str = "ndcg@10") -> float | None:
    """How far `row` lies from `start` up to `end`: 0 to 1. None unless `end` is the higher."""
    rows = shared(start, end, row)
    if not rows[0]:
        return None
    low, high, middle = (mean(folds, metric) for folds in rows)
    return (middle - low) / (high - low) if high > low else None
