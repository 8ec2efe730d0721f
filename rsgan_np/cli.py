"""What the commands share: errors as one line, with a non-zero exit."""

import argparse
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from rsgan_np.errors import InputError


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
