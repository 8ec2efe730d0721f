"""A run's folder. Its files appear only when all are written, and never over an earlier run's."""

import os
import time
from pathlib import Path

from rsgan_np.errors import InputError, arg
from rsgan_np.interface.recommender import Recommender
from rsgan_np.output.files import drafts
from rsgan_np.saving.store import FILE_NAME, save

RUN_FILES = (FILE_NAME, "metrics.json", "learning_curve.png")


def holds_a_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in RUN_FILES)


def check_folder(out: Path | None, overwrite: bool) -> None:
    """Fail now, not after training, if the results could not go to `out`."""
    if out and not overwrite and holds_a_run(out):
        advice = f"choose another {arg('out')}, or add {arg('overwrite', True)}"
        raise InputError(f"{out} holds an earlier run: {advice}")
    folder = (out or Path("runs")).absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write to {folder}: {nearest} is not a writable folder")
    for path in (folder / name for name in RUN_FILES):
        if path.is_dir():
            raise InputError(f"cannot write to {path}: it is a folder")


def new_folder(parent: Path, label: str) -> Path:
    """Create a folder in `parent` that no other run has."""
    parent.mkdir(exist_ok=True)
    while True:
        folder = parent / f"{label}-{time.strftime('%Y%m%d-%H%M%S')}"
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            time.sleep(1)


def write_run(
    out: Path | None, overwrite: bool, label: str, model: Recommender, others: dict[str, bytes]
) -> Path:
    """Write the model and the other files of a run, and return the folder that has them.

    If another run has taken `out` in the meantime, this one goes into a new folder inside it.
    """
    out = out or new_folder(Path("runs"), label)
    with drafts(out, RUN_FILES) as folder:
        save(model, folder)
        for name, content in others.items():
            (folder / name).write_bytes(content)
        if holds_a_run(out) and not overwrite:
            out = new_folder(out, label)
            for file in [*folder.iterdir()]:
                file.replace(out / file.name)
    for name in {*RUN_FILES} - {FILE_NAME, *others}:
        (out / name).unlink(missing_ok=True)  # it would describe the run that was replaced
    return out
