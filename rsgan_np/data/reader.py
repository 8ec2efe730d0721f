"""The one way in: files, DataFrames, SciPy matrices and rows of ids become a `Dataset`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from scipy.sparse import issparse

from rsgan_np.arrays import checked_entries
from rsgan_np.data.assemble import assemble, check_match
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.headings import FRIENDS, NAMES, RATINGS, Layout
from rsgan_np.data.pairs import Pairs, pairs_in
from rsgan_np.data.sources import table_of_file, table_of_rows
from rsgan_np.data.table import Table, numerals
from rsgan_np.errors import InputError, arg

Columns = str | Sequence[str | int] | None
VALUES = ("stars", "counts", "none")


def read_dataset(
    ratings: Any,
    friends: Any = None,
    names: Any = None,
    *,
    test: Any = None,
    validation: Any = None,
    values: str | None = None,
    min_rating: float | None = None,
    max_rating: float | None = None,
    undirected: bool = False,
    columns: Columns = None,
    friend_columns: Columns = None,
    name_columns: Columns = None,
    test_columns: Columns = None,
    header: bool | None = None,
    friend_header: bool | None = None,
    name_header: bool | None = None,
    test_header: bool | None = None,
    encoding: str = "utf-8-sig",
    need_likes: bool = True,
) -> Dataset:
    """Read (user, item[, value][, time]) rows, (user, friend) rows and (item, name) rows.

    Each is a path, a DataFrame, a SciPy matrix or a sequence of rows; so are `test` and
    `validation`, whose pairs join the others and are marked in `Dataset.given`. The other
    arguments answer what an error asks: see docs/data.md. Predicting stars needs no likes.
    """
    _check_values(values, min_rating, max_rating)
    says_values = any(said is not None for said in (values, min_rating, max_rating))
    layout = Layout(
        RATINGS, "", _listed(columns), header, values != "none" if says_values else None
    )
    rated = _read(ratings, "likes", layout, encoding)
    files, users = {"ratings": rated}, {*rated.left.texts}
    for role, source in ("validation", validation), ("test", test):
        if source is not None:
            own = Layout(RATINGS, "test_", _listed(test_columns), test_header, layout.has_values)
            files[role] = _read(source, role, own._replace(known=users), encoding, (rated, layout))
    if scale := "stars" if max_rating else values if values != "none" else None:
        if rated.values is None and len(rated):
            raise InputError(
                f"{rated.source} has no {scale}. Name their column in {arg('columns')}"
            )
        files = {role: replace(pairs, scale=scale) for role, pairs in files.items()}

    linked, titles, notes = None, {}, []
    if friends is not None:
        layout = Layout(FRIENDS, "friend_", _listed(friend_columns), friend_header, known=users)
        linked = _read(friends, "links", layout, encoding)
    if names is not None and len(rated):
        items = {item for pairs in files.values() for item in pairs.right.texts}
        layout = Layout(NAMES, "name_", _listed(name_columns), name_header, known=items)
        named = _read(names, "names", layout._replace(first_heading=rated.right_heading), encoding)
        titles = _titles(named, rated, items)
        notes = [*named.notes, f"names: {len(titles):,} of {len(items):,} items have one"]
        if strangers := [item for item in named.left.texts if item not in items]:
            notes[-1] += f"; {len(strangers):,} ids, such as {strangers[0][:40]!r}, match no item"
    data = assemble(
        Path(ratings).name if isinstance(ratings, str | PathLike) else "data",
        files,
        linked,
        titles,
        min_rating=min_rating,
        max_rating=max_rating,
        undirected=undirected,
        need_likes=need_likes,
        shape=_shape(ratings, friends, [*files.values()], linked),
    )
    return replace(data, report=(*data.report, *notes))


def read_pairs(
    pairs: Any,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8-sig",
    prefix: str = "",
) -> tuple[list[str], list[str]]:
    """The user id and the item id of every row, in the rows' order. Values are not read.

    `prefix` is what the caller puts before `columns` and `header` in its own arguments.
    """
    rows = _read(pairs, "pairs", Layout(RATINGS, prefix, _listed(columns), header, False), encoding)
    return rows.left.texts[rows.left.codes].tolist(), rows.right.texts[rows.right.codes].tolist()


def _read(
    source: Any, name: str, layout: Layout, encoding: str, like: tuple[Pairs, Layout] | None = None
) -> Pairs:
    """`like` is the ratings file, for a test file that may be laid out as it is."""
    if issparse(source):  # an entry that is stored twice is a repeat, not a sum
        entries = checked_entries(source, name)
        valued = (entries.data != 1).any() if layout.has_values is None else layout.has_values
        values = entries.data.astype(float) if valued else None
        return Pairs(name, numerals(entries.row), numerals(entries.col), values)
    if isinstance(source, str | PathLike):
        table = table_of_file(source, encoding)
    else:
        table = table_of_rows(source, name, layout if layout.columns or not like else like[1])
    if like and not layout.columns and layout.header is None and _laid_out_as(table, *like):
        columns = ["lists"] if like[0].lists else like[1].columns
        layout = layout._replace(columns=columns, header=like[1].header)
    return pairs_in(table, layout)


def _laid_out_as(table: Table, ratings: Pairs, layout: Layout) -> bool:
    """Whether a table has the header of the ratings file or, with none in either, its shape."""
    top = [table.header, *map(table.row, range(min(30, len(table))))]
    if ratings.table and ratings.table.header:
        return ratings.table.header in top
    headed = any(all(layout.named(row)[:2]) for row in top)
    if ratings.table:
        return not headed and table.width == ratings.table.width
    return not headed and (not ratings.lists or table.one_row_each())


def _listed(columns: Columns) -> list[str]:
    if not isinstance(columns, str | list | tuple | None):
        raise InputError(f"Columns are given as a list of headings or numbers, not as {columns!r}")
    listed = columns.split(",") if isinstance(columns, str) else columns or ()
    return [str(column).strip() for column in listed]


def _check_values(values: str | None, min_rating: float | None, max_rating: float | None) -> None:
    if values not in (None, *VALUES):
        raise InputError(f"{arg('values')} must be one of {', '.join(VALUES)}, not {values!r}")
    for name, number in ("min_rating", min_rating), ("max_rating", max_rating):
        if number is not None and not (isinstance(number, Real) and math.isfinite(number)):
            raise InputError(f"{arg(name)} must be a number, not {number!r}")
    if max_rating is not None and (max_rating <= 0 or values in ("counts", "none")):
        raise InputError(f"{arg('max_rating')} is the top of a scale of stars, and above 0")


def _shape(ratings: Any, friends: Any, rated: list[Pairs], linked: Pairs | None) -> tuple[int, int]:
    """The users and items that matrices imply. Every id beside a matrix must be a row of it."""
    if not issparse(ratings) and not issparse(friends):
        return 0, 0
    m, n = ratings.shape if issparse(ratings) else (friends.shape[0], 0)
    if issparse(friends) and friends.shape != (m, m):
        raise InputError(f"links has shape {friends.shape}, but {m} users need {(m, m)}")
    if issparse(friends) and linked and linked.values is not None and linked.values.min() < 0:
        raise InputError(f"links has {linked.values.min():g}: its entries must not be negative")
    ids = [pairs.left for pairs in rated] + ([linked.left, linked.right] if linked else [])
    if outside := {user for column in ids for user in column.texts} - {*map(str, range(m))}:
        raise InputError(f"User {min(outside)!r} is not a row of the matrix, 0 to {m - 1}")
    return m, n


def _titles(named: Pairs, rated: Pairs, items: set[str]) -> dict[str, str]:
    titles: dict[str, str] = {}
    for row in range(len(named)):
        item, name = named.left.at(row), named.right.at(row)
        if name and item in items and titles.setdefault(item, name) != name:
            raise InputError(
                f"{named.source} gives item {item!r} two names: {titles[item]!r}, {name!r}"
            )
    if len(named) and not titles:
        check_match(named, named.left, rated, rated.right, "an item")
    return titles
