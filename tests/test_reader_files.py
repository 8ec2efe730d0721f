"""Workbooks and archives as programs write them, and files that are too large."""

import bz2
import gzip
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from reading import pairs, written
from scipy.io import savemat
from scipy.sparse import coo_array

from rsgan_np import InputError, as_dataset, read_dataset
from rsgan_np.data.reader import sources

PATTERN = "%%MatrixMarket matrix coordinate pattern general\n"
ROWS = [("user", "item", "rating"), ("ann", "x", 5), ("ann", "y", 2), ("bob", "x", 4)]


@pytest.fixture
def book(tmp_path):
    """A workbook with these rows in its sheet "Data", and a function to read it."""
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.title = "Data"

    def read(rows=ROWS, part=""):
        for row in rows:
            book["Data"].append(row)
        book.save(tmp_path / "r.xlsx")
        return read_dataset(tmp_path / "r.xlsx" / part)

    book.read = read
    return book


def test_the_first_visible_table_is_read(book):
    from openpyxl.chart import BarChart

    book.create_sheet("Notes", 0).append(["Our survey"])
    book.create_sheet("Empty", 0)
    book.create_chartsheet("Chart", 0).add_chart(BarChart())
    hidden = book.create_sheet("Old", 0)
    hidden.append(["zoe", "z"])
    hidden.sheet_state, book.active = "hidden", 4
    assert pairs(book.read()) == written("ann:x bob:x")
    assert pairs(book.read([], "Old")) == written("zoe:z")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*ROWS, ("#N/A", "x", 5)], "the user is '#N/A in cell A5'"),
        ([*ROWS, ("cat", "#REF!", 5)], "the item is '#REF! in cell B5'"),
        ([*ROWS, ("cat", "x", "#N/A")], "the value '#N/A in cell C5'"),
        ([*ROWS, ("cat", "x", "=1+1")], "no stored value in cell C5"),
        ([*ROWS, ("=A2", "=B2", "=C2")], "no stored value in cell [AC]5"),
        ([("ann", "x", "=2+3"), ("bob", "y", "=1+1")], "no stored value in cell C1"),
    ],
)
def test_a_cell_that_failed_is_named(book, rows, message):
    with pytest.raises(InputError, match=message):
        book.read(rows)


def test_a_cell_that_failed_is_named_in_a_grid_too(book, tmp_path):
    with pytest.raises(InputError, match="which columns"):
        book.read([("Name", "Up", "It"), ("ann", 5, 4), ("bob", "#N/A", 5)])
    with pytest.raises(InputError, match="#N/A in cell B3"):
        read_dataset(tmp_path / "r.xlsx", columns="grid")


def test_a_blank_in_a_workbook_is_not_rated_and_an_unread_formula_is_harmless(book):
    data = book.read([(*ROWS[0], "twice"), *((*row, "=C2*2") for row in ROWS[1:]), ("cat", "x")])
    assert pairs(data, "known") == written("ann:x,y bob:x")


def test_a_spreadsheets_error_is_no_id_in_its_csv_either(read):
    with pytest.raises(InputError, match="line 3: the user is '#N/A'"):
        read("user,item\nann,x\n#N/A,y\n")


def test_a_zip_whose_names_begin_with_a_dot(tmp_path):
    with ZipFile(tmp_path / "r.zip", "w") as archive:
        for name in "./", "./r.csv", "./.DS_Store":
            archive.writestr(name, "ann,x\n" * (name != "./"))
    for path in "r.zip", "r.zip/r.csv":
        assert pairs(read_dataset(tmp_path / path)) == written("ann:x")


def zipped(path, data):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("r.csv", data)


PACKERS = {
    "r.gz": lambda path, data: path.write_bytes(gzip.compress(data)),
    "r.bz2": lambda path, data: path.write_bytes(bz2.compress(data)),
    "r.gz.gz": lambda path, data: path.write_bytes(gzip.compress(gzip.compress(data))),
    "r.zip": zipped,
    "r.xlsx": zipped,
    "r.mat": lambda path, data: savemat(path, {"R": np.ones((len(data) // 16, 2))}),
}


@pytest.mark.parametrize("name", PACKERS)
def test_a_file_that_unpacks_past_the_limit_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "SMALL", 1000)
    monkeypatch.setattr(sources, "LARGE", 6000)
    PACKERS[name](tmp_path / name, b"ann,x\n" * 1010)
    with pytest.raises(InputError, match=f"{name} unpacks to over .* the limit"):
        read_dataset(tmp_path / name)
    if name != "r.xlsx":
        PACKERS[name](tmp_path / name, b"ann,x\n" * 999 + b"bob,x\n")
        assert read_dataset(tmp_path / name).m == (1 if name == "r.mat" else 2)


def test_a_tiny_file_that_holds_gigabytes_is_refused(tmp_path):
    (tmp_path / "r.bz2").write_bytes(bz2.compress(bytes(10**7)) * 400)
    with pytest.raises(InputError, match="unpacks to over 20 MB"):
        read_dataset(tmp_path / "r.bz2")


@pytest.mark.parametrize("shape", [(19_000_000, 100), (100, 19_000_000)])
def test_a_declared_shape_past_the_limit_is_refused(read, shape):
    with pytest.raises(InputError, match="the limit is 10,000,000 a side"):
        as_dataset(coo_array(([1, 1], ([0, 1], [0, 1])), shape))
    with pytest.raises(InputError, match="the limit is 10,000,000 a side"):
        read(f"{PATTERN}{shape[0]} {shape[1]} 2\n1 1\n2 2\n")


def test_a_matrix_that_declares_more_entries_than_it_has(read):
    with pytest.raises(InputError, match="declares 9,000,000,000 entries"):
        read(f"{PATTERN}99999 99999 9000000000\n1 1\n")
