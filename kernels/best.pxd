# The k best of many scores. A score and its index make one integer, a key, which sorts best first.
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef inline uint64_t key_of(float score, int32_t index) noexcept nogil:
    """Ties go to the lower index. As an int32, the key is the index again."""
    cdef uint32_t bits
    score += 0  # turns -0 into 0
    memcpy(&bits, &score, 4)
    # The bits of a float grow with its distance from zero, so those of a positive one are flipped.
    return <uint64_t>(bits if bits >> 31 else bits ^ 0x7FFFFFFF) << 32 | <uint32_t>index


cdef inline int64_t keep_best(uint64_t *keys, int64_t size, int64_t k) noexcept nogil:
    """Quickselect: move the k best keys to the front, with the k-th last. Returns how many."""
    cdef int64_t low = 0, high = size, split, t
    cdef uint64_t pivot, key
    while size >= k and high - low > 1:
        t = low + (keys[low] * 0x9E3779B97F4A7C15ULL >> 32) % (high - low)  # as good as random
        pivot, keys[t], split = keys[t], keys[high - 1], low
        for t in range(low, high - 1):  # with no branch, since none could be predicted
            key, keys[t] = keys[t], keys[split]
            keys[split] = key
            split += key < pivot
        keys[high - 1] = keys[split]
        keys[split] = pivot
        if split >= k - 1:
            high = split
        if split <= k - 1:
            low = split + 1
    return min(size, k)
