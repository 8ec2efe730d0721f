"""Marking a student's file in another process, so that no answer can hang or end the marker."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from textwrap import indent

from rsgan_np.errors import InputError
from rsgan_np.exercises import exercises_of, stub_of
from rsgan_np.exercises.keeper import run_and_clean_up
from rsgan_np.exercises.marking import WRONG, Verdict
from rsgan_np.exercises.worker import LOADING_SECONDS, student_line
from rsgan_np.output.formats import visible

FOLDER = Path("my_exercises")
TIMEOUT = "Timeout ("  # how faulthandler starts its traceback at a time limit


def working_copy(lesson: int) -> list[Path]:
    """Copy the stub to FOLDER, with those that it imports. Returns the files that were missing."""
    if not FOLDER.exists():
        FOLDER.mkdir()
        (FOLDER / ".gitignore").write_text("*\n")
    stub, made = stub_of(lesson).read_bytes(), []
    for earlier in re.findall(rb"^(?:from|import) lesson(\d\d)\b", stub, re.M):
        made += working_copy(int(earlier))
    if not (path := FOLDER / stub_of(lesson).name).exists():
        path.write_bytes(stub)
        made.append(path)
    return made


def mark_file(
    lesson: int,
    path: Path,
    seed: int = 0,
    timeout: float | None = None,
    names: Collection[str] | None = None,
    isolated: bool = False,
) -> dict[str, Verdict]:
    """A verdict on each of the lesson's exercises, or on those in `names`, by its function's name.

    `timeout` replaces each exercise's own limit in seconds. If `isolated`, the file runs in its
    own folder, and what it prints is dropped.
    """
    path.open().close()  # a missing file is the caller's error, not a wrong answer
    limits = {
        exercise.name: timeout or exercise.seconds
        for exercise in exercises_of(lesson)
        if names is None or exercise.name in names
    }
    verdicts: dict[str, Verdict] = {}
    # If an answer ends the worker, a new worker marks the remaining exercises.
    while left := {name: limit for name, limit in limits.items() if name not in verdicts}:
        loading = timeout or LOADING_SECONDS
        fault, finished, crash_log = run_worker(
            lesson, path.resolve(), seed, loading, left, isolated
        )
        if fault is None:
            fault = why_it_stopped(crash_log, path, loading)
        if fault:
            raise InputError(f"{path} does not run\n{printable(fault)}")
        verdicts |= zip(left, finished, strict=False)
        if stopped := next((name for name in left if name not in verdicts), None):
            verdicts[stopped] = Verdict(WRONG, why_it_stopped(crash_log, path, left[stopped]))
    return verdicts


def show(lesson: int, verdicts: dict[str, Verdict]) -> None:
    for number, exercise in enumerate(exercises_of(lesson), 1):
        if verdict := verdicts.get(exercise.name):
            print(f"{lesson}.{number} {exercise.name}: {verdict.status}")
            for text in filter(None, [verdict.detail, verdict.hint and f"hint: {verdict.hint}"]):
                print(indent(printable(text), "    "))


def printable(text: str) -> str:
    return "\n".join(map(visible, text.split("\n")))


def run_worker(
    lesson: int, path: Path, seed: int, loading: float, limits: dict[str, float], isolated: bool
) -> tuple[str | None, list[Verdict], str]:
    """Run worker.py. Return what `read_results` gives, and the traceback if it was stopped."""
    package = str(Path(__file__).parents[2])
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [package, os.environ.get("PYTHONPATH")])),
        "OPENBLAS_NUM_THREADS": "1",
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        results, crash_log = Path(folder, "results"), Path(folder, "crash log")
        job = json.dumps([lesson, str(path), seed, loading, limits, str(results), str(crash_log)])
        results.touch()
        crash_log.touch()
        output = subprocess.DEVNULL if isolated else None
        try:
            run_and_clean_up(
                [sys.executable, "-B", "-P", "-u", "-m", "rsgan_np.exercises.worker", job],
                stdout=output,
                stderr=output,
                cwd=path.parent if isolated else None,
                env=environment,
                timeout=60 + loading + sum(limits.values()),  # in case its own timer is turned off
            )
        except subprocess.TimeoutExpired:
            crash_log.write_text(TIMEOUT)
        with crash_log.open(errors="replace") as file:  # an answer may have written to it too
            return *read_results(results), file.read(2**20)


def read_results(path: Path) -> tuple[str | None, list[Verdict]]:
    """Why the file does not run ("" if it does, None if loading never ended), and the verdicts."""
    try:
        fault, *rows = [json.loads(line) for line in path.read_text().splitlines()] or [None]
        return None if fault is None else str(fault), [Verdict(*map(str, row)) for row in rows]
    except (OSError, ValueError, TypeError):
        return "it damaged the file in which the marker collects its results", []


def why_it_stopped(crash_log: str, path: Path, seconds: float) -> str:
    """Say why the worker ended early, and at which line. faulthandler wrote `crash_log`."""
    cause = "it ended the Python process"
    if TIMEOUT in crash_log:
        cause = f"it was stopped at the time limit, {seconds:g} s: look for a loop that never ends"
    path = path.resolve()
    # faulthandler escapes any character of a file's name that is not ASCII.
    files = {str(f).encode("ascii", "backslashreplace").decode(): f for f in path.parent.iterdir()}
    frames = re.findall(r'File "(.*)", line (\d+)', crash_log)[::-1]
    return (
        student_line([(str(files.get(file, file)), int(line)) for file, line in frames], path)
        + cause
    )
