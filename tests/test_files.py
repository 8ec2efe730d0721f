"""Atomic writes, and how a message names an argument."""

import pytest

from rsgan_np import RSGAN, InputError, cli
from rsgan_np.errors import arg
from rsgan_np.files import atomic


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
