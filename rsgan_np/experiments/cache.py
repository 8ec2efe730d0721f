"""Finished results, one file each, named by a digest of everything that they depend on."""

import json
import os
from dataclasses import asdict, fields, is_dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

from rsgan_np import backend
from rsgan_np.data.dataset import Dataset
from rsgan_np.experiments.fingerprint import fingerprint
from rsgan_np.experiments.jobs import Job, set_up
from rsgan_np.experiments.measures import Record


def content(value: Any) -> Any:
    """The numbers in `value`, as JSON, with a digest for each array. Ids and names do not count."""
    if is_dataclass(value):
        return content({field.name: getattr(value, field.name) for field in fields(value)})
    if isinstance(value, dict):
        return {name: content(part) for name, part in value.items()}
    if issparse(value):
        return [value.shape, content(value.indptr), content(value.indices)]
    if isinstance(value, np.ndarray):
        return sha256(value.tobytes()).hexdigest()
    return value if isinstance(value, bool | int | float) else None


def file_name(job: Job, data: Dataset) -> str:
    """It changes with the data, the split, the settings, the back end and the code."""
    measure, model, trial = set_up(job, data)
    settings = []
    for likes in (trial.split.train, trial.split.train + trial.split.validation):
        model.train(replace(trial.data, likes=likes))  # works the rules out; runs no epoch
        settings.append(asdict(model.settings))
    key = [content(trial), settings, backend.NAME, fingerprint(measure, type(model))]
    return f"{job}_{sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:16]}.json"


def load(path: Path) -> Record | None:
    """None for a result that is missing or damaged, which is then made again."""
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return record if isinstance(record, dict) and "test" in record else None


def write(path: Path, text: str) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".writing-{os.getpid()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
