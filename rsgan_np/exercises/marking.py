"""The kinds of exercise, and how an answer is compared with the truth.

Each kind has a `name`, a limit in `seconds`, and `mark(function, seed)`.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from rsgan_np.arrays import Array

RIGHT, WRONG, NOT_STARTED = "right", "wrong", "not started"


class Verdict(NamedTuple):
    status: str
    detail: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Exercise:
    """A function to write or to debug. On every case it must return what `right` returns."""

    name: str
    returns: tuple[str, ...]  # a name for each value that it returns
    cases: Callable[[np.random.Generator], list[tuple]]  # its arguments, the easiest first
    right: Callable[..., Any]
    hint: str  # given when no usual mistake explains the answer
    mistakes: dict[str, Callable[..., Any]] = field(default_factory=dict)  # hint -> wrong version
    tolerance: float = 1e-6  # relative, for each entry
    seconds: float = 10

    def mark(self, function: Callable[..., Any], seed: int = 0) -> Verdict:
        cases = self.cases(np.random.default_rng(seed))
        for number, case in enumerate(cases, 1):
            arguments = deepcopy(case)
            answer = function(*arguments)
            try:
                yours = self.arrays(answer)
            except (TypeError, ValueError):
                wanted = ", ".join(self.returns)
                return Verdict(WRONG, f"it should return {wanted}, but returned {describe(answer)}")
            for name, right in self.arrays(self.right(*deepcopy(case))).items():
                if fault := self.difference(name, yours[name], right):
                    hint = next(self.hints(name, yours[name], right, case))
                    return Verdict(WRONG, f"case {number} of {len(cases)}: {fault}", hint)
            for place, (before, after) in enumerate(zip(case, arguments, strict=True), 1):
                if isinstance(before, np.ndarray) and self.difference("", after, before):
                    hint = "The caller still needs it. `x *= y` changes x; `x = x * y` does not."
                    return Verdict(WRONG, f"it changed its argument number {place}", hint)
        return Verdict(RIGHT)

    def arrays(self, answer: Any) -> dict[str, Array]:
        """A function's result as named arrays. A dict is read by the names in `returns`."""
        if isinstance(answer, dict):
            values: list[Any] = [answer.get(name) for name in self.returns]
        else:
            values = [answer] if len(self.returns) == 1 else list(answer)
        if any(value is None for value in values):
            raise TypeError
        dense = [np.asarray(x.toarray() if issparse(x) else x, float) for x in values]
        return dict(zip(self.returns, dense, strict=True))

    def difference(self, name: str, yours: Array, right: Array) -> str:
        """The first place where the two differ, in words; "" if they agree."""
        if yours.shape != right.shape:
            return f"{name} has shape {yours.shape}, but should have shape {right.shape}"
        wrong = ~np.isclose(yours, right, rtol=self.tolerance, atol=self.tolerance / 100)
        if not wrong.any():
            return ""
        index = tuple(np.argwhere(wrong)[0].tolist())
        place = f"{name}{list(index)}" if index else name
        count = f" ({wrong.sum()} of {wrong.size} entries differ)" if index else ""
        return f"{place} is {yours[index]:.7g}, but should be {right[index]:.7g}{count}"

    def hints(self, name: str, yours: Array, right: Array, case: tuple) -> Iterator[str]:
        """Yield the hints that fit a wrong array, the most specific first."""
        for hint, mistake in self.mistakes.items():
            if not self.difference(name, yours, self.arrays(mistake(*deepcopy(case)))[name]):
                yield hint
        if yours.ndim == 2 and not self.difference(name, yours.T, right):
            yield f"{name} is transposed."
        if yours.shape != right.shape:
            yield "Write the shape beside each line, and check the axis of each sum."
        elif not np.isfinite(yours[np.isfinite(right)]).all():
            yield "An inf or a nan comes from exp of a large number, log 0, or a division by 0."
        elif not self.difference(name, -yours, right):
            yield f"The sign is wrong: {name} is exactly minus what it should be."
        elif np.count_nonzero(right) > 1 and yours.any():
            factor = np.vdot(yours, right) / np.vdot(right, right)
            if not self.difference(name, yours / factor, right):
                yield f"Every entry is {factor:.4g} times what it should be: check your constants."
        yield self.hint


@dataclass(frozen=True)
class Prediction:
    """A function that returns one of `choices`. The marker runs the experiment to check it."""

    name: str
    choices: tuple[str, ...]
    experiment: Callable[[], tuple[str, str]]  # the choice that came true, and what was measured
    hint: str
    seconds: float = 60  # the experiment's time counts too

    def mark(self, function: Callable[[], Any], seed: int = 0) -> Verdict:
        answer = function()
        if normalised(answer) not in map(normalised, self.choices):
            choices = ", ".join(map(repr, self.choices))
            return Verdict(WRONG, f"it should return one of {choices}, but returned {answer!r}")
        outcome, measured = self.experiment()
        if normalised(answer) == normalised(outcome):
            return Verdict(RIGHT, f"measured: {measured}")
        return Verdict(WRONG, f"you said {answer!r}; measured: {measured}", self.hint)


class Wrong(Exception):
    """Raised with (detail, hint) by a Goal's `measure`, for an answer that cannot be measured."""


@dataclass(frozen=True)
class Goal:
    """A function that trains a model, whose measured result must reach `target`."""

    name: str
    what: str  # the name of what is measured
    measure: Callable[[Callable[..., Any], int], float]  # takes the function and the seed
    target: float
    hint: str
    seconds: float = 120

    def mark(self, function: Callable[..., Any], seed: int = 0) -> Verdict:
        try:
            figure = self.measure(function, seed)
        except Wrong as wrong:
            return Verdict(WRONG, *wrong.args)
        detail = f"{self.what} is {figure:.4g}; the target is {self.target:g}"
        if figure >= self.target:
            return Verdict(RIGHT, detail)
        return Verdict(WRONG, detail, self.hint)


def normalised(choice: Any) -> float | str:
    """Put a choice in a standard form, so that 0.7 equals "0.70", and "Up" equals "up"."""
    try:
        return float(str(choice))
    except ValueError:
        return str(choice).strip().lower()


def describe(answer: Any) -> str:
    if isinstance(answer, dict):
        return f"a dict with the keys {', '.join(map(str, answer))}"
    if isinstance(answer, tuple | list):
        return f"({', '.join(map(describe, answer))})"
    return "None" if answer is None else f"one {type(answer).__name__}"
