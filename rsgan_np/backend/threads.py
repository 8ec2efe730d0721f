"""Using the second core. The kernels release Python's lock, and so do NumPy's larger loops."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

SMALL = 20_000  # training pairs; with fewer, handing work to a thread costs more than it saves


def side_by_side(calls: Sequence[Callable[[], Any]], pairs: int) -> list[Any]:
    """The result of each call, on two threads unless the data is small or OMP_NUM_THREADS is 1.

    No call may change what another reads. The results then do not depend on the threads.
    """
    if len(calls) < 2 or pairs < SMALL or os.environ.get("OMP_NUM_THREADS") == "1":
        return [call() for call in calls]
    pool = ThreadPoolExecutor(2)
    try:
        futures = [pool.submit(copy_context().run, call) for call in calls]  # keeps np.errstate
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for them all
