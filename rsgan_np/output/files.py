"""Atomic writes: a file is written as a draft in a hidden folder, and then renamed into place.

Only its owner can enter that folder, and before it is renamed a draft gets the permissions of the
file that it replaces. So the new content is never readable by more people than the old.
"""

import os
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rsgan_np.errors import InputError

PREFIX = ".writing-"
ACCESS_LIST = "system.posix_acl_access"  # where Linux keeps what `setfacl` sets


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Where to write a file that replaces `path` if the block ends without an error."""
    path = Path(os.path.expanduser(path))
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write to {path}: it exists, and is not an ordinary file")
    path = path.resolve()  # a symbolic link stays, and its target is replaced
    with drafts(path.parent, [path.name]) as folder:
        yield folder / path.name


@contextmanager
def drafts(out: Path, names: Collection[str]) -> Iterator[Path]:
    """Where to write the files `names`. They move to `out` if the block ends without an error."""
    out.mkdir(parents=True, exist_ok=True)
    with (
        stale_drafts_removed(out, names),
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=out) as folder,
    ):
        yield Path(folder)
        written = sorted(Path(folder).iterdir())
        for draft in written:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if (out / draft.name).is_file():
                copy_permissions(out / draft.name, draft)
        for draft in written:
            draft.replace(out / draft.name)


def copy_permissions(old: Path, draft: Path) -> None:
    """Give `draft` the mode of `old`, and its group, owner and access list if allowed."""
    before = old.stat()
    if sys.platform == "linux":
        with suppress(OSError):
            os.removexattr(draft, ACCESS_LIST)  # the folder may have handed one down
        with suppress(OSError):
            os.setxattr(draft, ACCESS_LIST, os.getxattr(old, ACCESS_LIST))
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, -1, before.st_gid)
            os.chown(draft, before.st_uid, -1)
    mode = stat.S_IMODE(before.st_mode)
    if draft.stat().st_gid != before.st_gid:  # another group gets only what everyone had
        everyone = mode & (mode >> 3) & stat.S_IRWXO
        mode = (mode & stat.S_IRWXU) | (everyone << 3) | everyone
    if mode != stat.S_IMODE(draft.stat().st_mode):  # a disk without modes may refuse the call
        draft.chmod(mode)


@contextmanager
def stale_drafts_removed(out: Path, names: Collection[str]) -> Iterator[None]:
    """Remove the drafts that killed processes left in `out`, and keep others from removing ours.

    Every writer holds a shared lock on `out`. So if an exclusive lock is free, no draft is in use.
    """
    if sys.platform == "win32":  # Windows has no such lock, so remove drafts over an hour old
        remove_drafts(out, names, before=time.time() - 3600)
        yield
        return
    import fcntl

    handle = os.open(out, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            remove_drafts(out, names)
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_SH)
        yield
    finally:
        os.close(handle)


def remove_drafts(out: Path, names: Collection[str], before: float = float("inf")) -> None:
    """A folder that holds any file but `names` may be the user's own, and stays."""
    for folder in out.glob(f"{PREFIX}*"):
        ours = all(path.name in names or path.is_dir() for path in folder.rglob("*"))
        if ours and folder.lstat().st_mtime < before:
            shutil.rmtree(folder, ignore_errors=True)
