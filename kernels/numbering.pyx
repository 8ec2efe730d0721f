"""Numbering the distinct cells of a column. rsgan_np/backend/numbering.py documents it."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t


def number_rows(const uint64_t[:, ::1] rows):
    cdef int64_t size = rows.shape[0], width = rows.shape[1], r, k, found = 0
    cdef int bits = max(int(2 * size).bit_length(), 1)  # the table stays under half full
    cdef int32_t[::1] table = np.zeros(1 << bits, np.int32)  # 1 + a row's number, or 0 if free
    cdef int32_t[::1] firsts = np.empty(size, np.int32), numbers = np.empty(size, np.int32)
    cdef uint64_t slot, last = len(table) - 1
    with nogil:
        for r in range(size):
            slot = 0
            for k in range(width):  # Fibonacci hashing: the factor is 2^64 over the golden ratio
                slot = (slot ^ (slot >> 32) ^ rows[r, k] ^ (rows[r, k] >> 32)) * 0x9E3779B97F4A7C15ULL
            slot >>= 64 - bits
            while table[slot] and not same(&rows[r, 0], &rows[firsts[table[slot] - 1], 0], width):
                slot = (slot + 1) & last
            if not table[slot]:
                firsts[found] = r
                found += 1
                table[slot] = found
            numbers[r] = table[slot] - 1
    return np.asarray(firsts)[:found], np.asarray(numbers)


cdef inline bint same(const uint64_t *a, const uint64_t *b, int64_t width) noexcept nogil:
    cdef int64_t k
    for k in range(width):
        if a[k] != b[k]:
            return False
    return True
