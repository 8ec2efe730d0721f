"""Scoring and updating chosen rows, and masked top-k. rsgan_np/backend/scoring.py documents each."""

import numpy as np

from cython cimport floating
from libc.float cimport FLT_EPSILON, FLT_MAX, FLT_MIN
from libc.math cimport INFINITY
from libc.stdint cimport UINT64_MAX, int32_t, int64_t, uint64_t
from best cimport keep_best, key_of
from vector cimport axpy, dot, first_above, highest, highest_of_hands, prefetch

cdef int64_t AHEAD = 12  # a row is asked for this many rows before it is needed


def score_items(const floating[:, ::1] p, const floating[:, ::1] Q, const int32_t[:, ::1] items):
    cdef int64_t b, k
    scores_array = np.zeros_like(items, np.float32 if floating is float else np.float64)
    cdef floating[:, ::1] scores = scores_array
    with nogil:
        for b in range(items.shape[0]):
            for k in range(items.shape[1]):
                prefetch(&Q[0, 0], Q.shape[1], items[b, min(k + AHEAD, items.shape[1] - 1)])
                if items[b, k] >= 0:
                    scores[b, k] = dot(&p[b, 0], &Q[items[b, k], 0], Q.shape[1])
    return scores_array


def score_entries(const floating[:, ::1] p, const floating[:, ::1] Q, at):
    cdef const int32_t[::1] start = at.indptr, item = at.indices
    cdef int64_t b, t
    scores_array = np.empty(len(item), np.float32 if floating is float else np.float64)
    cdef floating[::1] scores = scores_array
    with nogil:
        for b in range(p.shape[0]):
            for t in range(start[b], start[b + 1]):
                prefetch(&Q[0, 0], Q.shape[1], item[min(t + AHEAD, item.shape[0] - 1)])
                scores[t] = dot(&p[b, 0], &Q[item[t], 0], Q.shape[1])
    return scores_array


def hardest(const float[:, ::1] p, const float[:, ::1] Q, const int32_t[:, ::1] candidates):
    cdef int64_t count = candidates.shape[1], b
    best_array = np.array(candidates[:, 0])
    cdef int32_t[::1] best = best_array
    with nogil:
        for b in range(p.shape[0]):
            if count > 1 and best[b] >= 0:
                best[b] = highest(&p[b, 0], &Q[0, 0], Q.shape[1], &candidates[b, 0], count)
    return best_array


def add_rows(floating[:, ::1] table, const int32_t[::1] rows, const floating[:, ::1] values,
             double scale):
    cdef int64_t b
    with nogil:
        for b in range(rows.shape[0]):
            prefetch(&table[0, 0], table.shape[1], rows[min(b + AHEAD, rows.shape[0] - 1)])
            if rows[b] >= 0:
                axpy(scale, &values[b, 0], &table[rows[b], 0], table.shape[1])


cdef inline float safe_bar(const float *x, int64_t n, int64_t k, float *tops, int64_t hands,
                           uint64_t *keys) noexcept nogil:
    """A score that k or more of x pass, but few more: deal x out, and see each hand's top."""
    cdef int64_t t
    if n < 2 * hands:
        return -INFINITY
    highest_of_hands(x, n, tops, hands)
    for t in range(hands):
        keys[t] = key_of(tops[t], <int32_t>t)
    cdef float kth = min(tops[<int32_t>keys[keep_best(keys, hands, k) - 1]], FLT_MAX)
    return kth - (abs(kth) * FLT_EPSILON + FLT_MIN)


def top_k(float[:, ::1] scores, mask, const int32_t[::1] users, int k):
    cdef const int32_t[::1] start = mask.indptr, masked = mask.indices
    cdef int64_t n = scores.shape[1], room = 64 * (1 + <int64_t>k // 24), b, t, item, size
    cdef uint64_t[::1] keys = np.empty(room, np.uint64)
    cdef float[::1] tops = np.empty(room, np.float32)
    cdef float bar
    best_array = np.full((len(users), k), UINT64_MAX, np.uint64)
    cdef uint64_t[:, ::1] best = best_array
    with nogil:
        for b in range(users.shape[0]):
            for t in range(start[users[b]], start[users[b] + 1]):
                scores[b, masked[t]] = -INFINITY
            bar = safe_bar(&scores[b, 0], n, k, &tops[0], room, &keys[0])
            size, item = 0, first_above(&scores[b, 0], 0, n, bar)
            while item < n:
                keys[size] = key_of(scores[b, item], <int32_t>item)
                size += 1
                if size == room:
                    size = keep_best(&keys[0], size, k)
                    bar = scores[b, <int32_t>keys[k - 1]]
                item = first_above(&scores[b, 0], item + 1, n, bar)
            for t in range(keep_best(&keys[0], size, k)):
                best[b, t] = keys[t]
    return np.sort(best_array).astype(np.int32)
