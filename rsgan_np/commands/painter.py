"""Drawing the learning curve in a second process, which loads matplotlib while the model trains."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

# Run by its path, the file is loaded without the rest of the package. A trial loads the fonts.
PROGRAM = """
import io, json, os, runpy, sys
draw = runpy.run_path(sys.argv[1])["learning_curve"]
draw([{"epoch": 1, "loss": 1.0}], 1, "trial", io.BytesIO())
draw(*json.load(sys.stdin), sys.stdout.buffer)
sys.stdout.flush()
os._exit(0)
"""
PLOTS = Path(__file__).parents[1] / "evaluation" / "plots.py"


class Painter:
    """Enter before training, `order` the curve when its values are known, and `collect` it last."""

    def __enter__(self) -> Self:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", "-c", PROGRAM, PLOTS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"},
        )
        return self

    def order(self, *arguments: Any) -> None:
        """Start on `plots.learning_curve(*arguments)`."""
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            pipe.write(json.dumps(arguments).encode())

    def collect(self) -> bytes | None:
        """The PNG, or None if it could not be drawn."""
        assert self.process.stdout
        image = self.process.stdout.read()
        return image if self.process.wait() == 0 else None

    def __exit__(self, *error: Any) -> None:
        self.process.kill()
        self.process.__exit__(*error)
