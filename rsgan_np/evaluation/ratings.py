"""The task of predicting ratings."""

from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split
from rsgan_np.evaluation.protocol import Result, Watcher, run_protocol
from rsgan_np.evaluation.task import Task
from rsgan_np.interface.recommender import Recommender
from rsgan_np.tasks.ratings.base import RatingModel


class Ratings(Task):
    """Predicting ratings. Every rating, high or low, is a pair of the split."""

    metrics = columns = ("rmse", "mae")
    lower_is_better, need_likes = True, False
    prefix, kind, baseline, pairs = "ratings/", RatingModel, "biases", "ratings"

    def run(
        self,
        model: Recommender,
        data: Dataset,
        split: Split,
        refit: bool,
        watch: Watcher = lambda progress: None,
    ) -> Result:
        """These metrics have no cut-offs."""
        return run_protocol(self.checked(model), data, split, refit, watch)
