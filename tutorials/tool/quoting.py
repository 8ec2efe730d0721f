"""Quoting definitions by name. It goes by indentation, so it reads Python and Cython alike."""

import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parents[2]


def quote(source: str) -> str:
    """The text of "folder/file.py:function,Class.method,CONSTANT", under its file's name."""
    file, _, names = source.partition(":")
    pieces = []
    for name in names.split(","):
        text = (ROOT / file).read_text("utf-8")
        for part in name.split("."):
            text = definition(text, part, f"{file} defines no {name}")
        pieces.append(text)
    return f"# {file}\n" + "\n\n".join(pieces)


def definition(text: str, name: str, failure: str) -> str:
    """From the line that defines `name` to the last one that is indented under it."""
    function = rf"(?:def|class|cdef|cpdef) (?:[^\n(=]* )?{name}[(:]"
    constant = rf"(?:\w+, )*{name}(?:, \w+)*(?:: [^\n=]+)? = "
    for head in (rf"()(?:@.*\n)*(?:{function}|{constant})", rf"( +)(?:@.*\n +)*{function}"):
        if found := re.search(rf"^{head}.*\n(?:\n*\1[ )\]}}].*\n)*", text, re.M):
            return dedent(found[0])
    raise ValueError(failure)
