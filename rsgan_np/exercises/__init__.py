"""The course's exercises and their marker.

A student starts from stubs/lessonNN.py, and lessonNN.py holds the right answers and the hints.
"""

from importlib import import_module
from pathlib import Path

from rsgan_np.exercises.marking import Exercise, Goal, Prediction

STUBS = Path(__file__).parent / "stubs"


def lessons() -> list[int]:
    """The numbers of the lessons that have exercises."""
    return sorted(int(path.stem.removeprefix("lesson")) for path in STUBS.glob("lesson??.py"))


def stub_of(lesson: int) -> Path:
    return STUBS / f"lesson{lesson:02}.py"


def exercises_of(lesson: int) -> list[Exercise | Goal | Prediction]:
    return import_module(f"{__name__}.{stub_of(lesson).stem}").EXERCISES
