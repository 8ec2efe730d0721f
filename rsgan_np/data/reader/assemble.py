"""Turn pairs of ids into a `Dataset`: number the ids, merge repeats, and say what happened."""

from collections.abc import Mapping
from itertools import chain, filterfalse

import numpy as np

from rsgan_np.arrays import Array, Sparse, binary, binary_matrix, filled, keep_entries
from rsgan_np.data.dataset import UNSETTLED, Dataset, plain
from rsgan_np.data.reader.headings import Layout
from rsgan_np.data.reader.likes import NO_TOP, like_rule
from rsgan_np.data.reader.matching import look_alikes
from rsgan_np.data.reader.pairs import Pairs
from rsgan_np.data.reader.table import Column
from rsgan_np.errors import InputError, arg


def assemble(
    name: str,
    files: Mapping[str, Pairs],
    friends: Pairs | None,
    names: Mapping[str, str],
    said: Layout,
    undirected: bool,
    shape: tuple[int, int],
) -> Dataset:
    """Keep every user and item that is mentioned, and the ids 0, 1, ... that `shape` implies.

    `files` has the "ratings", and then perhaps pairs for "validation" and for "test".
    """
    parts = [*files.values()]
    rule = like_rule(parts, said)
    stars = rule.top != NO_TOP
    ends = [friends.left, friends.right] if friends else []
    user_ids, users = _numbered([*(pairs.left for pairs in parts), *ends], shape[0])
    item_ids, items = _numbered([pairs.right for pairs in parts], shape[1])
    u = np.concatenate([_indices(pairs.left, users) for pairs in parts])
    i = np.concatenate([_indices(pairs.right, items) for pairs in parts])
    kept, file, values, times = _merge(parts, u * len(item_ids) + i, stars)
    known = binary_matrix(u[kept], i[kept], (len(user_ids), len(item_ids)))
    liked = ~(values < rule.lowest_like)  # a pair with no value has NaN
    if said.need_likes and not liked.any():
        source = parts[0].table.source
        raise InputError(f"{source} has no likes ({rule.words}). Lower {arg('min_rating')}")
    zero_is_mark = bool(said.unrated or rule.top == 1 or (values < 0).any())
    rated = ~np.isnan(values) & ((values != 0) | zero_is_mark)

    every = [*parts, friends] if friends else parts
    left_out = [sentence for pairs in every for sentence in pairs.left_out]
    if rule.unsettled:
        left_out.append(f"{np.sum(values <= 0):,} ratings are 0 or less, which {UNSETTLED}")
    report = [
        *(pairs.note for pairs in every),
        *left_out,
        f"ratings: {len(u):,} rows read, {len(u) - known.nnz:,} repeats merged, "
        f"{np.sum(~liked):,} dropped as too low, {liked.sum():,} likes",
        f"like rule: {rule.words}",
    ]
    if said.need_likes and not liked.all():
        left_out.append(f"{np.sum(~liked):,} of {known.nnz:,} pairs are not likes: {rule.words}")
    given = {role: keep_entries(known, file == k) for k, role in enumerate(files) if k}
    for role, matrix in given.items():
        if not matrix.nnz:
            raise InputError(f"Every pair in {files[role].table.source} is also a training pair")
        repeats = len(files[role].table.rows) - matrix.nnz
        report.append(f"{role}: {matrix.nnz:,} pairs; {repeats:,} more had been read before")
    links = binary_matrix([], [], (len(user_ids), len(user_ids)))
    if friends:
        links, counts, dropped = _link(friends, users, links.shape, undirected)
        rates = np.diff(known.indptr) > 0
        left_out += [counts] * dropped
        report += [
            counts if links.nnz else f"warning: {friends.table.source} gives no {counts}",
            f"links matched: {links[rates][:, rates].nnz:,} of {links.nnz:,} join two users with "
            f"ratings; users with links only, kept: {np.sum(~rates):,}",
        ]

    untimed = [pairs.why_no_times for pairs in parts if pairs.times is None]
    return Dataset(
        name=name,
        likes=keep_entries(known, liked),
        links=links,
        dislikes=keep_entries(known, rated & ~liked & (values <= rule.highest_dislike)),
        known=known,
        user_ids=user_ids,
        item_ids=item_ids,
        item_names=[plain(names[item]) if item in names else item for item in item_ids],
        report=(*report, *look_alikes("user", users), *look_alikes("item", items)),
        stars=keep_entries(filled(known, values.astype(np.float32)), rated) if stars else None,
        times=None if untimed else filled(known, times),
        why_no_times=untimed[0] if untimed else "",
        given=given,
        left_out=(*left_out,),
    )


def _numbered(columns: list[Column], implied: int) -> tuple[list[str], dict[str, int]]:
    """All ids, and the numbers of those in `columns`. Numerals come by size, and then the rest."""
    ids = [*map(str, range(implied))]
    used = dict.fromkeys(chain.from_iterable(column.texts for column in columns))
    others = sorted(used.keys() - ids if ids else used)
    ids += [*sorted(filter(str.isdecimal, others), key=len), *filterfalse(str.isdecimal, others)]
    return ids, {text: index for index, text in enumerate(ids) if text in used}


def _indices(column: Column, numbers: dict[str, int]) -> Array:
    return np.fromiter(map(numbers.__getitem__, column.texts), np.int64)[column.codes]


def _merge(parts: list[Pairs], place: Array, stars: bool) -> tuple[Array, Array, Array, Array]:
    """The row that counts for each pair, with its file's number, its value and its time, or NaN.

    A repeated pair stays in the first file that has it. There its latest stars count; without
    stars or times, its highest value and its earliest time.
    """

    sizes = [len(pairs.table.rows) for pairs in parts]

    def joined(field: str) -> Array:
        columns = zip((getattr(pairs, field) for pairs in parts), sizes, strict=True)
        return np.concatenate([np.full(n, np.nan) if rows is None else rows for rows, n in columns])

    file = np.repeat(np.arange(len(parts)), sizes)
    values, times, order = joined("values"), joined("times"), np.argsort(place)
    repeat = np.r_[False, np.diff(place[order]) == 0]
    tied = repeat | np.r_[repeat[1:], False]
    rows = order[tied]
    preference = (-values[rows], -times[rows] if stars else -values[rows])
    order[tied] = rows = rows[np.lexsort((*preference, file[rows], place[rows]))]
    same_pair = (np.diff(place[rows]) == 0) & (np.diff(file[rows]) == 0)
    rerated = rows[1:][same_pair & (np.abs(np.diff(values[rows])) > 0)]
    for k, pairs in enumerate(parts):
        for r in rerated[file[rerated] == k][:1] if stars and pairs.untimed else ():
            question = f"which of this pair's two ratings is the latest? ({pairs.why_no_times})"
            raise pairs.table.ask(question, {pairs.untimed: "keep the highest"}, r - sum(sizes[:k]))
    kept = order[~repeat]
    when = times[kept] if stars else np.fmin.reduceat(times[order], np.flatnonzero(~repeat))
    return kept, file[kept], values[kept], when


def _link(
    friends: Pairs, users: dict[str, int], shape: tuple[int, int], undirected: bool
) -> tuple[Sparse, str, bool]:
    """The links, their counts, and whether any was dropped. A value of 0 or less is no link."""
    u, v = _indices(friends.left, users), _indices(friends.right, users)
    trusted = np.ones(len(u), bool) if friends.values is None else friends.values > 0
    kept = trusted & (u != v)
    links = binary_matrix(u[kept], v[kept], shape)
    counts = (
        f"links: {len(u):,} rows read, {np.sum(trusted & (u == v)):,} self-links dropped, "
        f"{kept.sum() - links.nnz:,} repeats merged"
    )
    if not trusted.all():
        counts += f", {np.sum(~trusted):,} dropped for a value of 0 or less, or a no"
    if undirected:
        one_way, refused = links.nnz, binary_matrix(u[~trusted], v[~trusted], shape)
        links = binary(links + (refused < links.T))
        counts += f", {links.nnz - one_way:,} added by mirroring"
    return links, counts, not kept.all()
