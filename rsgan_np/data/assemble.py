"""Turn pairs of ids into a `Dataset`: number the ids, merge repeats, and say what happened."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Array, Sparse, binary, binary_matrix, keep_entries
from rsgan_np.data.checks import check_friends, check_match, look_alikes
from rsgan_np.data.dataset import Dataset, plain
from rsgan_np.data.likes import EVERY_PAIR, Rule, like_rule
from rsgan_np.data.pairs import Pairs
from rsgan_np.data.table import Column
from rsgan_np.errors import InputError, arg


def assemble(
    name: str,
    files: Mapping[str, Pairs],
    friends: Pairs | None = None,
    names: Mapping[str, str] | None = None,
    *,
    min_rating: float | None = None,
    max_rating: float | None = None,
    undirected: bool = False,
    need_likes: bool = True,
    shape: tuple[int, int] = (0, 0),
) -> Dataset:
    """Keep every user and item that is mentioned, and the ids 0, 1, ... that `shape` implies.

    `files` has the "ratings", and then perhaps pairs for "validation" and for "test".
    """
    files, left_out = dict(files), []
    for role, pairs in files.items():
        if max_rating and pairs.values is not None and (above := pairs.values > max_rating).any():
            left_out.append(
                f"{above.sum():,} rows of {pairs.source} are rated above {max_rating:g}"
            )
            files[role] = pairs = pairs.rows(~above)
        if not len(pairs):
            raise InputError(f"{pairs.source} has no (user, item) pairs")
    ratings, *others = parts = [*files.values()]
    for pairs in others:
        check_match(pairs, pairs.left, ratings, ratings.left, "a user")
        check_match(pairs, pairs.right, ratings, ratings.right, "an item")
    rule = _rule(parts, min_rating, max_rating, need_likes)

    raters = set(map(str, range(shape[0]))).union(*(pairs.left.texts for pairs in parts))
    users = numbering(raters.union(friends.left.texts, friends.right.texts) if friends else raters)
    items = numbering(set(map(str, range(shape[1]))).union(*(pairs.right.texts for pairs in parts)))
    known, file, values, times = _merge(parts, users, items, rule)
    liked = ~(values < rule.lowest_like)  # a pair with no value has NaN
    if need_likes and not liked.any():
        raise InputError(f"{ratings.source} has no likes ({rule.words}). Lower {arg('min_rating')}")
    rated = ~np.isnan(values) & ((values != 0) | (not rule.zero_is_unrated))

    report = [note for pairs in parts for note in pairs.notes]
    report += [f"left out: {sentence}" for sentence in left_out]
    rows = sum(map(len, parts))
    report += [
        f"ratings: {rows:,} rows read, {rows - known.nnz:,} repeats merged, "
        f"{np.sum(~liked):,} dropped as too low, {liked.sum():,} likes",
        f"like rule: {rule.words}",
    ]
    if unused := np.sum(~liked if need_likes else ~liked & ~rated):
        left_out.append(f"{unused:,} of {known.nnz:,} pairs are not likes: {rule.words}")
    given = {role: keep_entries(known, file == k) for k, role in enumerate(files) if k}
    for role, matrix in given.items():
        if not matrix.nnz:
            raise InputError(f"Every pair in {files[role].source} is also a training pair")
        repeats = len(files[role]) - matrix.nnz
        report.append(f"{role}: {matrix.nnz:,} pairs; {repeats:,} more had been read before")
    links = binary_matrix([], [], (len(users), len(users)))
    if friends is not None and not len(friends):
        report.append(f"warning: {friends.source} has no links")
    if friends:
        check_friends(friends, ratings, raters)
        links, lines, dropped = _link(friends, users, raters, undirected)
        report, left_out = report + lines, left_out + dropped
    for pairs in [*parts, friends] if friends else parts:
        if pairs.unread:
            left_out.append(f"not read from {pairs.source}: {pairs.unread}")

    def holding(data: Array) -> Sparse:
        return csr_array((data, known.indices, known.indptr), known.shape)

    untimed = [pairs.why_no_times for pairs in parts if pairs.times is None]
    return Dataset(
        name=name,
        likes=keep_entries(known, liked),
        links=links,
        dislikes=keep_entries(known, rated & ~liked & (values <= rule.highest_dislike)),
        known=known,
        user_ids=[*users],
        item_ids=[*items],
        item_names=[plain(names[item]) if names and item in names else item for item in items],
        report=(*report, *look_alikes("user", users), *look_alikes("item", items)),
        stars=keep_entries(holding(values.astype(np.float32)), rated) if rule.stars else None,
        times=None if untimed else holding(times),
        why_no_times=untimed[0] if untimed else "",
        given=given,
        left_out=(*left_out,),
    )


def numbering(ids: Iterable[str]) -> dict[str, int]:
    """Number the ids in an order of their own, not the rows': numerals by size, then the rest."""
    ordered = sorted(sorted(ids), key=lambda text: len(text) if text.isdecimal() else np.inf)
    return {text: index for index, text in enumerate(ordered)}


def _indices(column: Column, numbers: dict[str, int]) -> Array:
    return np.fromiter(map(numbers.__getitem__, column.texts), np.int64)[column.codes]


def _rule(
    parts: list[Pairs], min_rating: float | None, max_rating: float | None, need_likes: bool
) -> Rule:
    """One like rule for all the files that have values."""
    valued = [(pairs, pairs.values) for pairs in parts if pairs.values is not None]
    if not valued:
        if min_rating is not None or max_rating is not None:
            cut = arg("max_rating" if min_rating is None else "min_rating")
            raise InputError(f"{parts[0].source} has no rating column, so {cut} cannot apply")
        return EVERY_PAIR
    values, scale = np.concatenate([values for _, values in valued]), valued[0][0].scale
    if not need_likes and scale in (None, "chosen", "unfamiliar"):
        scale = "stars"
    rule = like_rule(values, scale, min_rating, max_rating, need_likes)
    if not rule.doubt:
        return rule
    negative = values.min() < 0
    pairs, own = max(valued, key=lambda each: -each[1].min() if negative else each[1].max())
    answers = {f"{arg('min_rating')} ...": "the lowest value that is a like"}
    if not negative:
        top = rule.top if rule.stars else 5
        answers = {
            arg(
                "max_rating", top
            ): f"stars out of {top:g} (or another top); leave out rows above it",
            arg("values", "counts"): "counts; any above 0 is a like",
            arg("values", "none"): "neither; every pair is a like",
            **answers,
        }
    raise pairs.ask(rule.doubt, answers, int(own.argmin() if negative else own.argmax()))


def _merge(
    parts: list[Pairs], users: dict[str, int], items: dict[str, int], rule: Rule
) -> tuple[Sparse, Array, Array, Array]:
    """Every pair once, with its file's number, its value and its time; NaN where it has none.

    A repeated pair stays in the first file that has it. There its latest stars count; without
    stars or times, its highest value and its earliest time.
    """

    def joined(field: str) -> Array:
        columns = ((getattr(pairs, field), len(pairs)) for pairs in parts)
        return np.concatenate([np.full(n, np.nan) if rows is None else rows for rows, n in columns])

    place = np.concatenate(
        [_indices(pairs.left, users) * len(items) + _indices(pairs.right, items) for pairs in parts]
    )
    file = np.repeat(np.arange(len(parts)), [len(pairs) for pairs in parts])
    values, times = joined("values"), joined("times")
    order = np.argsort(place)
    repeat = np.r_[False, np.diff(place[order]) == 0]
    tied = repeat | np.r_[repeat[1:], False]
    rows = order[tied]
    preference = (-values[rows], -times[rows] if rule.stars else -values[rows])
    order[tied] = rows[np.lexsort((*preference, file[rows], place[rows]))]
    if rule.stars:
        same_file = repeat & (file[order] == np.roll(file[order], 1))
        rerated = order[same_file & (values[order] != np.roll(values[order], 1))]
        for k, pairs in enumerate(parts):
            own = rerated[file[rerated] == k] - np.argmax(file == k)
            if len(own) and pairs.untimed and pairs.values is not None:
                question = f"which of this pair's two ratings is the latest? ({pairs.why_no_times})"
                raise pairs.ask(question, {pairs.untimed: "keep the highest"}, int(own[0]))
    kept = order[~repeat]
    first_seen = np.fmin.reduceat(times[order], np.flatnonzero(~repeat))
    u, i = np.divmod(place[kept], len(items))
    known = binary_matrix(u, i, (len(users), len(items)))
    return known, file[kept], values[kept], times[kept] if rule.stars else first_seen


def _link(
    friends: Pairs, users: dict[str, int], raters: set[str], undirected: bool
) -> tuple[Sparse, list[str], list[str]]:
    """The links, their report, and what was left out. A value of 0 or less is not a link."""
    u, v, shape = _indices(friends.left, users), _indices(friends.right, users), (len(users),) * 2
    trusted = np.ones(len(u), bool) if friends.values is None else friends.values > 0
    kept = trusted & (u != v)
    links = binary_matrix(u[kept], v[kept], shape)
    counts = (
        f"links: {len(u):,} rows read, {np.sum(trusted & (u == v)):,} self-links dropped, "
        f"{kept.sum() - links.nnz:,} repeats merged"
    )
    if not trusted.all():
        counts += f", {np.sum(~trusted):,} dropped for a value of 0 or less, or a no"
    left_out = [counts] * (not kept.all())
    if undirected:
        one_way, refused = links.nnz, binary_matrix(u[~trusted], v[~trusted], shape)
        links = binary(links + (refused < links.T))
        counts += f", {links.nnz - one_way:,} added by mirroring"
    rates = np.array([user in raters for user in users])
    matched = (
        f"links matched: {links[rates][:, rates].nnz:,} of {links.nnz:,} join two users with "
        f"ratings; users with links only, kept: {np.sum(~rates):,}"
    )
    return links, [*friends.notes, counts, matched], left_out
