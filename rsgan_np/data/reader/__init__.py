"""The one way in: files, DataFrames, SciPy matrices and rows of ids become a `Dataset`.

Meaning comes from headings and arguments. What is in the cells can only raise a question
(`Table.ask`), which shows the first rows and the arguments that answer it. The steps are:

1. `sources` makes a `Table` of any input, and `header` finds where its data begins.
2. `shapes` and `columns` find each role's column, and `pairs` reads the cells.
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

from rsgan_np.data.dataset import Dataset, plain
from rsgan_np.data.reader.assemble import assemble
from rsgan_np.data.reader.headings import named
from rsgan_np.data.reader.matching import check_match
from rsgan_np.data.reader.pairs import Pairs, pairs_in
from rsgan_np.data.reader.sources import table_of
from rsgan_np.data.reader.table import Said, Table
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
    report_layout: bool = True,
) -> Dataset:
    """Read (user, item[, value][, time]) rows, (user, friend) rows and (item, name) rows.

    Each is a path, a DataFrame, a SciPy matrix or a sequence of rows; so are `test` and
    `validation`, whose pairs join the others and are marked in `Dataset.given`. The other
    arguments answer what an error asks: see docs/data.md. Predicting stars needs no likes.
    """
    check_values(values, min_rating, max_rating)
    scale = _listed(yes), _listed(unrated), values, min_rating, max_rating, need_likes
    said = Said("ratings", "", _listed(columns), header, *scale)
    rated = _read_ratings(table_of(ratings, "likes", encoding, said))
    files, users = {"ratings": rated}, set(rated.left.texts)
    said = Said("ratings", "test_", _listed(test_columns), test_header, *scale, known=users)
    for role, given in ("validation", validation), ("test", test):
        if given is not None:
            files[role] = _read_held_out(table_of(given, role, encoding, said), rated)

    linked, users = None, {user for pairs in files.values() for user in pairs.left.texts}
    if friends is not None:
        flags = _listed(friend_columns), friend_header, _listed(friend_yes)
        said = Said("friends", "friend_", *flags, known=users)
        linked = pairs_in(table_of(friends, "links", encoding, said))
        may_be_new = issparse(friends) or not users.isdisjoint(linked.left.texts)
        if not issparse(ratings):  # a matrix's users need have no ratings
            source, what = linked.table.source, f"a user in {rated.table.source}"
            check_match(source, linked.left.texts, what, users, may_be_new=True)
            check_match(source, linked.right.texts, what, users, may_be_new)
    name = Path(ratings).name if isinstance(ratings, str | PathLike) else "data"
    data = assemble(name, files, linked, undirected, _shape(ratings, friends, users, linked))
    if report_layout:
        layouts = [pairs.layout() for pairs in [*files.values(), linked] if pairs]
        data = replace(data, report=(*layouts, *data.report))
    if names is None:
        return data
    said = Said("names", "name_", _listed(name_columns), name_header, known=data.item_index)
    said = said._replace(item_heading=rated.table.heading(rated.choice.right))
    rows = names.items() if isinstance(names, Mapping) else names
    return _with_names(data, pairs_in(table_of(rows, "names", encoding, said)), report_layout)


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
    said = Said("ratings", prefix, _listed(columns), header, values="none")
    rows = pairs_in(table_of(pairs, "pairs", encoding, said))
    source, users, items = rows.table.source, rows.left.texts, rows.right.texts
    may_be_new = rows.table.origin == "python" or not data.item_index.keys().isdisjoint(items)
    check_match(source, users, f"a user in {data.name}", data.user_index, may_be_new)
    check_match(source, items, f"an item in {data.name}", data.item_index, may_be_new=True)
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


def _read_ratings(table: Table) -> Pairs:
    pairs = pairs_in(table)
    if not len(pairs.table.rows):
        raise InputError("; ".join([f"{table.source} has no (user, item) pairs", *pairs.left_out]))
    return pairs


def _read_held_out(table: Table, rated: Pairs) -> Pairs:
    """A test file with no flags of its own, if it looks like the ratings file, is read like it."""
    top, own, said = [list(table.header), *table.top[:30]], table.said, rated.table.said
    if rated.table.header:
        alike = list(rated.table.header) in top
    elif any(all(named(row, "ratings")[:2]) for row in top):
        alike = False
    elif said.columns == ["lists"]:
        alike = table.one_row_each()
    else:
        alike = said.columns == ["grid"] or table.width == rated.table.width
    if alike and not own.columns and own.header is None:
        table = replace(table, said=own._replace(columns=said.columns, header=said.header))
    held, source = _read_ratings(table), rated.table.source
    check_match(table.source, held.left.texts, f"a user in {source}", rated.left.texts)
    check_match(table.source, held.right.texts, f"an item in {source}", rated.right.texts)
    return held


def _shape(ratings: Any, friends: Any, raters: set[str], linked: Pairs | None) -> tuple[int, int]:
    """The users and items that matrices imply. Every id beside a matrix must be a row of it."""
    if not issparse(ratings) and not issparse(friends):
        return 0, 0
    m, n = ratings.shape if issparse(ratings) else (friends.shape[0], 0)
    if issparse(friends) and friends.shape != (m, m):
        raise InputError(f"links has shape {friends.shape}, but {m} users need {(m, m)}")
    if issparse(friends) and linked and (linked.values < 0).any():
        raise InputError(f"links has {linked.values.min():g}: its entries must not be negative")
    ids = raters.union(linked.left.texts, linked.right.texts) if linked else raters
    if outside := ids.difference(map(str, range(m))):
        raise InputError(f"User {min(outside)!r} is not a row of the matrix, 0 to {m - 1}")
    return m, n


def _with_names(data: Dataset, pairs: Pairs, report_layout: bool) -> Dataset:
    (items, item_codes), (texts, text_codes), names = pairs.left, pairs.right, dict[str, str]()
    check_match(pairs.table.source, items, f"an item in {data.name}", data.item_index)
    for item, name in zip(items[item_codes], texts[text_codes], strict=True):
        if name and item in data.item_index and names.setdefault(item, name) != name:
            raise pairs.table.error(f"it gives item {item!r} two names: {names[item]!r}, {name!r}")
    counts = f"names: {len(names):,} of {data.n:,} items have one, from {len(items):,} ids"
    item_names = [plain(names[item]) if item in names else item for item in data.item_ids]
    lines = [pairs.layout(), counts] if report_layout else [counts]
    return replace(data, item_names=item_names, report=(*data.report, *lines))
