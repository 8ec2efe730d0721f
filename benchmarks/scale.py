"""Wall time and peak memory of a whole default run: python benchmarks/scale.py [CASE ...]

A case is a named data set, or a number of users to generate, such as 10000. Flags such as
--epochs=10 go to the run. Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from rsgan_np.arrays import Array

LIKES, LINKS, COMMUNITY = 15, 10, 100  # per user; and the users who share a taste


def likes_and_links(m: int, seed: int = 0) -> tuple[Array, Array]:
    """Pairs of ids for m users and m / 2 items.

    Half of the likes and links stay in the user's community. The others go anywhere, by Zipf's
    law, so the top hit and the top hub reach about a third of all users.
    """
    rng = np.random.default_rng(seed)

    def pairs(each: int, targets: int) -> Array:
        u, local = np.repeat(np.arange(m), each), COMMUNITY * targets // m
        near = u // COMMUNITY * local + (local * rng.random(len(u)) ** 2).astype(int)
        famous = rng.permutation(targets)[(targets ** rng.random(len(u))).astype(int) - 1]
        return np.c_[u, np.where(rng.random(len(u)) < 0.5, near % targets, famous)]

    return pairs(LIKES, m // 2), pairs(LINKS, m)


def generate(m: int, folder: Path) -> list[str]:
    """Write `likes_and_links`, and return the flags that name the files."""
    tables = dict(zip(("ratings", "friends"), likes_and_links(m), strict=True))
    for name, table in tables.items():
        np.savetxt(folder / name, table, "%d")
    return [f"--{name}={folder / name}" for name in tables]


def run(command: list[str], **options: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    child = subprocess.Popen(command, stdout=quiet, stderr=quiet, **options)  # type: ignore[call-overload]
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - start, megabytes


if __name__ == "__main__":
    flags = [word for word in sys.argv[1:] if word.startswith("-")]
    cases = [word for word in sys.argv[1:] if word not in flags]
    for case in cases or ["lastfm", "douban", "epinions", "10000", "100000"]:
        with tempfile.TemporaryDirectory() as folder:
            data = generate(int(case), Path(folder)) if case.isdigit() else [case]
            train = [sys.executable, "-m", "rsgan_np.train", *data, "--save=measured", *flags]
            seconds, megabytes = run([*train, f"--out={folder}/run"])
        print(f"{case:<10}{seconds:>8.1f} s{megabytes:>8.0f} MB", flush=True)
