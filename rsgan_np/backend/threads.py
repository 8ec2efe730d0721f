"""Using a second core. The kernels release Python's lock, and so do NumPy's larger loops."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from rsgan_np.arrays import Array, batches

Result = TypeVar("Result")

BLOCK = 256  # rows in a block: enough to hide Python's overhead, and few enough for the cache
FEWEST_BLOCKS = 3  # with fewer, starting threads costs more than it saves

_lock, _holders = threading.Lock(), 0
_before: list[int] = []


def map_blocks(function: Callable[[Array], Result], rows: Array, size: int = BLOCK) -> list[Result]:
    """The result of `function` for each block of `rows`, in order.

    The blocks are shared between two threads, unless OMP_NUM_THREADS is 1. So one block's call
    must change nothing that another's reads.
    """
    blocks = batches(rows, size)
    alone = len(blocks) < FEWEST_BLOCKS or os.environ.get("OMP_NUM_THREADS") == "1"
    with one_blas_thread():
        if alone or not threading.main_thread().is_alive():  # Python then starts no more threads
            return [function(block) for block in blocks]
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(function, blocks))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold the library of matrix products to one thread, as its others would compete with ours.

    The limit applies to the whole process. So the first caller sets it, and the last lifts it.
    """
    global _holders, _before
    with _lock:
        if _holders == 0:
            _before = set_blas_threads(repeat(1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                set_blas_threads(_before)


def set_blas_threads(counts: Iterable[int]) -> list[int]:
    """Give each loaded library its count. Returns the counts that they had."""
    before = [library.num_threads for library in _blas().lib_controllers]
    # threadpoolctl obeys only one thread until that leaves a `with`. This one limits nothing.
    with _blas().select(user_api="none").limit():
        for library, count in zip(_blas().lib_controllers, counts, strict=False):
            library.set_num_threads(count)
    return before


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
