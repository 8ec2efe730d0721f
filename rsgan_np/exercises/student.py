"""Running a student's file. Whatever goes wrong in it is reported at the student's own line."""

import ast
import linecache
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from rsgan_np.errors import InputError
from rsgan_np.exercises import exercises_of, stub_of
from rsgan_np.exercises.marking import NOT_STARTED, WRONG, Verdict


def mark_file(lesson: int, path: Path) -> dict[str, Verdict]:
    """A verdict on each of the lesson's exercises, by its function's name."""
    source, namespace = path.read_bytes(), {"__name__": path.stem, "__file__": str(path)}
    try:
        exec(compile(source, path, "exec"), namespace)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} does not run\n{explain(error, path)}") from None
    untouched = dict(
        definitions(source).items() & definitions(stub_of(lesson).read_bytes()).items()
    )

    verdicts = {}
    for exercise in exercises_of(lesson):
        name = exercise.name
        function: Any = namespace.get(name)
        try:
            with np.errstate(all="ignore"):  # the verdict reports any inf or nan
                missing = Verdict(NOT_STARTED, "the file has no function of this name")
                verdict = exercise.mark(function) if callable(function) else missing
        except NotImplementedError:
            verdict = Verdict(NOT_STARTED)
        except (Exception, SystemExit) as error:
            verdict = Verdict(WRONG, explain(error, path))
        if verdict.status == WRONG and name in untouched:  # a planted bug: show only its symptom
            verdict = Verdict(NOT_STARTED, verdict.detail)
        verdicts[name] = verdict
    return verdicts


def definitions(source: bytes) -> dict[str, str]:
    """Each function's code, in a form that ignores comments and layout."""
    nodes = ast.parse(source).body
    return {node.name: ast.dump(node) for node in nodes if isinstance(node, ast.FunctionDef)}


def explain(error: BaseException, path: Path) -> str:
    """The error, after the last line of the student's file that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    lines, message = [frame.lineno for frame in frames if frame.filename == str(path)], str(error)
    if isinstance(error, SyntaxError) and not lines:
        lines, message = [error.lineno], error.msg
    message = f"{type(error).__name__}: {message}"
    if not lines or not lines[-1]:
        return message
    linecache.checkcache(str(path))
    return f"line {lines[-1]}: {linecache.getline(str(path), lines[-1]).strip()}\n{message}"
