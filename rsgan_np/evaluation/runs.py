"""Many runs of a task at once, as `compare` and `tune` need them."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from rsgan_np.arrays import Array
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split
from rsgan_np.evaluation.pool import in_parallel
from rsgan_np.evaluation.task import Task
from rsgan_np.interface.recommender import Recommender

Job = tuple[Recommender, Split]


@dataclass(frozen=True, eq=False)
class Run:
    """What one run measured on its split's held-out pairs. The trained model is not kept."""

    values: dict[str, float]
    users: Array = field(repr=False)
    by_user: dict[str, Array] = field(repr=False)
    epoch: int
    seconds: float


def run_one(job: Job, task: Task, data: Dataset, refit: bool) -> Run:
    model, split = job
    result = task.run(model, data, split, refit)
    values = task.pick(result.test if split.test.nnz else result.validation)
    by_user = {name: result.by_user[name] for name in values if name in result.by_user}
    return Run(values, result.users, by_user, result.epoch, result.seconds)


def run_all(
    jobs: Sequence[Job], task: Task, data: Dataset, refit: bool, workers: int | None
) -> Generator[tuple[int, Any], None, None]:
    """Yield each job's index, with its Run or its exception. A terminal shows a progress bar."""
    from tqdm import tqdm

    with closing(in_parallel(run_one, jobs, (task, data, refit), workers)) as outcomes:
        yield from tqdm(outcomes, total=len(jobs), unit="run", leave=False, disable=None)
