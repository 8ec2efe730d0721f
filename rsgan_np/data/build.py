"""Turn pairs of ids into a `Dataset`: number the ids, merge repeats, and say what happened."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
from scipy.sparse import find, issparse

from rsgan_np.arrays import Array, Sparse, binary, binary_matrix
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.likes import Scale, guess_scale, like_rule
from rsgan_np.errors import InputError


@dataclass(frozen=True)
class Pairs:
    """Rows of (user, item) or (user, user), with a value each or without."""

    source: str  # what messages call these rows
    left: Array  # ids, as `str` objects
    right: Array
    values: Array | None = None
    scale: Scale | None = None  # what the values are, if the source says
    notes: tuple[str, ...] = ()  # how the source was read, for the report


def as_text(numbers: Array) -> Array:
    """Whole-number ids as `str` objects, one object for each distinct id."""
    distinct, inverse = np.unique(numbers.astype(np.int64), return_inverse=True)
    return distinct.astype(str).astype(object)[inverse]


def numbering(ids: Iterable[str]) -> dict[str, int]:
    """Number the ids in an order of their own, not the rows': numerals by size, then the rest."""
    ordered = sorted(set(ids), key=lambda text: (len(text) if text.isdecimal() else np.inf, text))
    return {text: index for index, text in enumerate(ordered)}


def indices(ids: Array, numbers: dict[str, int]) -> Array:
    return np.fromiter(map(numbers.__getitem__, ids), np.int32, len(ids))


def assemble(
    name: str,
    ratings: Pairs,
    friends: Pairs | None = None,
    names: Mapping[str, str] | None = None,
    *,
    min_rating: float | None = None,
    undirected: bool = False,
    shape: tuple[int, int] = (0, 0),
) -> Dataset:
    """Keep every user and item that is mentioned, and the ids 0, 1, ... that `shape` implies."""
    if not len(ratings.left):
        raise InputError(f"{ratings.source} has no (user, item) pairs")
    raters = {*ratings.left, *map(str, range(shape[0]))}
    linked = {*friends.left, *friends.right} if friends else set()
    if friends and linked and not linked & raters:
        raise InputError(
            f"No id in {friends.source} matches a user in {ratings.source}: the first has ids "
            f"such as {friends.left[0]!r}, the second such as {ratings.left[0]!r}"
        )
    users = numbering(raters | linked)
    items = numbering({*ratings.right, *map(str, range(shape[1]))})
    likes, dislikes, known, report = _rate(ratings, users, items, min_rating)
    links = binary_matrix([], [], (len(users), len(users)))
    if friends:
        links, lines = _link(friends, users, raters, undirected)
        report += lines
    report += _look_alikes("user", users) + _look_alikes("item", items)
    item_names = [(names or {}).get(item) or item for item in items]
    stars = None
    if ratings.values is not None and (ratings.scale or guess_scale(ratings.values)) == "stars":
        u, i = indices(ratings.left, users), indices(ratings.right, items)
        order = np.lexsort((-ratings.values, i, u))
        first = np.unique((u.astype(np.int64) * len(items) + i)[order], return_index=True)[1]
        stars = known.copy()
        stars.data[:] = ratings.values[order[first]]
    ids = [*users], [*items]
    return Dataset(name, likes, links, dislikes, known, *ids, item_names, (*report,), stars)


def _rate(
    ratings: Pairs, users: dict[str, int], items: dict[str, int], min_rating: float | None
) -> tuple[Sparse, Sparse, Sparse, list[str]]:
    """Likes, dislikes, known pairs and their report. A repeated pair keeps its highest value."""
    u, i = indices(ratings.left, users), indices(ratings.right, items)
    shape = len(users), len(items)
    lowest_like, highest_dislike, rule = like_rule(
        ratings.values, ratings.scale, min_rating, ratings.source
    )
    values = np.ones(len(u)) if ratings.values is None else ratings.values
    liked = values >= lowest_like
    if not liked.any():
        raise InputError(f"{ratings.source} has no likes ({rule}). Lower --min-rating")
    better = liked | (values > highest_dislike)
    known = binary_matrix(u, i, shape)
    likes = binary_matrix(u[liked], i[liked], shape)
    dislikes = binary(known - binary_matrix(u[better], i[better], shape))
    report = [
        *ratings.notes,
        f"ratings: {len(u):,} rows read, {len(u) - known.nnz:,} repeats merged, "
        f"{known.nnz - likes.nnz:,} dropped as too low, {likes.nnz:,} likes",
        f"like rule: {rule}",
    ]
    return likes, dislikes, known, report


def _link(
    friends: Pairs, users: dict[str, int], raters: set[str], undirected: bool
) -> tuple[Sparse, list[str]]:
    """The links and their report. A value of 0 or less is distrust, not a link."""
    u, v, shape = indices(friends.left, users), indices(friends.right, users), (len(users),) * 2
    trusted = np.ones(len(u), bool) if friends.values is None else friends.values > 0
    kept = trusted & (u != v)
    links = binary_matrix(u[kept], v[kept], shape)
    counts = (
        f"links: {len(u):,} rows read, {np.sum(trusted & (u == v)):,} self-links dropped, "
        f"{kept.sum() - links.nnz:,} repeats merged"
    )
    if not trusted.all():
        counts += f", {np.sum(~trusted):,} dropped for a value of 0 or less"
    if undirected:
        one_way = links.nnz
        links = binary(links + links.T)
        counts += f", {links.nnz - one_way:,} added by mirroring"
    rates = np.array([user in raters for user in users])
    matched = (
        f"links matched: {links[rates][:, rates].nnz:,} of {links.nnz:,} join two users with "
        f"ratings; users with links only, kept: {np.sum(~rates):,}"
    )
    return links, [*friends.notes, counts, matched]


def _look_alikes(role: str, ids: Iterable[str]) -> list[str]:
    """A warning for ids such as ann and Ann, or 7 and 7.0, which stay distinct."""
    first: dict[str, str] = {}
    for text in ids:
        plain = normalize("NFKC", text).casefold().removesuffix(".0").rstrip(".")
        if (other := first.setdefault(plain, text)) != text:
            return [f"warning: some {role} ids look alike but stay distinct: {other!r}, {text!r}"]
    return []


def as_dataset(likes: Any, links: Any = None, *, min_rating: float | None = None) -> Dataset:
    """Make a `Dataset` of SciPy sparse matrices, or of sequences of ids. One passes through.

    `likes` is users x items, or holds (user, item) or (user, item, rating) rows.
    `links` is users x users, or holds (user, user) rows. A matrix's ids are its indices, as text.
    """
    if isinstance(likes, Dataset):
        if links is not None or min_rating is not None:
            raise InputError("A Dataset already has its likes and links: pass it alone")
        return likes
    ratings = _pairs("likes", likes, negative_ok=min_rating is not None)
    friends = None if links is None else _pairs("links", links, negative_ok=False)
    shape = likes.shape if issparse(likes) else (0, 0)
    if friends and (issparse(likes) or issparse(links)):
        m = (likes if issparse(likes) else links).shape[0]
        if issparse(links) and links.shape != (m, m):
            raise InputError(f"links has shape {links.shape}, but {m} users need {(m, m)}")
        if outside := {*ratings.left, *friends.left, *friends.right} - set(map(str, range(m))):
            raise InputError(f"User {min(outside)!r} is not a row of the matrix, 0 to {m - 1}")
    return assemble("data", ratings, friends, min_rating=min_rating, shape=shape)


def _pairs(source: str, data: Any, negative_ok: bool) -> Pairs:
    if issparse(data) and data.ndim == 2:
        rows, columns, values = find(data)
        left, right = as_text(rows), as_text(columns)
    else:
        left, right, values = _columns(source, data)
    if values is None:
        return Pairs(source, left, right)
    try:
        values = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} has a value that is not a number: {error}") from None
    wrong = ~np.isfinite(values) | ((values < 0) & (not negative_ok))
    if wrong.any():
        k = wrong.argmax()
        where = f"{source} has {values[k]:g} at ({left[k]}, {right[k]})"
        raise InputError(f"{where}: values must be finite and not negative")
    return Pairs(source, left, right, values)


def _columns(source: str, data: Any) -> tuple[Array, Array, Array | None]:
    """The ids, as text, and the values of a sequence of rows."""
    if hasattr(data, "itertuples"):  # a pandas DataFrame iterates over its headings
        data = data.itertuples(index=False)
    rows = np.array(list(data) if isinstance(data, Iterable) else data, object)
    if rows.shape == (0,):
        return rows, rows, None
    # A dense matrix with 3 columns would pass for rows of ids, but for its zeros and ones.
    dense = isinstance(data, np.ndarray) and rows.shape[1:] == (3,) and set(rows.flat) <= {0, 1}
    if dense or rows.shape[1:] not in ((2,), (3,)):
        raise InputError(
            f"{source} must be a SciPy sparse matrix, or rows that are all (id, id) or all "
            "(id, id, value). Wrap a dense matrix in csr_array; read files with read_dataset"
        )
    ids = np.empty((len(rows), 2), object)
    for (row, column), value in np.ndenumerate(rows[:, :2]):
        is_float = isinstance(value, float | np.floating)
        if value is None or (is_float and not np.isfinite(value)) or str(value) == "":
            raise InputError(f"{source}[{row}] has a missing id: {value!r}")
        ids[row, column] = str(int(value) if is_float and value % 1 == 0 else value)  # 7.0 is 7
    return ids[:, 0], ids[:, 1], rows[:, 2] if rows.shape[1] == 3 else None
