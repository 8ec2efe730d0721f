"""Run jobs in worker processes, with the process pool that joblib provides."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import as_completed
from pickle import PicklingError
from typing import Any

from rsgan_np.errors import whole

MOST_WORKERS = 4  # by default, since each one holds a model and the data
THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def in_parallel(
    function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], workers: int | None = None
) -> Generator[tuple[int, Any], None, None]:
    """Yield (index, function(*job)) as each job ends, or (index, its exception) if it fails.

    With one worker the jobs run in this process. Closing the generator ends the workers.
    """
    # This import is slow. `joblib.Parallel` would keep its workers for the next call, and they
    # would then run the old code of a module that the user has edited and reloaded.
    from joblib.externals.loky import ProcessPoolExecutor, cpu_count

    def run_here(index: int) -> Any:
        try:
            return function(*jobs[index])
        except Exception as error:
            return error

    workers = min(cpu_count(), MOST_WORKERS) if workers is None else whole(workers, "workers")
    workers = min(workers, len(jobs))
    if workers <= 1 or multiprocessing.current_process().daemon:  # a daemon may start no process
        yield from ((index, run_here(index)) for index in range(len(jobs)))
        return
    one_thread = dict.fromkeys(THREADS, "1")
    with ProcessPoolExecutor(workers, initializer=start_worker, env=one_thread) as pool:
        try:
            futures = {pool.submit(function, *job): index for index, job in enumerate(jobs)}
            for future in as_completed(futures):
                index, outcome = futures[future], future.exception() or future.result()
                yield index, run_here(index) if isinstance(outcome, PicklingError) else outcome
        except BaseException:  # after Ctrl-C, or when the generator is closed, wait for no job
            pool.shutdown(kill_workers=True)
            raise


def start_worker() -> None:
    """Leave Ctrl-C to the parent process, and exit if the parent is killed."""

    def exit_with(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with, args=[os.getppid()], daemon=True).start()
