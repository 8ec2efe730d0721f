"""Atomic writes, and how a message names an argument."""

import os
import struct
import sys
from pathlib import Path

import pytest

from rsgan_np import RSGAN, InputError, recommend, train
from rsgan_np.commands import cli
from rsgan_np.errors import arg
from rsgan_np.output.files import atomic

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")


def mode_of(path):
    return path.stat().st_mode & 0o777


def overwrite(path):
    with atomic(path) as draft:
        draft.write_text("new")
    assert path.read_text() == "new"


@pytest.fixture
def old(tmp_path):
    """A file to replace, under the usual umask."""
    umask = os.umask(0o022)
    (tmp_path / "old").write_text("old")
    yield tmp_path / "old"
    os.umask(umask)


@pytest.fixture
def foreign(old):
    """The same file, of another owner and another group."""
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(old, 4711, 4712)
    return old


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o400], ids=oct)
def test_a_file_has_the_old_mode_from_the_moment_that_others_can_reach_it(old, mode, monkeypatch):
    def spy(draft, target):
        seen.append((mode_of(draft.parent), mode_of(draft)))
        os.replace(draft, target)

    seen = []
    monkeypatch.setattr(Path, "replace", spy)
    old.chmod(mode)
    overwrite(old)
    assert seen == [(0o700, mode)] and mode_of(old) == mode


@posix
def test_a_new_file_follows_the_umask_and_a_links_target_keeps_its_mode(old):
    os.umask(0o027)
    old.chmod(0o600)
    old.with_name("link").symlink_to(old)
    overwrite(old.with_name("link"))
    overwrite(old.with_name("new"))
    assert (mode_of(old), mode_of(old.with_name("new"))) == (0o600, 0o640)


@posix
def test_the_owner_and_the_group_stay(foreign):
    overwrite(foreign)
    assert (foreign.stat().st_uid, foreign.stat().st_gid) == (4711, 4712)


@posix
@pytest.mark.parametrize("before, after", [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_no_one_gains_when_the_group_cannot_stay(foreign, before, after, monkeypatch):
    def refuse(*args):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    foreign.chmod(before)
    overwrite(foreign)
    assert mode_of(foreign) == after


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's access lists are kept")
def test_the_access_list_is_the_old_files_and_not_the_folders(old):
    # The owner may write and user 4711 may read. The file's group and all others may do nothing.
    entries = [(1, 6, -1), (2, 4, 4711), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    rights = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    name, plain = "system.posix_acl_access", old.with_name("plain")
    plain.touch()
    try:
        os.setxattr(old, name, rights)
    except OSError:
        pytest.skip("this disk has no access lists")
    overwrite(old)
    assert os.getxattr(old, name) == rights
    os.setxattr(old.parent, "system.posix_acl_default", rights.replace(b"\1\0\6", b"\1\0\7"))
    overwrite(plain)
    assert name not in os.listxattr(plain)


@posix
def test_the_commands_keep_the_modes_of_what_they_overwrite(old):
    run = old.with_name("run")
    training = ["toy", "--model", "bpr", "--epochs", "1", "--out", str(run), "--overwrite"]
    train.main(training)
    paths = [old, *run.iterdir()]
    for path in paths:
        path.chmod(0o600)
    train.main(training)
    recommend.main([str(run), "--user", "u1", "--format", "csv", "--out", str(old), "--overwrite"])
    assert [mode_of(path) for path in paths] == [0o600] * 4


def test_dead_drafts_go_and_the_users_own_folders_stay(tmp_path):
    for folder, file in {".writing-dead": "a.txt", ".writing-notes": "novel.txt"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / file).write_text("old")
    with atomic(tmp_path / "a.txt") as draft:
        draft.write_text("new")
    assert {path.name for path in tmp_path.iterdir()} == {".writing-notes", "a.txt"}


def test_a_draft_that_is_being_written_is_not_swept(tmp_path):
    with atomic(tmp_path / "a.txt") as slow:
        slow.write_text("slow")
        with atomic(tmp_path / "a.txt") as quick:
            quick.write_text("quick")
    assert (tmp_path / "a.txt").read_text() == "slow"


def test_only_an_ordinary_file_is_replaced(tmp_path):
    with pytest.raises(InputError, match="not an ordinary file"), atomic(tmp_path):
        pass


def test_an_argument_is_named_as_the_caller_types_it():
    def message():
        with pytest.raises(InputError) as caught:
            RSGAN(tau="tau")
        return str(caught.value), arg("values", "counts"), arg("columns", ["user", "item id"])

    assert cli.command(message)() == (
        "--tau must be a number above 0, not 'tau'",
        "--values counts",
        '--columns "user,item id"',
    )
    assert message()[:2] == ("tau must be a number above 0, not 'tau'", "values='counts'")
