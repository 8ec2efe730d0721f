"""The one way in: files, DataFrames, SciPy matrices and rows of ids become a `Dataset`.

Meaning comes from headings and arguments. What is in the cells can only raise a question
(`Table.ask`), which shows the first rows and the arguments that answer it. The steps are:

1. `sources` makes a `Table` of any input, and `header` finds where its data begins.
2. `columns` finds each role's column, and `pairs` reads the cells.
3. `likes` decides which values are likes, and `assemble` builds the matrices and the report.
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

from rsgan_np.data.dataset import Dataset
from rsgan_np.data.reader.assemble import assemble
from rsgan_np.data.reader.header import with_header
from rsgan_np.data.reader.headings import FRIENDS, NAMES, RATINGS, Layout
from rsgan_np.data.reader.matching import check_match, check_spelling
from rsgan_np.data.reader.pairs import Pairs, pairs_in
from rsgan_np.data.reader.sources import table_of
from rsgan_np.data.reader.table import Table
from rsgan_np.errors import InputError, arg

Words = str | float | Sequence[str | float] | None  # a list, or text with commas between its parts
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
    unrated: Words = None,
    yes: Words = None,
    friend_yes: Words = None,
    undirected: bool = False,
    columns: Words = None,
    friend_columns: Words = None,
    name_columns: Words = None,
    test_columns: Words = None,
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
    scale = _listed(yes), _listed(unrated), values, min_rating, max_rating, need_likes
    layout = Layout(RATINGS, "", _listed(columns), header, *scale)
    files = {"ratings": (rated := _read(table_of(ratings, "likes", encoding), layout))}
    users, source = {*rated.left.texts}, rated.table.source
    for role, given in ("validation", validation), ("test", test):
        if given is not None:
            table, own = (
                table_of(given, role, encoding),
                layout._replace(prefix="test_", known=users),
            )
            if test_columns or test_header is not None or not _laid_out_as(table, rated, layout):
                own = own._replace(columns=_listed(test_columns), header=test_header)
            elif rated.shape == "lists":
                own = own._replace(columns=["lists"])
            files[role] = held = _read(table, own)
            check_match(table.source, held.left.texts, f"a user in {source}", users)
            check_match(table.source, held.right.texts, f"an item in {source}", rated.right.texts)

    linked, users = None, {user for pairs in files.values() for user in pairs.left.texts}
    if friends is not None:
        said = _listed(friend_columns), friend_header, _listed(friend_yes)
        table = table_of(friends, "links", encoding)
        linked = _read(table, Layout(FRIENDS, "friend_", *said, known=users))
        for ids in () if issparse(ratings) else (linked.left.texts, linked.right.texts):
            check_spelling(table.source, ids, f"a user in {source}", users)
        if not issparse(ratings) and not issparse(friends) and users.isdisjoint(linked.right.texts):
            check_match(table.source, linked.left.texts, f"a user in {source}", users)
    titles, notes = dict[str, str](), list[str]()
    if names is not None:
        table = table_of(names.items() if isinstance(names, Mapping) else names, "names", encoding)
        said_of_names = Layout(NAMES, "name_", _listed(name_columns), name_header)
        titles, notes = _read_names(table, said_of_names, [*files.values()])
    name = Path(ratings).name if isinstance(ratings, str | PathLike) else "data"
    shape = _shape(ratings, friends, users, linked)
    data = assemble(name, files, linked, titles, layout, undirected, shape)
    return replace(data, report=(*data.report, *notes))


def read_pairs(
    pairs: Any,
    data: Dataset,
    *,
    columns: Words = None,
    header: bool | None = None,
    encoding: str = "utf-8-sig",
    prefix: str = "",
) -> tuple[list[str], list[str]]:
    """The user and the item of every row, in order, for a model of `data`. Values are not read.

    `prefix` is what the caller puts before `columns` and `header` in its own arguments.
    """
    layout = Layout(RATINGS, prefix, _listed(columns), header, values="none")
    rows = pairs_in(with_header(table_of(pairs, "pairs", encoding), layout), layout)
    source, users, items = rows.table.source, rows.left.texts, rows.right.texts
    check_spelling(source, users, f"a user in {data.name}", data.user_index)
    check_spelling(source, items, f"an item in {data.name}", data.item_index)
    if rows.table.origin != "python" and data.item_index.keys().isdisjoint(items):
        check_match(source, users, f"a user in {data.name}", data.user_index)
    return users[rows.left.codes].tolist(), items[rows.right.codes].tolist()


def check_values(values: str | None, min_rating: float | None, max_rating: float | None) -> None:
    if values not in (None, *VALUES):
        raise InputError(f"{arg('values')} must be one of {', '.join(VALUES)}, not {values!r}")
    for name, number in ("min_rating", min_rating), ("max_rating", max_rating):
        if number is not None and not (isinstance(number, Real) and math.isfinite(number)):
            raise InputError(f"{arg(name)} must be a number, not {number!r}")
        if number is not None and values == "none":
            raise InputError(f"{arg(name)} cannot apply with {arg('values', 'none')}")
    if max_rating is not None and max_rating <= 0:
        raise InputError(f"{arg('max_rating')} is the highest value that is read, and above 0")


def _listed(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        raise InputError(f"Expected a list, not the dict {given!r}")
    listed = [] if given is None else str(given).split(",") if np.ndim(given) == 0 else given
    return [str(each).strip() for each in listed]


def _read(table: Table, layout: Layout) -> Pairs:
    pairs = pairs_in(with_header(table, layout), layout)
    if layout.kind is RATINGS and not len(pairs.table.rows):
        raise InputError("; ".join([f"{table.source} has no (user, item) pairs", *pairs.left_out]))
    return pairs


def _laid_out_as(table: Table, rated: Pairs, layout: Layout) -> bool:
    """Whether a table has the header of the ratings file or, with none in either, its shape."""
    top = [[*table.header], *table.top[:30]]
    if rated.table.header:
        return rated.table.header in top
    if any(all(layout.named(row)[:2]) for row in top):
        return False
    if rated.shape == "lists":
        return table.one_row_each()
    return rated.shape == "grid" or table.width == rated.table.width


def _shape(ratings: Any, friends: Any, raters: set[str], linked: Pairs | None) -> tuple[int, int]:
    """The users and items that matrices imply. Every id beside a matrix must be a row of it."""
    if not issparse(ratings) and not issparse(friends):
        return 0, 0
    m, n = ratings.shape if issparse(ratings) else (friends.shape[0], 0)
    if issparse(friends) and friends.shape != (m, m):
        raise InputError(f"links has shape {friends.shape}, but {m} users need {(m, m)}")
    if issparse(friends) and linked and linked.values is not None and linked.values.min() < 0:
        raise InputError(f"links has {linked.values.min():g}: its entries must not be negative")
    ids = raters.union(linked.left.texts, linked.right.texts) if linked else raters
    if outside := ids.difference(map(str, range(m))):
        raise InputError(f"User {min(outside)!r} is not a row of the matrix, 0 to {m - 1}")
    return m, n


def _read_names(
    table: Table, layout: Layout, rated: list[Pairs]
) -> tuple[dict[str, str], list[str]]:
    """Each item's name, and the lines of the report."""
    items, first = {item for pairs in rated for item in pairs.right.texts}, rated[0]
    layout = layout._replace(known=items, first_heading=first.table.heading(first.choice[1]))
    named, titles = _read(table, layout), dict[str, str]()
    check_match(table.source, named.left.texts, f"an item in {first.table.source}", items)
    for row in range(len(named.table.rows)):
        item, name = named.left.at(row), named.right.at(row)
        if name and item in items and titles.setdefault(item, name) != name:
            both = f"{titles[item]!r}, {name!r}"
            raise InputError(f"{table.source} gives item {item!r} two names: {both}")
    note = f"names: {len(titles):,} of {len(items):,} items have one"
    if strangers := [item for item in named.left.texts if item not in items]:
        note += f"; {len(strangers):,} ids, such as {strangers[0][:40]!r}, match no item"
    return titles, [named.note, note]
