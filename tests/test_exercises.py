"""Solutions pass; stubs and the usual mistakes fail, and the message helps."""

import ast
import re
import runpy
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from rsgan_np.data.toy import toy
from rsgan_np.exercises import exercises_of, lessons, stub_of
from rsgan_np.exercises.marking import NOT_STARTED, RIGHT, WRONG, Exercise
from rsgan_np.exercises.notebook import stub_cells
from rsgan_np.exercises.student import mark_file

TESTS = Path(__file__).parent
every_lesson = pytest.mark.parametrize("lesson", lessons())
SEEDS = range(1, 30)
FUNCTIONS = {
    (lesson, exercise.name): exercise
    for lesson in lessons()
    for exercise in exercises_of(lesson)
    if isinstance(exercise, Exercise)
}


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
    verdicts = mark_file(lesson, stub_of(lesson))
    assert len(verdicts) >= 2
    for verdict in verdicts.values():
        assert (verdict.status, verdict.hint) == (NOT_STARTED, "")
        assert "no function" not in verdict.detail and "Error" not in verdict.detail


def is_blank(lesson, name):
    """Whether the stub leaves this function to be written. If not, it holds a planted bug."""
    return "raise NotImplementedError" in stub_cells(lesson)[name]


def statuses(path, exercise):
    """What the file's answer gets on seeds other than the students' own."""
    function = runpy.run_path(path)[exercise.name]
    with np.errstate(all="ignore"):
        return {seed: exercise.mark(function, seed).status for seed in SEEDS}


@pytest.mark.parametrize("lesson, name", FUNCTIONS)
def test_any_seed_passes_the_solution(lesson, name):
    assert statuses(solution_of(lesson), FUNCTIONS[lesson, name]) == dict.fromkeys(SEEDS, RIGHT)


@pytest.mark.parametrize("lesson, name", [key for key in FUNCTIONS if not is_blank(*key)])
def test_any_seed_catches_the_planted_bug(lesson, name):
    assert statuses(stub_of(lesson), FUNCTIONS[lesson, name]) == dict.fromkeys(SEEDS, WRONG)


@pytest.mark.parametrize(
    "lesson, name, old, new, hint",
    [
        pytest.param(lesson, *row, id=f"{lesson}-{row[0]}-{row[3]}")
        for lesson in lessons()
        for row in mistakes_of(lesson)
    ],
)
def test_usual_mistake_gets_its_hint(lesson, name, old, new, hint):
    source, namespace = solution_of(lesson).read_text("utf-8"), {"__name__": "mine"}
    start = source.index(f"def {name}(")
    assert old in source[start:]
    exec(source[:start] + source[start:].replace(old, new, 1), namespace)
    [exercise] = [exercise for exercise in exercises_of(lesson) if exercise.name == name]
    with np.errstate(all="ignore"):
        verdict = exercise.mark(namespace[name])
    assert verdict.status == WRONG and hint in verdict.hint


def test_every_hint_has_a_mistake_that_earns_it():
    hints = [(*key, hint) for key, exercise in FUNCTIONS.items() for hint in exercise.mistakes]
    assert hints
    for lesson, name, hint in hints:
        tried = [row[3] for row in mistakes_of(lesson) if row[0] == name]
        assert any(part in hint for part in tried), hint


def test_the_capstone_can_be_assembled_from_the_answers_to_the_earlier_lessons(tmp_path):
    stub, solution = (ast.parse(path.read_text("utf-8")) for path in (stub_of(12), solution_of(12)))
    header = [node for node in stub.body if getattr(node, "name", "pick") == "pick"]
    given = {"pick"} | {name.name for node in header for name in getattr(node, "names", ())}
    rest = [node for node in solution.body if getattr(node, "name", "pick") not in given]
    text = "from scipy.special import softmax\n" + "\n".join(map(ast.unparse, header + rest))
    shutil.copytree(solution_of(12).parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "lesson12.py").write_text(text)
    assert "def cdae_backward" not in text
    verdicts = mark_file(12, tmp_path / "lesson12.py", seed=1)
    assert {name: v for name, v in verdicts.items() if v.status != RIGHT} == {}


def test_the_one_file_runs_without_the_package(tmp_path):
    data = toy()
    for name, pairs in [("likes", data.likes), ("links", data.links)]:
        np.savetxt(tmp_path / name, 3 * np.transpose(pairs.nonzero()), "%d", header="from to")
    assert "rsgan_np" not in solution_of(12).read_text("utf-8")
    command = [sys.executable, solution_of(12), tmp_path / "likes", tmp_path / "links"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    bpr, rsgan = map(float, re.findall(r"0\.\d+", printed))
    assert rsgan > 1.2 * bpr > 0.08
