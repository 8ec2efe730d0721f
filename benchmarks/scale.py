"""Wall time and peak memory of a whole default run: python benchmarks/scale.py [CASE ...]

A case is a named data set, or a multiple of LastFM's size to generate, such as 10. Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

LASTFM = 1_892, 17_632, 92_834, 25_434  # users, items, likes, links


def generate(times: int, folder: Path) -> list[str]:
    """Write random likes, with a long tail of items, and random links. Returns their flags."""
    (m, n, likes, links), rng = (times * size for size in LASTFM), np.random.default_rng(0)
    items = np.r_[np.arange(n), (n * rng.random(likes - n) ** 3).astype(int)]
    tables = {
        "ratings": np.c_[rng.integers(m, size=likes), items],
        "friends": rng.integers(m, size=(links, 2)),
    }
    for name, table in tables.items():
        np.savetxt(folder / name, table, "%d")
    return [f"--{name}={folder / name}" for name in tables]


def measure(case: str, folder: Path) -> None:
    data = generate(int(case), folder) if case.isdigit() else [case]
    command = [sys.executable, "-m", "rsgan_np.train", *data, f"--out={folder / 'run'}"]
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"{case:<10}{time.perf_counter() - start:>8.1f} s{megabytes:>8.0f} MB", flush=True)


if __name__ == "__main__":
    for case in sys.argv[1:] or ["lastfm", "douban", "epinions", "1", "10"]:
        with tempfile.TemporaryDirectory() as folder:
            measure(case, Path(folder))
