"""Solutions to lesson 9."""

import numpy as np

NEW, MASKED = -1, -2


def nth_missing(row, rank):
    low, high = 0, len(row)
    while low < high:
        k = (low + high) // 2
        if row[k] - k <= rank:
            low = k + 1
        else:
            high = k
    return rank + low


def gather_row(v, indptr, indices, masked, n):
    column, items, w = np.full(n, NEW), [], []
    for item in masked:
        column[item] = MASKED
    for friend in range(len(v)):
        if v[friend] > 0:
            for item in indices[indptr[friend] : indptr[friend + 1]]:
                if column[item] == NEW:
                    column[item] = len(items)
                    items.append(item)
                    w.append(0.0)
                if column[item] != MASKED:
                    w[column[item]] += v[friend]
    return items, w


def scatter_rows(dw, items, indptr, indices, n):
    # The scratch array was never wiped, so each user inherited the gradients of those before.
    dv, scratch = np.zeros((len(dw), len(indptr) - 1)), np.zeros(n)
    for b in range(len(dw)):
        for k in range(items.shape[1]):
            scratch[items[b, k]] = dw[b, k]
        for friend in range(dv.shape[1]):
            for entry in range(indptr[friend], indptr[friend + 1]):
                dv[b, friend] += scratch[indices[entry]]
        for k in range(items.shape[1]):
            scratch[items[b, k]] = 0
    return dv


def worth_compiling():
    # 1 / (0.25 + 0.75 / 100) = 3.9. The quarter that you did not touch is now nearly everything.
    return "4"
