"""Using the second core. The kernels release Python's lock, and so do NumPy's larger loops."""

import ctypes
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache, partial
from itertools import chain
from typing import Any

from numpy.linalg import lapack_lite

SMALL = 20_000  # training pairs; with fewer, handing work to a thread costs more than it saves
BLAS = ctypes.PyDLL(lapack_lite.__file__)  # this leads to the library of NumPy's matrix products


def side_by_side(calls: Sequence[Callable[[], Any]], pairs: int = SMALL) -> list[Any]:
    """The result of each call, on two threads unless the data is small or OMP_NUM_THREADS is 1.

    No call may change what another reads. The results then do not depend on the threads. While
    the other thread is busy with earlier work, this one makes the calls itself.
    """
    if len(calls) < 2 or pairs < SMALL or os.environ.get("OMP_NUM_THREADS") == "1":
        return [call() for call in calls]
    slots, waiting = list(calls), iter(range(1, len(calls)))  # a result replaces its call

    def work(numbers: Iterator[int]) -> None:
        for number in numbers:
            slots[number] = slots[number]()

    with one_blas_thread():
        try:
            other = helper(os.getpid()).submit(copy_context().run, work, waiting)  # np.errstate too
        except RuntimeError:  # once the main thread has ended, Python starts no more work
            return [call() for call in calls]
        try:
            work(chain([0], waiting))  # the first call stays here, where its data is in the cache
        finally:
            list(waiting)  # after an error or Ctrl-C, leave nothing for the other thread
            if not other.cancel():
                other.result()
    results, slots = slots, []  # a cancelled job waits in the queue, and must hold no memory
    return results


def use_each(use: Callable[[Any], Any], things: Iterator[Any], pairs: int) -> list[Any]:
    """[use(thing) for thing in things], with the next thing made while this one is used."""
    results, thing = [], next(things, None)
    while thing is not None:
        result, thing = side_by_side([partial(use, thing), partial(next, things, None)], pairs)
        results.append(result)
    return results


@cache
def helper(process: int) -> ThreadPoolExecutor:
    """The other thread. A forked process needs one of its own."""
    return ThreadPoolExecutor(1)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """After each product, OpenBLAS's idle threads spin on the core that ours needs."""
    before = set_blas_threads(1)
    try:
        yield
    finally:
        if before > 1:
            set_blas_threads(before)


def set_blas_threads(count: int) -> int:
    """Returns how many it had. Any other BLAS than OpenBLAS is left alone."""
    for name in "scipy_openblas_{}_num_threads64_", "openblas_{}_num_threads":
        if hasattr(BLAS, name.format("set")):
            before = getattr(BLAS, name.format("get"))()
            getattr(BLAS, name.format("set"))(count)
            return int(before)
    return 1
