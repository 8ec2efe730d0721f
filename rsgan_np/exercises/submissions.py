"""Marking a class: a folder with one file, or one folder, for each student."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rsgan_np.errors import InputError
from rsgan_np.exercises import exercises_of, stub_of
from rsgan_np.exercises.marking import RIGHT, WRONG
from rsgan_np.exercises.student import mark_file

NOT_MARKED = "not marked"


def is_junk(path: Path) -> bool:
    """Whether this is a hidden file, or a folder that Python or an archiver leaves behind."""
    return any(part.startswith(".") or part in ("__pycache__", "__MACOSX") for part in path.parts)


def submissions(folder: Path) -> list[Path]:
    """List the folder's entries, one for each student."""
    entries = sorted(path for path in folder.iterdir() if not is_junk(Path(path.name)))
    files = [path for path in entries if path.suffix == ".py"]
    if files and all(re.fullmatch(r"lesson\d\d", path.stem) for path in files):
        raise InputError(
            f"{folder} holds one student's answers, not a class's: name one file, as in {files[0]}"
        )
    if not files and not any(path.is_dir() for path in entries):
        raise InputError(f"{folder} holds no submission: give each student a .py file or a folder")
    return entries


def columns(lesson: int) -> list[str]:
    names = [f"{lesson}.{k} {exercise.name}" for k, exercise in enumerate(exercises_of(lesson), 1)]
    return ["student", "right", "out of", *names, "seed", "notes"]


def row(lesson: int, submission: Path, seed: int, timeout: float | None) -> list:
    """Mark one student, and return their row of the table.

    The files are copied to an empty folder first, so that no answer can import a classmate's.
    """
    count = len(exercises_of(lesson))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, stub_of(lesson).name)
        try:
            for source, name in files_of(submission, copy.name):
                shutil.copyfile(source, copy.with_name(name))
            verdicts = mark_file(lesson, copy, seed, timeout, isolated=True).values()
            statuses = [verdict.status for verdict in verdicts]
            notes = [
                f"{lesson}.{k}: {verdict.detail}"
                for k, verdict in enumerate(verdicts, 1)
                if verdict.status == WRONG
            ]
        except (InputError, OSError) as error:
            statuses, notes = [NOT_MARKED] * count, [str(error).replace(str(copy), "the file")]
    student = submission.name if submission.is_dir() else submission.name.removesuffix(".py")
    note = " | ".join(notes).replace("\n", "; ")
    return [student, statuses.count(RIGHT), count, *statuses, seed, note]


def files_of(submission: Path, name: str) -> Iterator[tuple[Path, str]]:
    """The student's Python files, each with the name that its copy gets."""
    if submission.is_dir():
        found = [p for p in submission.rglob(name) if not is_junk(p.relative_to(submission))]
        if len(found) != 1:
            raise InputError(f"the folder should hold one {name}, but holds {len(found)}")
        yield from ((path, path.name) for path in found[0].parent.glob("*.py"))
    elif submission.suffix == ".py":
        yield submission, name
    else:
        raise InputError("it is neither a .py file nor a folder")
