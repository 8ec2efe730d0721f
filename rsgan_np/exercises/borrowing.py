"""Noticing an answer that calls the package's own, by what runs and not by what is imported."""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from os.path import dirname
from pathlib import Path
from types import FrameType
from typing import Any

from rsgan_np import backend
from rsgan_np.exercises import lessons, stub_of

FREE = ("rsgan_np.arrays", "rsgan_np.data.dataset")  # these answer no exercise


class Borrowing:
    """`found` names the first thing of the package's that an answer called and was not lent.

    An answer is lent what its stub imports, and whatever it gets as an argument. The Python
    tracer cannot see into compiled code, so making this object puts a wrapper round each kernel.
    """

    def __init__(self, lesson: int, path: Path) -> None:
        self.lesson, self.folder, self.found = lesson, str(path.parent), ""
        self.lent: set[str] = set()
        for name in backend.__all__:
            if callable(kernel := getattr(backend, name)):
                setattr(backend, name, traceable(kernel, name))

    @contextmanager
    def watching(self, function: Callable) -> Iterator[Callable]:
        """Gives `function` back in a form to be marked, and traces calls while the block lasts."""

        def answer(*args: Any, **options: Any) -> Any:
            self.lent.update(map(full_name, [*args, *options.values()]))
            return function(*args, **options)

        imported = [n for n in lessons() if stub_of(n).stem in sys.modules]
        self.lent = {full_name(x) for n in [self.lesson, *imported] for x in imports_of_stub(n)}
        self.found, self.answer = "", answer.__code__
        sys.settrace(self.on_call)
        try:
            yield answer
        finally:
            sys.settrace(None)

    def on_call(self, frame: FrameType, event: str, _: Any) -> None:
        module, name = module_of(frame), frame.f_code.co_qualname.partition(".")[0]
        if not module.startswith("rsgan_np.") or module in FREE or name == "<module>":
            return
        called = frame.f_locals["kernel_name"] if name == "traceable" else f"{module}.{name}"
        if called in self.lent or called == f"{__name__}.full_name" or self.found:
            return
        while (caller := frame.f_back) is not None:  # skipping NumPy's and Python's own frames
            if caller.f_code is self.answer or dirname(caller.f_code.co_filename) == self.folder:
                self.found = called
                return
            if module_of(caller).startswith("rsgan_np."):
                return
            frame = caller


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def full_name(thing: Any) -> str:
    """Of a function or a class; of an object's class; or of the function that made a closure."""
    thing = getattr(thing, "func", thing)  # a partial
    thing = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{thing.__module__}.{thing.__qualname__.partition('.')[0]}"


def traceable(kernel: Callable, name: str) -> Callable:
    def call(*args: Any, kernel_name: str = f"{backend.__name__}.{name}", **options: Any) -> Any:
        return kernel(*args, **options)

    call.__module__, call.__qualname__ = backend.__name__, name
    return call


def imports_of_stub(lesson: int) -> Iterator[Any]:
    for node in ast.parse(stub_of(lesson).read_bytes()).body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("rsgan_np"):
            module = import_module(node.module or "")
            yield from (getattr(module, alias.name) for alias in node.names)
