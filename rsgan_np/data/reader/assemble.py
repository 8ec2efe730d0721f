"""Build a `Dataset` from parsed pairs: number the ids, merge repeats, and write the report."""

import numpy as np

from rsgan_np.arrays import Array, Sparse, binary, binary_matrix, filled, keep_entries
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.reader.columns import unused_columns
from rsgan_np.data.reader.id_checks import similar_id_warnings
from rsgan_np.data.reader.likes import NO_TOP, like_rule
from rsgan_np.data.reader.pairs import Pairs
from rsgan_np.data.reader.table import Column
from rsgan_np.errors import InputError, arg


def assemble(
    name: str, files: dict[str, Pairs], friends: Pairs | None, mirror: bool, shape: tuple[int, int]
) -> Dataset:
    """Keep every user and item that is mentioned, and the ids 0, 1, ... that `shape` implies.

    `files` holds the "ratings", and then any "validation" and "test" pairs. With `mirror`, each
    link is also added in the other direction.
    """
    parts = list(files.values())
    options, rule = parts[0].table.options, like_rule(parts)
    stars = rule.top != NO_TOP
    ends = [friends.left, friends.right] if friends else []
    user_ids, users = _number_ids([pairs.left for pairs in parts] + ends, shape[0])
    item_ids, items = _number_ids([pairs.right for pairs in parts], shape[1])
    u, i = np.concatenate(users[: len(parts)]), np.concatenate(items)
    kept, file, values, times = _merge_repeats(parts, u * len(item_ids) + i, stars)
    known = binary_matrix(u[kept], i[kept], (len(user_ids), len(item_ids)))
    liked = np.isnan(values) | (values >= rule.lowest_like)
    if options.need_likes and not liked.any():
        raise parts[0].table.error(f"it has no likes ({rule.summary}). Lower {arg('min_rating')}")
    zero_is_mark = bool(options.unrated or rule.top == 1 or (values < 0).any())
    rated = ~np.isnan(values) & ((values != 0) | zero_is_mark)

    every = [*parts, friends] if friends else parts
    left_out = [sentence for pairs in every for sentence in pairs.left_out]
    doubts = [pairs.stars_doubt for pairs in parts]
    if rule.zeros_in_doubt:
        low = np.sum(values <= 0)
        doubts.append(f"{low:,} ratings are 0 or less, which may be marks or mean not rated")
        left_out.append(doubts[-1])
    report = left_out.copy()
    report.append(
        f"ratings: {len(u):,} rows read, {len(u) - known.nnz:,} repeats merged, "
        f"{np.sum(~liked):,} dropped as too low, {liked.sum():,} likes"
    )
    report.append(f"like rule: {rule.summary}")
    if options.need_likes and not liked.all():
        left_out.append(f"{np.sum(~liked):,} of {known.nnz:,} pairs are not likes: {rule.summary}")
    given = {role: keep_entries(known, file == k) for k, role in enumerate(files) if k > 0}
    for role, matrix in given.items():
        if not matrix.nnz:
            raise InputError(f"Every pair in {files[role].table.source} is also a training pair")
        repeats = len(files[role].values) - matrix.nnz
        report.append(f"{role}: {matrix.nnz:,} pairs; {repeats:,} more had been read before")
    links = binary_matrix([], [], (len(user_ids), len(user_ids)))
    if friends:
        follower, followed = users[len(parts) :]
        links, counts = _link_matrix(follower, followed, friends.values <= 0, links.shape, mirror)
        if (friends.values <= 0).any() or (follower == followed).any():
            left_out.append(counts)
        rates = np.diff(known.indptr) > 0
        report += [
            counts if links.nnz else f"warning: {friends.table.source} gives no {counts}",
            f"links matched: {links[rates][:, rates].nnz:,} of {links.nnz:,} join two users with "
            f"ratings; users with links only, kept: {np.sum(~rates):,}",
        ]
    if shape[1] == 0:  # a matrix's ids are its indices, which cannot be confused
        report += similar_id_warnings("user", user_ids) + similar_id_warnings("item", item_ids)

    why_no_times = next((pairs.why_no_times for pairs in parts if pairs.why_no_times), "")
    return Dataset(
        name=name,
        likes=keep_entries(known, liked),
        links=links,
        dislikes=keep_entries(known, rated & ~liked & (values <= rule.highest_dislike)),
        known=known,
        user_ids=user_ids,
        item_ids=item_ids,
        item_names=item_ids.copy(),
        report=tuple(report),
        stars=keep_entries(filled(known, values.astype(np.float32)), rated) if stars else None,
        times=None if why_no_times else filled(known, times),
        why_no_times=why_no_times,
        given=given,
        left_out=tuple(left_out),
        stars_doubt=next(filter(None, doubts), ""),
    )


def _number_ids(columns: list[Column], implied: int) -> tuple[list[str], list[Array]]:
    """Return all the ids in order, and each column as indices into that list.

    The ids 0 to `implied` - 1 come first, then other whole numbers by size, and then the rest.
    """
    ids = list(map(str, range(implied)))
    used = dict.fromkeys(text for column in columns for text in column.texts)
    others = sorted(used.keys() - ids if implied else used)
    ids += sorted(filter(str.isdecimal, others), key=len)
    ids += [text for text in others if not text.isdecimal()]
    places = {text: place for place, text in enumerate(ids) if text in used}
    return ids, [np.fromiter(map(places.get, texts), np.int64)[codes] for texts, codes in columns]


def _merge_repeats(
    parts: list[Pairs], pair: Array, stars: bool
) -> tuple[Array, Array, Array, Array]:
    """Keep one row for each pair. Return the kept rows, their files, values and times.

    `pair` numbers each row's (user, item). A pair belongs to the first file that has it. If that
    file repeats it, the latest stars count. Without stars or without times, the highest value
    counts. A pair without stars gets its earliest time.
    """
    file = np.repeat(np.arange(len(parts)), [len(pairs.values) for pairs in parts])
    values = np.concatenate([pairs.values for pairs in parts])
    times = np.concatenate([pairs.times for pairs in parts])
    order = np.argsort(pair)
    repeat = np.r_[False, np.diff(pair[order]) == 0]
    tied = repeat | np.roll(repeat, -1)  # only these rows need the slow sort by several keys
    rows = order[tied]
    keys = [-values[rows], -times[rows]] if stars else [-values[rows]]
    order[tied] = rows = rows[np.lexsort([*keys, file[rows], pair[rows]])]  # by the last key first
    rerated = (np.diff(pair[rows]) == 0) & (np.diff(file[rows]) == 0) & (np.diff(values[rows]) < 0)
    for k, pairs in enumerate(parts):
        table, own = pairs.table, rows[1:][rerated & (file[rows[1:]] == k)] - np.sum(file < k)
        # A column that was not read may be the time, unless the caller has said that none is.
        unread = len(table.options.columns) < 4 and unused_columns(table, pairs.choice)
        if stars and len(own) and pairs.why_no_times and (unread or pairs.choice.time is not None):
            question = f"which of this pair's two ratings is the latest? ({pairs.why_no_times})"
            answers = {table.arg("columns", "USER,ITEM,RATING,-"): "no time: keep the highest"}
            raise table.ask(question, answers, own[0])
    kept = order[~repeat]
    when = times[kept] if stars else np.fmin.reduceat(times[order], np.flatnonzero(~repeat))
    return kept, file[kept], values[kept], when


def _link_matrix(
    u: Array, v: Array, declined: Array, shape: tuple[int, int], mirror: bool
) -> tuple[Sparse, str]:
    """Return the links from `u` to `v`, less the `declined` rows, and a line for the report."""
    kept = ~declined & (u != v)
    links = binary_matrix(u[kept], v[kept], shape)
    counts = (
        f"links: {len(u):,} rows read, {np.sum(~declined & (u == v)):,} self-links dropped, "
        f"{kept.sum() - links.nnz:,} repeats merged"
    )
    if declined.any():
        counts += f", {declined.sum():,} dropped for a value of 0 or less, or a no"
    if mirror:
        one_way, refused = links.nnz, binary_matrix(u[declined], v[declined], shape)
        links = binary(links + (refused < links.T))  # never add a link that was declined
        counts += f", {links.nnz - one_way:,} added by mirroring"
    return links, counts
