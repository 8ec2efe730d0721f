"""Drawing triplets, friends and friends' items. rsgan_np/backend/sampling.py documents each."""

import numpy as np

from libc.math cimport exp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


cdef inline int32_t random_below(uint64_t seed, uint64_t index, uint64_t bound) noexcept nogil:
    """Number `index` of the SplitMix64 stream `seed`, scaled to 0 .. bound - 1."""
    cdef uint64_t x = seed + (index + 1) * 0x9E3779B97F4A7C15ULL
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return <int32_t>((((x ^ (x >> 31)) >> 32) * bound) >> 32)


cdef inline int32_t nth_missing(const int32_t *row, int32_t size, int32_t n) noexcept nogil:
    """The n-th item that a sorted row lacks. Below row[k], it lacks row[k] - k items."""
    cdef int32_t low = 0, high = size, k
    while low < high:
        k = (low + high) // 2
        if row[k] - k <= n:
            low = k + 1
        else:
            high = k
    return n + low


cdef inline int64_t invert(const double *totals, int64_t size, double uniform) noexcept nogil:
    """The index whose slice of the running totals holds `uniform`; -1 if the total is zero."""
    if size == 0 or not totals[size - 1] > 0:
        return -1
    cdef double target = uniform * totals[size - 1]
    cdef int64_t low = 0, half
    while size > 1:
        half = size // 2
        low += half * (totals[low + half - 1] <= target)
        size -= half
    return low


def sample_triplets(R, int count, uint64_t seed):
    cdef const int32_t[::1] start = R.indptr, item = R.indices
    cdef int32_t m = R.shape[0], n = R.shape[1], u, j, size, other
    cdef int64_t pairs = R.nnz, t, c, index
    cdef uint8_t[::1] own = np.zeros(n, np.uint8)
    order_array, negatives_array = np.empty(pairs, np.int32), np.empty((pairs, count), np.int32)
    cdef int32_t[::1] order = order_array
    cdef int32_t[:, ::1] negatives = negatives_array
    with nogil:
        for t in range(pairs):  # Fisher-Yates shuffle
            other = random_below(seed, t, t + 1)
            order[t] = order[other]
            order[other] = <int32_t>t
        for u in range(m):
            size = start[u + 1] - start[u]
            for t in range(start[u], start[u + 1]):
                own[item[t]] = 1
            for t in range(start[u], start[u + 1]):
                for c in range(count):
                    index = pairs + 2 * (t * count + c)
                    j = random_below(seed, index, n)
                    if own[j]:  # rare: draw once more, among the other items only
                        j = random_below(seed, index + 1, n - size)
                        j = nth_missing(&item[start[u]], size, j) if size < n else -1
                    negatives[t, c] = j
            for t in range(start[u], start[u + 1]):
                own[item[t]] = 0
    return order_array, negatives_array


def sample_columns(const float[:, ::1] weights, const int32_t[::1] rows, const double[::1] uniform):
    cdef int64_t width = weights.shape[1], t, k, row = -1
    cdef double total
    cdef double[::1] totals = np.empty(width)
    columns_array = np.empty(len(rows), np.int32)
    cdef int32_t[::1] columns = columns_array
    with nogil:
        for t in range(rows.shape[0]):
            if rows[t] != row:
                row, total = rows[t], 0
                for k in range(width):
                    total += weights[row, k]
                    totals[k] = total
            columns[t] = <int32_t>invert(&totals[0], width, uniform[t])
    return columns_array


def sample_neighbours(graph, const int32_t[::1] nodes, const double[::1] uniform):
    cdef const int32_t[::1] start = graph.indptr, neighbour = graph.indices
    cdef int64_t t, size
    chosen_array = np.full(len(nodes), -1, np.int32)
    cdef int32_t[::1] chosen = chosen_array
    with nogil:
        for t in range(nodes.shape[0]):
            size = start[nodes[t] + 1] - start[nodes[t]] if nodes[t] >= 0 else 0
            if size > 0:
                chosen[t] = neighbour[start[nodes[t]] + <int64_t>(uniform[t] * size)]
    return chosen_array


def sample_friend_items(R, log_H, const int32_t[::1] friends, const double[::1] uniform):
    cdef const int32_t[::1] start = R.indptr, item = R.indices
    cdef const int32_t[::1] h_start = log_H.indptr, h_item = log_H.indices
    cdef const double[::1] log_h = log_H.data
    cdef double[::1] H_u = np.ones(R.shape[1]), totals = np.empty(R.shape[1])
    cdef int64_t m = R.shape[0], u, v, t, k, first, size, attempt
    cdef uint64_t seed, GRAIN = 2**30
    cdef double total, largest
    z_array = np.full(R.nnz, -1, np.int32)
    cdef int32_t[::1] z = z_array
    with nogil:
        for u in range(m):
            largest = 1
            for k in range(h_start[u], h_start[u + 1]):
                H_u[h_item[k]] = exp(log_h[k])
                largest = max(largest, H_u[h_item[k]])
            for k in range(start[u], start[u + 1]):
                H_u[item[k]] = 0
            for t in range(start[u], start[u + 1]):
                v = friends[t]
                if v < 0:
                    continue
                first, size, total = start[v], start[v + 1] - start[v], 0
                # Rejection: accept a uniform item with the chance H / largest. Tries are cheap.
                seed = <uint64_t>(uniform[t] * 9007199254740992.0)
                for attempt in range(size // 4):
                    k = item[first + random_below(seed, 2 * attempt, size)]
                    if random_below(seed, 2 * attempt + 1, GRAIN) * largest < H_u[k] * GRAIN:
                        z[t] = <int32_t>k
                        break
                else:  # none was accepted: add up all the weights
                    for k in range(size):
                        total += H_u[item[first + k]]
                        totals[k] = total
                    k = invert(&totals[0], size, uniform[t])
                    if k >= 0:
                        z[t] = item[first + k]
            for k in range(h_start[u], h_start[u + 1]):
                H_u[h_item[k]] = 1
            for k in range(start[u], start[u + 1]):
                H_u[item[k]] = 1
    return z_array
