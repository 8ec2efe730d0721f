"""Finished jobs by fold, and the statistics that the report takes over them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import stdtrit

from rsgan_np.experiments.jobs import Job
from rsgan_np.experiments.measures import Record

Folds = dict[int, Record]
Interval = tuple[float, float | None]  # a mean, and the half-width of its 95% interval
Results = dict[Job, Folds]  # under the job of fold 0


def by_fold(records: dict[Job, Record]) -> Results:
    results: Results = {}
    for job, record in records.items():
        results.setdefault(replace(job, fold=0), {})[job.fold] = record
    return results


def values(folds: Folds, *path: str) -> list[Any]:
    """record[path[0]][path[1]]..., from each fold that has it."""
    found: list[Any] = list(folds.values())
    for key in path:
        found = [part[key] for part in found if key in part]
    return found


def shared(*rows: Folds) -> list[Folds]:
    """The rows, cut to the folds that they all have."""
    common = sorted({fold for row in rows for fold in row if all(fold in other for other in rows)})
    return [{fold: row[fold] for fold in common} for row in rows]


def ndcg(folds: Folds) -> float:
    return float(np.mean(values(folds, "test", "ndcg@10")))


def interval(differences: Sequence[float]) -> Interval:
    """Student's t. One value gives no interval."""
    n, mean = len(differences), float(np.mean(differences))
    if n < 2:
        return mean, None
    return mean, float(stdtrit(n - 1, 0.975) * np.std(differences, ddof=1) / np.sqrt(n))


def paired(row: Folds, base: Folds) -> dict[str, Any]:
    """NDCG@10 of `row` less that of `base`, on the folds that both have; {} if there are none.

    Over users, each user counts once, with their mean difference over those folds.
    """
    row, base = shared(row, base)
    if not row:
        return {}
    by_user = defaultdict(list)
    for fold in row:
        ours, theirs = row[fold]["by_user"], base[fold]["by_user"]
        for user, a, b in zip(ours["users"], ours["ndcg@10"], theirs["ndcg@10"], strict=True):
            by_user[user].append(a - b)
    over_folds = [row[k]["test"]["ndcg@10"] - base[k]["test"]["ndcg@10"] for k in row]
    return {
        "folds": len(row),
        "over_folds": interval(over_folds),
        "over_users": interval([sum(gains) / len(gains) for gains in by_user.values()]),
    }


def won_back(clean: Folds, frozen: Folds, full: Folds) -> float | None:
    """The share of what `frozen` has lost since `clean` that `full` regains. None with no loss."""
    clean, frozen, full = shared(clean, frozen, full)
    if not clean or ndcg(clean) <= ndcg(frozen):
        return None
    return (ndcg(full) - ndcg(frozen)) / (ndcg(clean) - ndcg(frozen))
