"""What the commands share: errors as one line, with a non-zero exit."""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from rsgan_np.errors import InputError, spelling


def flag(name: str, value: Any = None) -> str:
    """The command line's spelling of a Python argument, and of its value if one is given."""
    if len(name) == 1:
        return f"-{name}" if value is None else f"-{name} {value}"
    option = ("--no-" if value is False else "--") + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return option
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    return f"{option} {quoted(str(value))}"


def quoted(word: str) -> str:
    """One word of a command, in a form that both a POSIX shell and cmd.exe take where one does."""
    if re.fullmatch(r"[\w@+=:,./-]+", word):
        return word
    if os.name == "nt":
        return '"' + word.replace('"', '""') + '"'
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'


# The decorator of each command's `main`: messages made under it name flags.
command = spelling(flag)


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None, **options: Any) -> None:
        prog = f"python -m rsgan_np.{command}"
        super().__init__(prog, description=description, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def run(main: Callable[[list[str]], int | None]) -> NoReturn:
    """Call a command with the process's arguments, and exit."""
    try:
        sys.exit(main(sys.argv[1:]))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(130)
