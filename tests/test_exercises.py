"""Solutions pass; stubs and the usual mistakes fail, and the message helps."""

import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from rsgan_np import InputError, check
from rsgan_np.exercises import exercises_of, lessons, stub_of
from rsgan_np.exercises.marking import NOT_STARTED, RIGHT, WRONG, Exercise, Prediction
from rsgan_np.exercises.student import mark_file

TESTS = Path(__file__).parent
every_lesson = pytest.mark.parametrize("lesson", lessons())


def solution_of(lesson):
    return TESTS.parent / "tutorials" / "solutions" / stub_of(lesson).name


@cache
def mistakes_of(lesson):
    """Rows of (exercise, text in the solution, what a student writes instead, part of the hint)."""
    return runpy.run_path(TESTS / "mistakes" / stub_of(lesson).name)["MISTAKES"]


@every_lesson
def test_solutions_are_right(lesson):
    verdicts = mark_file(lesson, solution_of(lesson))
    assert len(verdicts) >= 2
    assert {name: v for name, v in verdicts.items() if v.status != RIGHT} == {}


@every_lesson
def test_stubs_are_not_started(lesson):
    for verdict in mark_file(lesson, stub_of(lesson)).values():
        assert (verdict.status, verdict.hint) == (NOT_STARTED, "")
        assert "no function" not in verdict.detail and "Error" not in verdict.detail


@pytest.mark.parametrize(
    "lesson, name, old, new, hint",
    [
        pytest.param(lesson, *row, id=f"{lesson}-{row[0]}-{row[3]}")
        for lesson in lessons()
        for row in mistakes_of(lesson)
    ],
)
def test_usual_mistake_gets_its_hint(lesson, name, old, new, hint):
    source, namespace = solution_of(lesson).read_text("utf-8"), {}
    start = source.index(f"def {name}(")
    assert old in source[start:]
    exec(source[:start] + source[start:].replace(old, new, 1), namespace)
    [exercise] = [exercise for exercise in exercises_of(lesson) if exercise.name == name]
    with np.errstate(all="ignore"):
        verdict = exercise.mark(namespace[name])
    assert verdict.status == WRONG and hint in verdict.hint


@every_lesson
def test_every_hint_has_a_mistake_that_earns_it(lesson):
    for exercise in exercises_of(lesson):
        tried = [row[3] for row in mistakes_of(lesson) if row[0] == exercise.name]
        for hint in getattr(exercise, "mistakes", ()):
            assert any(part in hint for part in tried), hint


DOUBLE = Exercise(
    "double", ("y",), lambda rng: [(np.array([[1.0, 2], [3, 4]]),)], lambda x: 2 * x, "Think."
)


@pytest.mark.parametrize(
    "function, detail, hint",
    [
        (lambda x: [[2, 4], [7, 8]], "y[1, 0] is 7, but should be 6 (1 of 4", "Think."),
        (lambda x: -2 * x, "y[0, 0] is -2, but should be 2", "sign"),
        (lambda x: 10 * x, "y[0, 0] is 10", "5 times"),
        (lambda x: 2 * x.T, "y[0, 1] is 6", "transposed"),
        (lambda x: 2 * x[0], "shape (2,), but should have shape (2, 2)", "axis"),
        (lambda x: x * np.nan, "y[0, 0] is nan", "log 0"),
        (lambda x: 0 * x, "y[0, 0] is 0", "Think."),
        (lambda x: None, "should return y, but returned None", ""),
        (lambda x: "two", "returned one str", ""),
        (lambda x: np.multiply(x, 2, out=x), "changed its argument number 1", "caller"),
    ],
)
def test_what_a_wrong_answer_is_told(function, detail, hint):
    verdict = DOUBLE.mark(function)
    assert verdict.status == WRONG and detail in verdict.detail and hint in verdict.hint


def test_a_prediction_is_marked_by_its_experiment():
    coin = Prediction("coin", ("heads", "tails"), lambda: ("tails", "9 of 10 tails"), "It is bent.")
    assert coin.mark(lambda: "tails").status == RIGHT
    wrong = coin.mark(lambda: "heads")
    assert (wrong.status, wrong.hint) == (WRONG, "It is bent.") and "9 of 10" in wrong.detail
    assert "one of 'heads', 'tails'" in coin.mark(lambda: "edge").detail


def test_first_use_makes_the_file_and_later_ones_keep_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert check.main(["2"]) == 1
    assert "2.1 bpr_slope: not started" in capsys.readouterr().out
    mine = tmp_path / "my_exercises" / "lesson02.py"
    assert mine.read_bytes() == stub_of(2).read_bytes()
    mine.write_bytes(solution_of(2).read_bytes())
    assert check.main(["2"]) == 0
    assert mine.read_bytes() == solution_of(2).read_bytes()
    with pytest.raises(InputError, match="no lesson 99"):
        check.main(["99"])


@pytest.mark.parametrize(
    "body, error",
    [("return np.ones(2) @ np.ones(3)", "ValueError"), ("raise SystemExit", "SystemExit")],
)
def test_an_exception_is_shown_at_the_students_line(tmp_path, body, error):
    (tmp_path / "mine.py").write_text(f"import numpy as np\ndef bpr_slope(x):\n    {body}\n")
    first, *others = mark_file(2, tmp_path / "mine.py").values()
    assert first.status == WRONG and first.detail.startswith(f"line 3: {body}\n{error}")
    assert {verdict.status for verdict in others} == {NOT_STARTED}


def test_a_syntax_error_is_shown_without_a_traceback(tmp_path):
    (tmp_path / "mine.py").write_text("x = 1\ndef bpr_slope(x)\n    return x\n")
    command = [sys.executable, "-m", "rsgan_np.check", "2", str(tmp_path / "mine.py")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "line 2: def bpr_slope(x)\nSyntaxError" in result.stderr
