"""What the commands share: flags in messages, errors without a traceback, and safe output."""

import argparse
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NoReturn, TextIO

from rsgan_np.errors import InputError, spelling
from rsgan_np.output.formats import visible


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
    """Quote one word of a command, if possible so that both POSIX shells and cmd.exe accept it."""
    if re.fullmatch(r"[\w@+=:,./-]+", word):
        return word
    if sys.platform == "win32":
        return '"' + word.replace('"', '""') + '"'
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'


def path(text: str) -> Path:
    """The type of a flag that names a file. No shell expands the ~ in --out=~/x."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(os.path.expanduser(text))


# This decorates each command's `main`, so that error messages name flags and not arguments.
command = spelling(flag)


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None, **options: Any) -> None:
        prog = f"python -m rsgan_np.{command}"
        super().__init__(prog, description=description, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def discard(stream: TextIO) -> None:
    """Redirect a broken stream to the null device, so that later writes do not fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class PipeSafeStream:
    """A stream that discards its output, instead of failing, once its pipe is closed."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        try:
            self.stream.write(text)
            self.stream.flush()
        except OSError:
            discard(self.stream)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def ignoring_closed_pipes() -> Iterator[None]:
    """Let a command that writes files finish, even if its output is closed, as by `| head`."""
    out: Any = PipeSafeStream(sys.stdout or io.StringIO())
    err: Any = PipeSafeStream(sys.stderr or io.StringIO())
    with redirect_stdout(out), redirect_stderr(err):
        yield


def run(main: Callable[[list[str]], int | None]) -> NoReturn:
    """Call a command with the process's arguments, and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # the console may lack a letter of some id
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = main(sys.argv[1:])
        print(end="", flush=True)
        sys.exit(status)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        discard(sys.stdout)
        sys.exit(1)
    except (InputError, OSError) as error:
        sys.exit("\n".join(map(visible, f"error: {error}".split("\n"))))
    except MemoryError as error:
        sys.exit(f"error: out of memory; use less data or smaller settings. {error}")
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(130)
