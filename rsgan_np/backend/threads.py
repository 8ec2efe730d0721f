"""Using the second core. The kernels release Python's lock, and so do NumPy's larger loops."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import chain
from typing import Any

SMALL = 20_000  # training pairs; with fewer, handing work to a thread costs more than it saves


def side_by_side(calls: Sequence[Callable[[], Any]], pairs: int) -> list[Any]:
    """The result of each call, on two threads unless the data is small or OMP_NUM_THREADS is 1.

    No call may change what another reads. The results then do not depend on the threads.
    """
    if len(calls) < 2 or pairs < SMALL or os.environ.get("OMP_NUM_THREADS") == "1":
        return [call() for call in calls]
    results, waiting = [None] * len(calls), iter(range(1, len(calls)))

    def work(numbers: Iterable[int]) -> None:
        for number in numbers:
            results[number] = calls[number]()

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(copy_context().run, work, waiting)  # the context holds np.errstate
        try:
            work(chain([0], waiting))  # the first call stays here, where its data is in the cache
        finally:
            deque(waiting, 0)  # after an error or Ctrl-C, leave nothing for the other thread
        other.result()
    return results
