"""The one way in: files, DataFrames, SciPy matrices and rows of ids become a `Dataset`.

Every input takes the same five steps. A step that cannot tell what the input means raises a
question (`Table.ask`): an error that shows the first rows, and the arguments that answer it.

1. `sources` makes a `Table` of text cells, with the library that the file's suffix calls for.
2. `header` skips comments and titles. The first row is a header if it names both ids, or if it
   plainly differs from the rows below it.
3. `columns` finds each role's column: as the caller says; or by a word of `headings`; or by
   position, in the shape user, item, value, time. It asks if a column that it would skip might
   say no. `pairs` then reads the cells.
4. `likes` decides which values are likes. No single row may decide that for the others.
5. `assemble` numbers the ids, merges repeats, and reports all that was done.

Three modules only serve the questions: `contents` and `checks` look for signs of a misreading,
such as a total among the counts, and `answers` words the arguments to offer.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

from rsgan_np.data.assemble import assemble
from rsgan_np.data.checks import check_match, check_order, check_total
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.headings import FRIENDS, NAMES, RATINGS, Layout
from rsgan_np.data.pairs import Pairs, pairs_in, pairs_of_matrix
from rsgan_np.data.sources import read_file, table_of_rows
from rsgan_np.data.table import Table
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
    yes: Columns = None,
    friend_yes: Columns = None,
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
    check_values(values, min_rating, max_rating)
    has_values = values != "none" if values or max_rating or min_rating is not None else None
    layout = Layout(RATINGS, "", _listed(columns), header, _listed(yes), has_values)
    rated = _read(ratings, "likes", layout, encoding)
    files, users = {"ratings": rated}, {*rated.left.texts}
    for role, source in ("validation", validation), ("test", test):
        if source is not None:
            own = layout._replace(
                prefix="test_", columns=_listed(test_columns), header=test_header, known=users
            )
            files[role] = _read(source, role, own, encoding, (rated, layout))
    if not values and not max_rating and not yes:
        check_total(rated)
    elif rated.values is None and len(rated) and values != "none":
        raise InputError(
            f"{rated.source} has no {values or 'values'}. Name their column in {arg('columns')}"
        )
    if scale := values or ("stars" if max_rating else None):
        files = {role: replace(pairs, scale=scale) for role, pairs in files.items()}

    linked, titles, notes = None, dict[str, str](), list[str]()
    if friends is not None:
        said = _listed(friend_columns), friend_header, _listed(friend_yes)
        linked = _read(friends, "links", Layout(FRIENDS, "friend_", *said, known=users), encoding)
        check_order(rated, linked, chosen=bool(friend_columns))
    if names is not None and len(rated):
        layout = Layout(NAMES, "name_", _listed(name_columns), name_header)
        titles, notes = _read_names(names, layout, encoding, [*files.values()])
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
    layout = Layout(RATINGS, prefix, _listed(columns), header, has_values=False)
    rows = _read(pairs, "pairs", layout, encoding)
    return rows.left.texts[rows.left.codes].tolist(), rows.right.texts[rows.right.codes].tolist()


def _read(
    source: Any, name: str, layout: Layout, encoding: str, like: tuple[Pairs, Layout] | None = None
) -> Pairs:
    """`like` is the ratings file, for a test file that may be laid out as it is."""
    if isinstance(source, str | PathLike):
        table = read_file(source, encoding)
        if not isinstance(table, Table):  # these formats count from 1
            return pairs_of_matrix(table, str(source), layout, first=1)
    elif issparse(source):
        if layout.columns:
            raise InputError(f"{name} is a matrix, so {layout.arg('columns')} cannot apply")
        return pairs_of_matrix(source, name, layout, first=0)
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


def _listed(given: Any) -> list[str]:
    """An argument that lists columns or words, in a sequence or with commas between them."""
    if isinstance(given, Mapping):
        raise InputError(f"Expected a list, not the dict {given!r}")
    if given is None:
        return []
    listed = str(given).split(",") if np.ndim(given) == 0 else given
    return [str(each).strip() for each in listed]


def check_values(values: str | None, min_rating: float | None, max_rating: float | None) -> None:
    if values not in (None, *VALUES):
        raise InputError(f"{arg('values')} must be one of {', '.join(VALUES)}, not {values!r}")
    for name, number in ("min_rating", min_rating), ("max_rating", max_rating):
        if number is not None and not (isinstance(number, Real) and math.isfinite(number)):
            raise InputError(f"{arg(name)} must be a number, not {number!r}")
    if max_rating is not None and (max_rating <= 0 or values == "none"):
        raise InputError(f"{arg('max_rating')} is the highest value that is read, and above 0")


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


def _read_names(
    source: Any, layout: Layout, encoding: str, rated: list[Pairs]
) -> tuple[dict[str, str], list[str]]:
    """Each item's name, and the lines of the report."""
    items = {item for pairs in rated for item in pairs.right.texts}
    layout = layout._replace(known=items, first_heading=rated[0].right_heading)
    rows = [*source.items()] if isinstance(source, Mapping) else source
    named, titles = _read(rows, "names", layout, encoding), dict[str, str]()
    for row in range(len(named)):
        item, name = named.left.at(row), named.right.at(row)
        if name and item in items and titles.setdefault(item, name) != name:
            raise InputError(
                f"{named.source} gives item {item!r} two names: {titles[item]!r}, {name!r}"
            )
    if len(named) and not titles:
        check_match(named, named.left, rated[0], rated[0].right, "an item")
    note = f"names: {len(titles):,} of {len(items):,} items have one"
    if strangers := [item for item in named.left.texts if item not in items]:
        note += f"; {len(strangers):,} ids, such as {strangers[0][:40]!r}, match no item"
    return titles, [*named.notes, note]
