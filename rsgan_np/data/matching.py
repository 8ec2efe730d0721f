"""Match pairs that were read separately, such as test pairs, to a Dataset's rows and columns."""

import re
import warnings
from typing import Any

import numpy as np
from scipy.sparse import issparse

from rsgan_np.arrays import (
    Array,
    Sparse,
    binary_matrix,
    checked_entries,
    checked_matrix,
    entries_in,
    pairs_of,
)
from rsgan_np.data.build import as_dataset
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError


def dataset_of(data: Any, need_likes: bool = True) -> Dataset:
    """Call `as_dataset`, and warn about anything that it leaves out of a table or a matrix."""
    dataset = as_dataset(data, need_likes=need_likes)
    for sentence in () if dataset is data else dataset.left_out:
        warnings.warn(sentence, stacklevel=3)
    return dataset


def read_apart(pairs: Any, name: str, **options: Any) -> Dataset:
    """Read `pairs` as a Dataset of their own. Error messages call them `name`."""
    try:
        return pairs if isinstance(pairs, Dataset) else as_dataset(pairs, **options)
    except InputError as error:
        message = re.sub("^likes", name, str(error))
        raise InputError(
            message.replace("Answer with:", "Pass it through as_dataset, with:")
        ) from None


def located(data: Dataset, theirs: Dataset, matrix: Sparse) -> tuple[Array, Array]:
    """Return the row and the column in `data` of each entry of `matrix`, which is from `theirs`.

    A user that `data` lacks gets the row -1. An item that it lacks gets a column from n up.
    """
    users = np.array([data.user_index.get(user, -1) for user in theirs.user_ids])
    items = np.array([data.item_index.get(item, -1) for item in theirs.item_ids])
    items[items < 0] = data.n + np.arange(np.sum(items < 0))
    rows, columns = pairs_of(matrix)
    return users[rows], items[columns]


def own_pairs(data: Dataset, pairs: Any, name: str) -> Sparse:
    """Return `pairs`, liked or not, as a matrix (m, n). Pairs given by id must be in `data`."""
    if issparse(pairs):
        return checked_matrix(pairs, name, (data.m, data.n))
    theirs = read_apart(pairs, name, values="none")
    users, items = located(data, theirs, theirs.known)
    inside = (users >= 0) & (items < data.n)
    matrix = binary_matrix(users[inside], items[inside], (data.m, data.n))
    if missing := len(users) - entries_in(matrix, data.known).sum():
        raise InputError(
            f"{missing:,} of the {len(users):,} pairs in {name} are not in the data. To add test "
            "pairs, read them with the rest: as_dataset(train, links, test=test)"
        )
    return matrix


def lowest_like(data: Dataset) -> float:
    """The fewest stars of any like in `data`, which other ratings must reach to be likes."""
    assert data.stars is not None
    return data.stars.data[entries_in(data.stars, data.likes)].min()


def new_likes(data: Dataset, pairs: Any, name: str) -> Sparse:
    """The likes among `pairs`, with a row for each user of `data` and a column for each item.

    Items that `data` lacks get further columns. Users that it lacks are left out, with a warning.
    """
    if issparse(pairs):
        entries = checked_entries(pairs, name, (data.m, data.n))
        holds_stars = data.stars is not None and (entries.data != 1).any()
        liked = entries.data >= (lowest_like(data) if holds_stars else 0)
        return binary_matrix(entries.row[liked], entries.col[liked], (data.m, data.n))
    theirs = read_apart(pairs, name, need_likes=data.stars is None, unrated="none")
    for sentence in theirs.left_out if theirs is not pairs and data.stars is None else ():
        warnings.warn(sentence, stacklevel=4)
    likes = theirs.likes
    if theirs is not pairs and theirs.stars is not None and data.stars is not None:
        likes = theirs.stars >= lowest_like(data)
    users, items = located(data, theirs, likes)
    for kind, found, ids, ours in (
        ("user", users >= 0, theirs.user_ids, data.user_ids),
        ("item", items < data.n, theirs.item_ids, data.item_ids),
    ):
        if likes.nnz and not found.any():
            raise InputError(
                f"the model knows no {kind} in {name}: that has ids such as {ids[0]!r}, and the "
                f"model has ids such as {ours[0]!r}"
            )
    served = users >= 0
    if not served.all():
        lost = f"{np.sum(~served):,} of the {len(users):,} likes in {name}"
        warnings.warn(f"left out {lost}: the model does not know their users", stacklevel=4)
    return binary_matrix(users[served], items[served], (data.m, items.max(initial=data.n - 1) + 1))
