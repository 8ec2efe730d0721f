"""Compile kernels/x.pyx to rsgan_np.backend._x. Everything else is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# No fused multiply-add, so that every instruction set gives the same bits.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-ffp-contract=off"]

extensions = cythonize(
    [
        Extension(
            f"rsgan_np.backend._{source.stem}",
            [source.as_posix()],
            include_dirs=["kernels"],
            depends=["kernels/vector.h"],
            extra_compile_args=FLAGS,
        )
        for source in sorted(Path("kernels").glob("*.pyx"))
    ],
    build_dir="build",
    include_path=["kernels"],
    compiler_directives={
        "language_level": 3,
        "boundscheck": False,
        "wraparound": False,
        "cdivision": True,
    },
)
for extension in extensions:
    extension.optional = True  # with no compiler, the install succeeds on the NumPy twins

setup(ext_modules=extensions)
