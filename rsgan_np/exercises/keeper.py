"""Run a command, and afterwards end every process that it started.

The keeper is a process of its own, between the marker and a student's file. It cleans up when the
command ends, or when its own input is closed, which happens however the marker ends. It runs as a
script and imports nothing of the package, so that it starts quickly.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

PR_SET_CHILD_SUBREAPER = 36  # on Linux, a descendant that loses its parent becomes our child


def run_and_clean_up(command: list[str], timeout: float, **options: Any) -> None:
    """Like subprocess.run, but when it returns or raises, the command's descendants have ended."""
    keeper = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, *command],
        stdin=subprocess.PIPE,
        start_new_session=True,  # a signal to the marker's whole group must not end the keeper
        **options,
    )
    try:
        keeper.wait(timeout)
    finally:
        keeper.communicate()  # closes its input, and waits until it has cleaned up


def main(command: list[str]) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=kill_when_input_closes, args=[process], daemon=True).start()
    process.wait()
    if sys.platform != "win32":
        with suppress(OSError):  # the group is usually empty
            os.killpg(process.pid, signal.SIGKILL)
    if sys.platform == "linux":
        while orphans := children():  # ending an orphan makes its children ours in turn
            for orphan in orphans:
                with suppress(OSError):  # its whole group at once, in case that is still growing
                    os.killpg(os.getpgid(orphan), signal.SIGKILL)
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)


def kill_when_input_closes(process: subprocess.Popen) -> None:
    os.read(sys.stdin.fileno(), 1)
    process.kill()


def children() -> list[int]:
    """The ids of this process's children, on Linux."""
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it has ended since, or is hidden from us
            if b"\nPPid:\t%d\n" % os.getpid() in Path("/proc", name, "status").read_bytes():
                found.append(int(name))
    return found


if __name__ == "__main__":
    main(sys.argv[1:])
