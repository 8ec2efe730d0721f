"""A run's folder. Its files appear only when all are written, and never over an earlier run's."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rsgan_np.errors import InputError
from rsgan_np.serving.store import FILE_NAME

RUN_FILES = (FILE_NAME, "metrics.json", "learning_curve.png")


def check_folder(out: Path | None, overwrite: bool) -> None:
    """Fail now, not after training, if the results could not go to `out`."""
    if out and not overwrite and any((out / name).exists() for name in RUN_FILES):
        raise InputError(f"{out} holds an earlier run: choose another --out, or add --overwrite")
    folder = (out or Path("runs")).absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write to {folder}: {nearest} is not a writable folder")


def new_folder(label: str) -> Path:
    """Create a folder under runs/ that no other run has."""
    Path("runs").mkdir(exist_ok=True)
    while True:
        folder = Path("runs", f"{label}-{time.strftime('%Y%m%d-%H%M%S')}")
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            time.sleep(1)


@contextmanager
def staging(out: Path, overwrite: bool) -> Iterator[Path]:
    """A temporary folder whose files move to `out` if the block ends without an error."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=out) as folder:
        yield Path(folder)
        check_folder(out, overwrite)  # another run may have finished in the meantime
        for file in sorted(Path(folder).iterdir()):
            file.replace(out / file.name)
