# The k best of a stream, in a binary heap whose root is the worst that is kept.
from libc.stdint cimport int32_t, int64_t


cdef struct Entry:
    float score
    int32_t index


cdef inline bint worse(Entry a, Entry b) noexcept nogil:
    """Ties go to the lower index."""
    return a.score < b.score or (a.score == b.score and a.index > b.index)


cdef inline void replace_root(Entry *heap, int64_t size, Entry entry) noexcept nogil:
    cdef int64_t at = 0, child = 1
    while child < size:
        child += child + 1 < size and worse(heap[child + 1], heap[child])
        if not worse(heap[child], entry):
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = entry


cdef inline int64_t offer(Entry *heap, int64_t size, int64_t k, float score,
                          int32_t index) noexcept nogil:
    """Keep the entry if it is among the k best so far. Returns the heap's new size."""
    cdef Entry entry = Entry(score, index)
    cdef int64_t at = size
    if size == k:
        if worse(heap[0], entry):
            replace_root(heap, size, entry)
        return size
    while at > 0 and worse(entry, heap[(at - 1) // 2]):
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = entry
    return size + 1


cdef inline void sort_best_first(Entry *heap, int64_t size) noexcept nogil:
    cdef Entry last
    while size > 1:
        size -= 1
        last, heap[size] = heap[size], heap[0]
        replace_root(heap, size, last)
