"""The protocol for predicting ratings, and its two metrics."""

import time

import numpy as np

from rsgan_np.arrays import Sparse, entries_in, pairs_of
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split
from rsgan_np.evaluation.protocol import Result, Watched, Watcher, left_out, train_until
from rsgan_np.evaluation.task import Task
from rsgan_np.interface.recommender import Recommender
from rsgan_np.tasks.rating_model import RatingModel, rated

CHECK_EVERY = 10  # epochs, for the learning curve


def errors(model: Recommender, data: Dataset, pairs: Sparse) -> dict[str, float]:
    """The root mean square error and the mean absolute error on these pairs; {} without any."""
    assert isinstance(model, RatingModel) and data.stars is not None
    if pairs.nnz == 0:
        return {}
    misses = model.ratings(*pairs_of(pairs)) - data.stars.data[entries_in(data.stars, pairs)]
    return {"rmse": float(np.sqrt(np.mean(misses**2))), "mae": float(np.mean(np.abs(misses)))}


class Ratings(Task):
    """Predicting ratings. Every rating, high or low, is a pair of the split."""

    metrics = columns = ("rmse", "mae")
    lower_is_better, need_likes = True, False
    prefix, kind, baseline, pairs = "ratings/", RatingModel, "biases", "ratings"

    def view(self, data: Dataset) -> Dataset:
        return rated(data)

    def run(
        self,
        model: Recommender,
        data: Dataset,
        split: Split,
        refit: bool,
        watch: Watcher = lambda progress: None,
    ) -> Result:
        """The last epoch is always kept: the penalties hold the model back, not an early stop."""
        start, data, history = time.perf_counter(), self.view(data), []
        trained = self.checked(model).fresh()
        for progress in trained.train(split.training_data(data)):
            epoch, values = progress.epoch, dict(progress.values)
            if progress.stage == "train":
                if epoch % CHECK_EVERY == 0 and split.validation.nnz:
                    values["validation_rmse"] = errors(trained, data, split.validation)["rmse"]
                history.append({"epoch": epoch, **values})
            watch(Watched(progress.stage, epoch, progress.epochs, values, model=trained))
        validation = errors(trained, data, split.validation)
        if refit and split.validation.nnz:
            trained = train_until(model, split.training_data(data, refit), len(history), watch)
        seconds, trained.held_out = time.perf_counter() - start, left_out(trained, data, split)
        test = errors(trained, data, split.test)
        return Result(
            trained, len(history), history, validation, test, seconds, np.zeros(0, int), {}
        )
