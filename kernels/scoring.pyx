"""Scoring and updating chosen rows, and masked top-k. rsgan_np/backend/scoring.py documents each."""

import numpy as np

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from heap cimport Entry, offer, sort_best_first
from vector cimport axpy, dot, first_above, highest


def score_items(const floating[:, ::1] p, const floating[:, ::1] Q, const int32_t[:, ::1] items):
    cdef int64_t b, k
    scores_array = np.zeros_like(items, np.float32 if floating is float else np.float64)
    cdef floating[:, ::1] scores = scores_array
    with nogil:
        for b in range(items.shape[0]):
            for k in range(items.shape[1]):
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
            if rows[b] >= 0:
                axpy(scale, &values[b, 0], &table[rows[b], 0], table.shape[1])


def top_k(float[:, ::1] scores, mask, const int32_t[::1] users, int k):
    cdef const int32_t[::1] start = mask.indptr, masked = mask.indices
    cdef int64_t n = scores.shape[1], b, t, item, size
    cdef int64_t[::1] space = np.empty(k, np.int64)
    cdef Entry *heap = <Entry *>&space[0]
    cdef float bar
    top_array = np.full((len(users), k), -1, np.int32)
    cdef int32_t[:, ::1] top = top_array
    with nogil:
        for b in range(users.shape[0]):
            for t in range(start[users[b]], start[users[b] + 1]):
                scores[b, masked[t]] = -INFINITY
            size, item = 0, first_above(&scores[b, 0], 0, n, -INFINITY)
            while item < n:
                size = offer(heap, size, k, scores[b, item], <int32_t>item)
                bar = heap[0].score if size == k else -INFINITY  # the k-th best so far
                item = first_above(&scores[b, 0], item + 1, n, bar)
            sort_best_first(heap, size)
            for t in range(size):
                top[b, t] = heap[t].index
    return top_array
