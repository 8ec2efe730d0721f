"""Train, choose the stopping epoch on validation, optionally refit, and only then look at test."""

import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace

from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split
from rsgan_np.evaluation.metrics import evaluate
from rsgan_np.interface.recommender import Progress, Recommender

CHECKS = 20  # validations in a run, spread evenly over its epochs
NEAR_TIE = 0.99  # validation wobbles by about 1%, so a later epoch this near the peak wins
FEWEST_VALIDATION_PAIRS = 200  # with fewer, the best epoch would be chance: keep the last

Watcher = Callable[[Progress], None]


@dataclass(frozen=True)
class Result:
    model: Recommender
    epoch: int  # where training stopped
    history: list[dict[str, float]]  # for each epoch: its number, losses, any validation NDCG
    validation: dict[str, float]  # at that epoch, before any refit
    test: dict[str, float]
    seconds: float


def run_protocol(
    model: Recommender,
    data: Dataset,
    split: Split,
    refit: bool = False,
    watch: Watcher = lambda progress: None,
) -> Result:
    """Measure `model` on one split of `data.likes`. The trained model is in the result."""
    start = time.perf_counter()
    history, best, best_epoch, best_metrics = [], model, 0, {}
    peak = 0.0
    for progress in model.train(replace(data, likes=split.train)):
        epoch, values = progress.epoch, dict(progress.values)
        if progress.stage == "train":
            if epoch % -(-progress.epochs // CHECKS) == 0 or epoch == progress.epochs:
                metrics = evaluate(model, split.validation, split.train)
                if metrics:
                    values["validation_ndcg@10"] = metrics["ndcg@10"]
                    peak = max(peak, metrics["ndcg@10"])
                few = split.validation.nnz < FEWEST_VALIDATION_PAIRS
                if few or metrics["ndcg@10"] >= NEAR_TIE * peak:
                    best_epoch, best_metrics = epoch, metrics
                    best = model if refit else deepcopy(model, {id(model.data): model.data})
            history.append({"epoch": epoch, **values})
        watch(replace(progress, values=values))

    seen = split.train + split.validation
    if refit:
        for progress in model.train(replace(data, likes=seen)):
            watch(replace(progress, stage=f"refit: {progress.stage}"))
            if progress.stage == "train" and progress.epoch == best_epoch:
                break
    seconds = time.perf_counter() - start
    return Result(
        best, best_epoch, history, best_metrics, evaluate(best, split.test, seen), seconds
    )
