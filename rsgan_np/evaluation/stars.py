"""How far predicted ratings are from the true ones."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from rsgan_np.arrays import Array, Sparse, checked_entries, entries_in, pairs_of, values_at
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.matching import located, read_apart
from rsgan_np.errors import InputError
from rsgan_np.interface.recommender import Recommender
from rsgan_np.tasks.ratings.base import RatingModel


def mean_errors(residuals: Array) -> dict[str, float]:
    """The root mean square error and the mean absolute error; {} if there are no ratings."""
    if len(residuals) == 0:
        return {}
    return {"rmse": float(np.sqrt(np.mean(residuals**2))), "mae": float(np.mean(np.abs(residuals)))}


def errors(model: Recommender, data: Dataset, pairs: Sparse) -> dict[str, float]:
    """The mean errors on these pairs, whose ratings are in `data`."""
    assert isinstance(model, RatingModel) and data.stars is not None
    stars = data.stars.data[entries_in(data.stars, pairs)]
    return mean_errors(model.ratings(*pairs_of(pairs)) - stars)


def true_ratings(model: RatingModel, truth: Any) -> tuple[Array, Array, Array]:
    """The row, the column and the stars (N,) of each rating. An id that is unknown gives -1."""
    data = model.data
    if not issparse(truth):
        theirs = read_apart(truth, "truth", need_likes=False)
        if theirs.stars is None:
            raise InputError(
                "truth has no star ratings. Give rows of user, item and rating, or say that its "
                "values are stars with as_dataset(truth, values='stars')"
            )
        users, items = located(data, theirs, theirs.need_stars())
        if (users < 0).all() and (items >= data.n).all():
            raise InputError("the model knows no user and no item in truth")
        return users, np.where(items < data.n, items, -1), theirs.stars.data
    truth = checked_entries(truth, "truth", (data.m, data.n)).tocsr()
    users, items = pairs_of(truth)
    if (truth.data != 1).any():
        return users, items, truth.data
    stars = model.held_out_stars  # a matrix of ones only marks pairs, as those of a split do
    if stars is None or not entries_in(truth, stars).all():
        raise InputError(
            "the model does not know the true ratings of these pairs, which no run of its own held "
            "out. Give rows of user, item and rating, or train with run_protocol"
        )
    return users, items, values_at(stars, users, items)


def evaluate_ratings(
    model: RatingModel, truth: Any, among: Array | None, per_user: bool
) -> dict[str, Any]:
    """`evaluate` for a model of ratings. `among` is a boolean (m,), or None for everyone."""
    users, items, stars = true_ratings(model, truth)
    known = (users >= 0) & (items >= 0)
    if trained := int(values_at(model.data.likes, users[known], items[known]).sum()):
        raise InputError(
            f"the model was trained on {trained:,} of the {len(users):,} ratings in truth, so they "
            "cannot measure it. Leave them out, or train with run_protocol(model, data, split)"
        )
    residuals = model.ratings(users, items) - stars
    if among is not None:
        chosen = np.isin(users, np.flatnonzero(among))
        users, residuals = users[chosen], residuals[chosen]
    if not per_user:
        return mean_errors(residuals)
    users, residuals = users[users >= 0], residuals[users >= 0]
    rows, place, counts = np.unique(users, return_inverse=True, return_counts=True)
    return {
        "user": [model.data.user_ids[row] for row in rows],
        "rmse": np.sqrt(np.bincount(place, residuals**2) / counts),
        "mae": np.bincount(place, np.abs(residuals)) / counts,
    }
