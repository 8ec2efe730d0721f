"""Run jobs on several cores, with the standard process pool."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from rsgan_np.backend.threads import set_blas_threads
from rsgan_np.errors import whole

MOST_WORKERS = 4  # by default, since each one holds a model and the data
THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

Work = tuple[Callable[..., Any], Sequence[Any], Sequence[Any]]  # a function, jobs, what they share
_work: Work  # in a worker


def in_parallel(
    function: Callable[..., Any],
    jobs: Sequence[Any],
    shared: Sequence[Any] = (),
    workers: int | None = None,
) -> Generator[tuple[int, Any], None, None]:
    """Yield (index, function(job, *shared)) as each job ends, or (index, its exception).

    With one worker the jobs run in this process. Closing the iterator ends the workers.
    """
    work = function, jobs, shared
    workers = min(cores(), MOST_WORKERS) if workers is None else whole(workers, "workers")
    workers = min(workers, len(jobs))
    method = start_method(work) if workers > 1 else None
    if method is None:
        for index, job in enumerate(jobs):
            try:
                outcome = function(job, *shared)
            except Exception as error:
                outcome = error
            yield index, outcome
        return

    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context(method)
    with ProcessPoolExecutor(workers, context, start_worker, (work,)) as pool:
        try:
            with one_thread_each(), without_main(method == "spawn"):  # the workers start in here
                futures = {pool.submit(run_job, index): index for index in range(len(jobs))}
            for future in as_completed(futures):
                yield futures[future], future.exception() or future.result()
        except BaseException:  # Ctrl-C, or a caller who has seen enough: wait for no job
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_method(work: Work) -> str | None:
    """How to start workers that can do this work, or None if there is no safe way.

    Fresh processes are best: BLAS reads its number of threads as it loads. But they cannot import
    a class from a script or a notebook. A fork inherits it, and is safe only on Linux.
    """
    if multiprocessing.current_process().daemon:
        return None
    try:
        with without_main(), open(os.devnull, "wb") as nowhere:
            pickle.dump(work, nowhere)
    except (pickle.PicklingError, AttributeError, TypeError):
        return "fork" if sys.platform == "linux" else None
    return "spawn"


@contextmanager
def without_main(hide: bool = True) -> Iterator[None]:
    """Hide the user's script, which a fresh process would otherwise run again from the top."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__") if hide else main
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def one_thread_each() -> Iterator[None]:
    before = {name: os.environ[name] for name in THREADS if name in os.environ}
    os.environ.update(dict.fromkeys(THREADS, "1"))
    try:
        yield
    finally:
        for name in THREADS:
            del os.environ[name]
        os.environ.update(before)


def start_worker(work: Work) -> None:
    global _work
    _work = work
    set_blas_threads(1)  # a fork's BLAS is loaded already
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def run_job(index: int) -> Any:
    function, jobs, shared = _work
    return function(jobs[index], *shared)
