"""Exercises in a notebook. Each cell is saved to the student's file, which is then marked."""

import ast
import linecache
import re
import sys
from pathlib import Path

from rsgan_np.errors import InputError
from rsgan_np.exercises import exercises_of, stub_of
from rsgan_np.exercises.student import FOLDER, mark_file, show, working_copy
from rsgan_np.output.files import atomic

SETUP = "imports"
HEADING = re.compile(r"^# %% cell: (\w+)\n", re.M)


def stub_cells(lesson: int) -> dict[str, str]:
    """Split the stub into cells: one for its imports and helpers, then one for each exercise."""
    text = stub_of(lesson).read_text("utf-8")
    tree, lines = ast.parse(text), text.splitlines(keepends=True)
    cells, rest = {SETUP: ""}, dict(enumerate(lines))
    names = [exercise.name for exercise in exercises_of(lesson)]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in names:
            first = min(part.lineno for part in [node, *node.decorator_list]) - 1
            cells[node.name] = "".join(rest.pop(k) for k in range(first, node.end_lineno or 0))
    docstring = tree.body[0].end_lineno or 0
    cells[SETUP] = re.sub(r"\n{4,}", "\n\n\n", "".join([*rest.values()][docstring:]))
    return {name: cell.strip() for name, cell in cells.items()}


class Answers:
    """A lesson's answers. `save` and `mark` store the lines above their call in the cell."""

    def __init__(self, lesson: int) -> None:
        working_copy(lesson)
        if (folder := str(FOLDER.resolve())) not in sys.path:
            sys.path.append(folder)  # for `from lesson02 import ...`
        self.lesson, self.stub = lesson, stub_cells(lesson)
        self.path = Path(folder, stub_of(lesson).name)
        text = self.path.read_text("utf-8")
        if text != stub_of(lesson).read_text("utf-8") and not HEADING.match(text):
            print(f"{FOLDER / self.path.name} holds answers from an editor, and stays as it is.")
            self.path = self.path.with_stem(f"{self.path.stem}_notebook")
        print(f"The cells below are saved in {FOLDER / self.path.name}.")

    def save(self) -> None:
        self._save_cell(SETUP)

    def mark(self, name: str) -> None:
        self._save_cell(name)
        try:
            show(self.lesson, mark_file(self.lesson, self.path, names=[name]))
        except InputError as error:
            print(error)

    def _save_cell(self, name: str) -> None:
        """Write the calling cell to the file. An untouched cell never replaces an answer."""
        caller = sys._getframe(2)
        lines = linecache.getlines(caller.f_code.co_filename)
        if not lines:
            raise InputError("this works in a notebook: elsewhere, run python -m rsgan_np.check")
        cell = "".join(lines[: caller.f_lineno - 1]).strip()
        pieces = HEADING.split(self.path.read_text("utf-8") if self.path.exists() else "")
        cells = self.stub | dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True))
        if cell != self.stub[name]:
            cells[name] = cell
        elif cell != cells[name]:
            print(f"This cell is untouched, so what you saved earlier in {self.path.name} stands.")
        text = "\n\n".join(f"# %% cell: {name}\n{cell}\n" for name, cell in cells.items())
        with atomic(self.path) as draft:
            draft.write_text(text, "utf-8")
