"""Run jobs on one data set, and keep each result in a file that is named by all it depends on."""

import json
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from rsgan_np import backend
from rsgan_np.arrays import binary_matrix
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.evaluation.protocol import Result
from rsgan_np.evaluation.task import Task
from rsgan_np.evaluation.tuning import tune
from rsgan_np.experiments.friends import friends_of
from rsgan_np.experiments.results import Job, Record
from rsgan_np.experiments.trials import TRIALS, Items, Trial
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.output import files


@cache
def code_digest() -> str:
    """Of the package's source and compiled kernels, the back end, and the libraries' versions."""
    digest = sha256(repr((backend.NAME, sys.version, np.__version__, scipy.__version__)).encode())
    for path in sorted(Path(files.__file__).parent.rglob("*")):
        if path.suffix in (".py", ".so", ".pyd"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def data_digest(data: Dataset) -> str:
    """Of the data's matrices, and of its name, which may bring tuned settings."""
    digest = sha256()
    for name, value in (vars(data) | data.given).items():
        if scipy.sparse.issparse(value):
            digest.update(f"{name} {value.shape}".encode())
            for part in value.indptr, value.indices, value.data:
                digest.update(part.tobytes())
    return f"{data.name} {digest.hexdigest()}"


@dataclass(frozen=True, eq=False)
class Experiment:
    """All that the jobs of one command share."""

    data: Dataset
    out: Path
    seed: int = 0  # of the split and of the models
    all_epochs: bool = False  # train once on training plus validation pairs, and choose no epoch
    budget: int = 0  # trials that `tune` first gives each model, on the fold's validation pairs
    task: Task = field(default_factory=Items)

    @cached_property
    def digest(self) -> str:
        protocol = self.seed, self.all_epochs, self.budget, type(self.task).__name__
        return sha256(repr((code_digest(), data_digest(self.data), protocol)).encode()).hexdigest()

    def path(self, job: Job) -> Path:
        return self.out / "jobs" / f"{job}_{self.digest[:16]}.json"

    def finished(self, jobs: Iterable[Job]) -> dict[Job, Record]:
        """The kept results of these jobs. One that is damaged counts as missing."""
        records = {}
        for job in jobs:
            with suppress(FileNotFoundError, ValueError):
                records[job] = json.loads(self.path(job).read_bytes())
        return records

    def trial(self, job: Job) -> Trial:
        """Where the data came with its own test pairs, every fold has those."""
        split = self.task.split(self.data, 0 if self.data.given else job.fold, self.seed)
        return TRIALS[job.trial](Trial(self.task, self.data, job.fold, self.seed, split))


def run_job(job: Job, experiment: Experiment, code: str) -> Record:
    """Run a job and keep its result. `code` is the `code_digest` of the process that asked."""
    if code != code_digest():
        raise InputError("the code has changed since the command started: run it again")
    record = measure(job, experiment)
    with files.atomic(experiment.path(job)) as draft:
        draft.write_text(json.dumps(record))
    return record


def measure(job: Job, experiment: Experiment) -> Record:
    trial, start = experiment.trial(job), time.process_time()
    task, data, split = trial.task, trial.data, trial.split
    if split.test.nnz == 0:
        raise InputError("this fold has no test pairs")
    repeat = bool(data.given) and task is experiment.task  # then folds differ in the model's seed
    model = task.build(job.model, data).fresh(seed=trial.seed + repeat * job.fold)
    trials = []
    if experiment.budget:
        tuning = tune(model, data, split, budget=experiment.budget, task=task, workers=1)
        model, trials = tuning.model, tuning.trials
    if experiment.all_epochs:
        nothing = binary_matrix([], [], split.train.shape)
        split = replace(split, train=split.train + split.validation, validation=nothing)
    result = task.run(model, data, split, refit=True)
    record = {
        "settings": asdict(result.model.settings),
        "trials": trials,
        "epoch": result.epoch,
        "cpu_seconds": time.process_time() - start,
        "repeat": repeat,
        "test_over_train": split.test.nnz / (split.train.nnz + split.validation.nnz),
        "validation": result.validation,
        "test": task.pick(result.test),
        "history": result.history,
        **by_users(result, trial),
    }
    if isinstance(result.model, RSGAN) and isinstance(task, Items):
        record["friends"] = friends_of(result.model)
    return record


def by_users(result: Result, trial: Trial) -> dict[str, Any]:
    """Each test user's values, and their means over each of the trial's groups."""
    values = {name: result.by_user[name] for name in trial.task.metrics if name in result.by_user}
    groups = {
        group: {"users": int(among.sum())} | {name: x[among].mean() for name, x in values.items()}
        for group, members in trial.groups.items()
        if (among := members[result.users]).any()
    }
    by_user = {name: x.round(6).tolist() for name, x in values.items()}
    return {"groups": groups, "users": result.users.tolist(), "by_user": by_user}
