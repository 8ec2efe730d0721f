"""Convert the Python objects that are passed to `fit` and similar functions into a `Dataset`."""

from inspect import signature
from os import PathLike
from typing import Any

from rsgan_np.data.dataset import Dataset, unknown
from rsgan_np.data.reader import read_dataset
from rsgan_np.errors import InputError


def as_dataset(likes: Any, links: Any = None, **options: Any) -> Dataset:
    """Make a `Dataset` of DataFrames, SciPy matrices or rows of ids. A Dataset is left as it is.

    `likes` is users x items, or holds (user, item[, value][, time]) rows. `links` is
    users x users, or holds (user, user) rows. A matrix's ids are its indices, as text.
    `options` are the keywords of `read_dataset`, such as `min_rating`, `values` and `columns`.
    """
    keywords = [*signature(read_dataset).parameters][2:]
    for name in options.keys() - keywords:
        raise unknown("argument", name, keywords)
    if isinstance(likes, Dataset):
        given = [value for name, value in options.items() if name != "need_likes"]
        if any(value is not None for value in (links, *given)):
            raise InputError("A Dataset already has its likes and links: pass it alone")
        return likes
    if isinstance(likes, str | PathLike):
        raise InputError(
            f"Read a file with read_dataset, or a named set with load_dataset: {likes}"
        )
    return read_dataset(likes, links, **options)
