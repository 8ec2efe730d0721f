"""Skip-gram with negative sampling. rsgan_np/backend/embedding.py documents it."""

import numpy as np

from libc.math cimport expf
from libc.stdint cimport int32_t, int64_t
from vector cimport axpy_float, dot_float, prefetch_rows


def skipgram(float[:, ::1] Z, float[:, ::1] C, const int32_t[:, ::1] walks,
             const int32_t[:, :, ::1] noise, int window, float rate):
    cdef int64_t d = Z.shape[1], length = walks.shape[1], w, place, other, t, contexts, size
    cdef int32_t[::1] targets = np.empty(2 * window + noise.shape[2], np.int32)
    cdef float[::1] error = np.empty(len(targets), np.float32), dz = np.empty(d, np.float32)
    cdef float *z
    cdef float likelihood
    with nogil:
        for place in range(length):
            for w in range(walks.shape[0]):
                if w + 2 < walks.shape[0]:  # on large data, waiting for memory is most of the time
                    prefetch_rows(&C[0, 0], d, &noise[w + 2, place, 0], noise.shape[2])
                    prefetch_rows(&Z[0, 0], d, &walks[w + 2, place], 1)
                    prefetch_rows(&C[0, 0], d, &walks[w + 2, min(place + window, length - 1)], 1)
                if walks[w, place] < 0:
                    continue
                z = &Z[walks[w, place], 0]
                contexts = 0
                for other in range(max(place - window, 0), min(place + window + 1, length)):
                    if other != place and walks[w, other] >= 0:
                        targets[contexts] = walks[w, other]
                        contexts += 1
                size = contexts + noise.shape[2]
                for t in range(contexts, size):
                    targets[t] = noise[w, place, t - contexts]

                for t in range(size):
                    error[t] = dot_float(z, &C[targets[t], 0], d)
                dz[:] = 0
                for t in range(size):
                    likelihood = 1 / (1 + expf(-error[t]))
                    error[t] = likelihood - 1 if t < contexts else likelihood * contexts
                for t in range(size):
                    axpy_float(error[t], &C[targets[t], 0], &dz[0], d)
                for t in range(size):
                    axpy_float(-rate * error[t], z, &C[targets[t], 0], d)
                axpy_float(-rate, &dz[0], z, d)
