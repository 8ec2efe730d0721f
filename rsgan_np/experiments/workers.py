"""Run jobs in worker processes. A job that fails, or even kills its worker, costs only itself."""

import json
import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.experiments import cache
from rsgan_np.experiments.jobs import Job, set_up

THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def attempt(job: Job, data: Dataset, path: Path) -> str | None:
    """Run a job and keep its result in `path`, or return why that failed."""
    try:
        if cache.file_name(job, data) != path.name:
            raise InputError("the code has changed since the command started: run it again")
        measure, model, trial = set_up(job, data)
        cache.write(path, json.dumps(measure(model, trial)[0]))
    except Exception as error:
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return None


def serve(pipe: Any, data: Dataset) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    with suppress(EOFError, ConnectionError):  # the parent is gone
        while True:
            job, path = pipe.recv()
            pipe.send(attempt(job, data, path))


def run(paths: dict[Job, Path], data: Dataset, workers: int) -> Iterator[tuple[Job, str | None]]:
    """Yield each job as it ends, with its error if it has one."""
    # BLAS reads these as it loads, so the workers are fresh processes and not forks.
    os.environ.update(dict.fromkeys(THREADS, "1"))
    context, waiting = get_context("spawn"), list(paths)
    processes, idle, busy = [], list[Any](), dict[Any, Job]()
    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                if not idle:
                    ours, theirs = context.Pipe()
                    processes.append(context.Process(target=serve, args=(theirs, data)))
                    processes[-1].start()
                    theirs.close()
                    idle.append(ours)
                pipe, job = idle.pop(), waiting.pop(0)
                busy[pipe] = job
                with suppress(ConnectionError):  # a dead worker is noticed below
                    pipe.send((job, paths[job]))
            ready = wait(list(busy))
            for pipe in [pipe for pipe in busy if pipe in ready]:
                try:
                    error = pipe.recv()
                    idle.append(pipe)
                except (EOFError, ConnectionError):
                    error = "its worker process died, perhaps for lack of memory"
                yield busy.pop(pipe), error
    finally:
        for process in filter(lambda process: process.is_alive(), processes):
            process.terminate()
            process.join()
