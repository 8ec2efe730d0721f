"""Build from an sdist, as pip does for users, and train outside the checkout."""

import os
import shutil
import subprocess
import sys
import tarfile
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
    for name in "rsgan_np", "kernels", "tests":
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


def test_the_sdist_has_what_its_tests_need(sdist):
    with tarfile.open(sdist) as archive:
        shipped = {name.partition("/")[2] for name in archive.getnames()}
    files = (path for path in (ROOT / "tests").rglob("*.*") if path.suffix != ".pyc")
    assert {path.relative_to(ROOT).as_posix() for path in files} <= shipped


@pytest.mark.compiled
def test_a_rebuild_never_leaves_an_old_kernel_in_use(tmp_path):
    for folder in "kernels", "rsgan_np/backend":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "kernels/one.h").write_text("#define ONE 1\n")
    kernel = 'cdef extern from "one.h":\n    int ONE\ncdef int a = -7 * ONE\nprint(a // 2)\n'
    (tmp_path / "kernels/k.pyx").write_text(kernel)
    setup = (ROOT / "setup.py").read_text()

    def build_and_run(text):
        (tmp_path / "setup.py").write_text(text)
        python("setup.py", "build_ext", "--inplace", cwd=tmp_path, CFLAGS="-g0")
        return int(python("-S", "-c", "import rsgan_np.backend._k", cwd=tmp_path))

    assert build_and_run(setup) == -3
    assert build_and_run(setup.replace('"cdivision": True', '"cdivision": False')) == -4
    (tmp_path / "kernels/one.h").write_text("#error broken\n")
    with pytest.raises(AssertionError, match="broken"):
        build_and_run(setup)
    assert not any((tmp_path / "rsgan_np/backend").iterdir())
