"""Tests that need a data set or the compiled kernels skip without them, except when required."""

import os

import pytest

from rsgan_np import backend
from rsgan_np.data.catalogue import is_available
from rsgan_np.data.reader import read_dataset


def pytest_configure(config):
    config.addinivalue_line("markers", "real_data(name): needs that data set, already downloaded")
    config.addinivalue_line("markers", "compiled: needs the Cython kernels")


def pytest_runtest_setup(item):
    give_up = pytest.fail if os.environ.get("RSGAN_REQUIRE_ALL") else pytest.skip
    for mark in item.iter_markers("real_data"):
        if not is_available(mark.args[0]):
            give_up(f"the data set {mark.args[0]} is neither downloaded nor in RSGAN_DATA")
    if item.get_closest_marker("compiled") and backend.NAME != "cython":
        give_up("the Cython kernels are not in use")


@pytest.fixture
def read(tmp_path):
    """`read_dataset`, but of the files' contents."""

    def read(ratings, friends=None, names=None, **options):
        given = {"ratings": ratings, "friends": friends, "names": names, **options}
        for name in "ratings", "friends", "names", "test", "validation":
            if isinstance(text := given.get(name), str | bytes):
                given[name] = tmp_path / f"{name}.csv"
                given[name].write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_dataset(**given)

    return read
