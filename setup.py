"""Compile kernels/x.pyx to rsgan_np.backend._x. Everything else is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

# No fused multiply-add, so that every instruction set gives the same bits.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-ffp-contract=off"]

extensions = cythonize(
    [
        Extension(
            f"rsgan_np.backend._{source.stem}",
            [source.as_posix()],
            include_dirs=["kernels"],
            extra_compile_args=FLAGS,
        )
        for source in sorted(Path("kernels").glob("*.pyx"))
    ],
    build_dir="build",
    # Cython goes by the dates of the kernels alone, and would miss a directive changed here.
    force=any(
        made.stat().st_mtime < Path(__file__).stat().st_mtime
        for made in Path("build/kernels").glob("*.c")
    ),
    include_path=["kernels"],
    compiler_directives={
        "language_level": 3,
        "boundscheck": False,
        "wraparound": False,
        "cdivision": True,
    },
)


class BuildKernels(build_ext):
    """With no compiler, the install succeeds on the NumPy twins. A broken kernel stops it."""

    def run(self) -> None:
        # No kernel from an earlier build may stay in use, even if this one fails.
        for root in [self.build_lib, "."] if self.inplace else [self.build_lib]:
            for old in Path(root, "rsgan_np/backend").glob("_*" + self.get_ext_filename("x")[1:]):
                old.unlink()
        super().run()

    def build_extensions(self) -> None:
        if not self.can_compile():
            self.warn("the kernels are not compiled, so their NumPy twins will run")
            self.extensions: list[Extension] = []
        super().build_extensions()

    def can_compile(self) -> bool:
        probe = Path(self.build_temp, "probe.c")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text("#include <Python.h>\n")
        try:
            self.compiler.compile([str(probe)], self.build_temp)
        except (CCompilerError, ExecError, PlatformError, OSError):
            return False
        return True


setup(ext_modules=extensions, cmdclass={"build_ext": BuildKernels})
