"""Eq. 5's gather and scatter. rsgan_np/backend/masking.py documents each."""

import numpy as np

from cython cimport floating
from libc.stdint cimport int32_t, int64_t, uint8_t


cdef inline bint offers(const int32_t *start, const int32_t *item, int64_t friend,
                        const uint8_t *masked) noexcept nogil:
    """Whether the friend has an item that is not masked."""
    cdef int64_t t
    for t in range(start[friend], start[friend + 1]):
        if not masked[item[t]]:
            return True
    return False


def keep_friends(const floating[:, ::1] v, R, mask, double epsilon, double floor,
                 const int32_t[:, ::1] friends):
    cdef const int32_t[::1] start = R.indptr, item = R.indices
    cdef const int32_t[::1] mask_start = mask.indptr, mask_item = mask.indices
    cdef uint8_t[::1] masked = np.zeros(R.shape[1], np.uint8)
    cdef int64_t b, f, t
    cdef double best, bar
    kept_array = np.zeros_like(v)
    cdef floating[:, ::1] kept = kept_array
    with nogil:
        for b in range(v.shape[0]):
            for t in range(mask_start[b], mask_start[b + 1]):
                masked[mask_item[t]] = 1
            best = 0
            for f in range(v.shape[1]):
                if v[b, f] > best and offers(&start[0], &item[0], friends[b, f], &masked[0]):
                    best = v[b, f]
            bar = max(epsilon * best, floor)
            for f in range(v.shape[1]):
                if v[b, f] >= bar and offers(&start[0], &item[0], friends[b, f], &masked[0]):
                    kept[b, f] = v[b, f]
            for t in range(mask_start[b], mask_start[b + 1]):
                masked[mask_item[t]] = 0
    return kept_array


def gather_items(const floating[:, ::1] v, R, mask, log_H, const int32_t[:, ::1] friends):
    cdef const int32_t[::1] start = R.indptr, item = R.indices
    cdef const int32_t[::1] mask_start = mask.indptr, mask_item = mask.indices
    cdef const int32_t[::1] h_start = log_H.indptr, h_item = log_H.indices
    cdef const double[::1] h_value = log_H.data
    cdef int64_t n = R.shape[1], b, f, t, k, size, width = 1
    cdef int32_t[::1] met_in = np.full(n, -1, np.int32)  # the last row that met each item
    with nogil:  # first find the longest row: touching fresh memory costs more than counting
        for b in range(v.shape[0]):
            for t in range(mask_start[b], mask_start[b + 1]):
                met_in[mask_item[t]] = <int32_t>b
            size = 0
            for f in range(v.shape[1]):
                if v[b, f] > 0:
                    for t in range(start[friends[b, f]], start[friends[b, f] + 1]):
                        size += met_in[item[t]] != b
                        met_in[item[t]] = <int32_t>b
            width = max(width, size)

    dtype = np.float32 if floating is float else np.float64
    items_array = np.full((len(v), width), -1, np.int32)
    w_array, log_h_array = np.zeros((2, len(v), width), dtype)
    cdef int32_t[:, ::1] items = items_array
    cdef floating[:, ::1] w = w_array, log_h = log_h_array
    cdef int32_t NEW = -1, MASKED = -2
    cdef int32_t[::1] column = np.full(n, NEW, np.int32)  # where each item stands in row b
    with nogil:
        for b in range(v.shape[0]):
            for t in range(mask_start[b], mask_start[b + 1]):
                column[mask_item[t]] = MASKED
            size = 0
            for f in range(v.shape[1]):
                if v[b, f] > 0:
                    for t in range(start[friends[b, f]], start[friends[b, f] + 1]):
                        k = item[t]
                        if column[k] == NEW:
                            column[k], items[b, size] = <int32_t>size, <int32_t>k
                            size += 1
                        if column[k] != MASKED:
                            w[b, column[k]] += v[b, f]
            for t in range(h_start[b], h_start[b + 1]):
                if column[h_item[t]] >= 0:
                    log_h[b, column[h_item[t]]] = <floating>h_value[t]
            for t in range(size):
                column[items[b, t]] = NEW
            for t in range(mask_start[b], mask_start[b + 1]):
                column[mask_item[t]] = NEW
    return items_array, w_array, log_h_array


def scatter_items(const floating[:, ::1] dw, const int32_t[:, ::1] items,
                  const floating[:, ::1] v, R, const int32_t[:, ::1] friends):
    cdef const int32_t[::1] start = R.indptr, item = R.indices
    cdef double[::1] dense = np.zeros(R.shape[1])  # row b of dw, by item
    cdef int64_t b, f, t
    cdef double total
    dv_array = np.zeros_like(v)
    cdef floating[:, ::1] dv = dv_array
    with nogil:
        for b in range(v.shape[0]):
            for t in range(items.shape[1]):
                if items[b, t] >= 0:
                    dense[items[b, t]] = dw[b, t]
            for f in range(v.shape[1]):
                if v[b, f] > 0:
                    total = 0
                    for t in range(start[friends[b, f]], start[friends[b, f] + 1]):
                        total += dense[item[t]]
                    dv[b, f] = <floating>total
            for t in range(items.shape[1]):
                if items[b, t] >= 0:
                    dense[items[b, t]] = 0
    return dv_array
