"""Scoring and updating chosen rows, and masked top-k. rsgan_np/backend/scoring.py documents each."""

import numpy as np

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from vector cimport axpy, dot, first_above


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


def add_rows(floating[:, ::1] table, const int32_t[::1] rows, const floating[:, ::1] values,
             double scale):
    cdef int64_t b
    with nogil:
        for b in range(rows.shape[0]):
            if rows[b] >= 0:
                axpy(scale, &values[b, 0], &table[rows[b], 0], table.shape[1])


def top_k(float[:, ::1] scores, mask, const int32_t[::1] users, int k):
    cdef const int32_t[::1] start = mask.indptr, masked = mask.indices
    cdef int64_t n = scores.shape[1], b, t, item, place
    cdef float[::1] best = np.empty(k, np.float32)
    top_array = np.full((len(users), k), -1, np.int32)
    cdef int32_t[:, ::1] top = top_array
    with nogil:
        for b in range(users.shape[0]):
            for t in range(start[users[b]], start[users[b] + 1]):
                scores[b, masked[t]] = -INFINITY
            best[:] = -INFINITY
            item = first_above(&scores[b, 0], 0, n, -INFINITY)
            while item < n:  # it beats the k-th best so far: insert it, after its equals
                place = k - 1
                while place > 0 and best[place - 1] < scores[b, item]:
                    best[place], top[b, place] = best[place - 1], top[b, place - 1]
                    place -= 1
                best[place], top[b, place] = scores[b, item], <int32_t>item
                item = first_above(&scores[b, 0], item + 1, n, best[k - 1])
    return top_array
