"""Build from an sdist, as pip does for users, and train outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python(*args, cwd, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "RSGAN_BACKEND"}
    done = subprocess.run(
        [sys.executable, *args], cwd=cwd, env=inherited | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in "rsgan_np", "kernels":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    for name in "setup.py", "pyproject.toml", "MANIFEST.in", "README.md":
        shutil.copy(ROOT / name, folder)
    python("-c", "from setuptools.build_meta import build_sdist; build_sdist('dist')", cwd=folder)
    return next((folder / "dist").iterdir())


@pytest.mark.parametrize(
    ("env", "backend"),
    [
        pytest.param({"CFLAGS": "-g0"}, "cython", marks=pytest.mark.compiled),
        pytest.param(
            {"CC": "no-such-compiler"},
            "numpy",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="MSVC ignores CC"),
        ),
    ],
)
def test_an_installed_copy_trains(sdist, tmp_path, env, backend):
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"
    python("-m", "pip", "install", *offline, "--target", "site", sdist, cwd=tmp_path, **env)
    # -S keeps the editable install of the checkout out of sight.
    path = os.pathsep.join([str(tmp_path / "site"), *(p for p in sys.path if "-packages" in p)])
    train = "-S", "-m", "rsgan_np.train", "toy", "--epochs", "2", "--seed-passes", "1"
    assert f"back end: {backend}" in python(*train, cwd=tmp_path, PYTHONPATH=path)
