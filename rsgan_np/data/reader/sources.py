"""Make a `Table` of Python objects, or of a file with the library that its suffix calls for."""

import bz2
import gzip
import io
import math
import pickle
import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePath
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy.sparse import coo_array, issparse

from rsgan_np.arrays import check_shape, checked_entries
from rsgan_np.data.reader.table import Options, Table, as_text, table_of_rows
from rsgan_np.data.reader.text import table_of_text
from rsgan_np.errors import InputError, arg

# Any file may unpack to SMALL bytes, and none to over LARGE. In between, it may grow RATIO times.
SMALL, LARGE, RATIO = 2 * 10**7, 10**9, 1000


def table_of(given: Any, name: str, encoding: str, options: Options) -> Table:
    """Make a `Table` of any input. Messages call it `name`, or by its path if it is a file."""
    is_path = isinstance(given, str | PathLike)
    table = _from_file(given, encoding) if is_path else _from_objects(given, name)
    return replace(table, options=options)


def _from_objects(given: Any, name: str) -> Table:
    if issparse(given):
        return _from_matrix(name, given, first=0)
    if hasattr(given, "reset_index"):  # pandas, whose groupby and set_index move ids to the index
        frame = given.to_frame() if given.ndim == 1 else given
        if any(frame.index.names) and set(frame.index.names).isdisjoint(frame.columns):
            frame = frame.reset_index()
        filled = frame.notna().any(axis=1).to_numpy()
        dates = {column: str for column, kind in frame.dtypes.items() if kind.kind == "M"}
        rows, header = frame[filled].astype(dates).to_numpy(object), [*map(as_text, frame.columns)]
        return Table(name, "python", rows, np.flatnonzero(filled), header)
    if type(given) is np.ndarray and given.ndim == 2:
        return Table(name, "python", given, np.arange(len(given)))
    rows = list(given) if isinstance(given, Iterable) and not isinstance(given, dict) else [given]
    if not all(isinstance(row, (tuple, list, np.ndarray, np.void)) for row in rows):
        raise InputError(
            f"{name} must be a SciPy sparse matrix, a DataFrame, or rows that are all (id, id) "
            "or all (id, id, value)"
        )
    names = getattr(rows[0], "_fields", ()) if rows else ()  # of a named tuple
    if isinstance(given, np.ndarray):
        rows, names = given.tolist(), given.dtype.names or ()
    return table_of_rows(name, "python", {r: row for r, row in enumerate(rows) if len(row)}, names)


def _from_matrix(source: str, matrix: Any, first: int) -> Table:
    """Make a row for each stored entry: its row and column, counted from `first`, and its value."""
    entries = checked_entries(matrix, source)
    rows = np.column_stack(entries.coords).astype(np.int64) + first
    if (entries.data != 1).any():
        rows = np.column_stack([rows, entries.data.astype(float)])
    return Table(source, "matrix", rows, rows[:, 0].astype(int))


def _from_file(path: str | PathLike, encoding: str) -> Table:
    """Read a file. In a path such as `data.zip/ratings.csv`, the end names a part of the file."""
    path = Path(path).expanduser()
    try:
        file = next((folder for folder in path.parents if folder.is_file()), path)
        data, part = file.read_bytes(), "/".join(path.parts[len(file.parts) :])
        limit = min(max(RATIO * len(data), SMALL), LARGE)
        return _from_bytes(str(path), file.name, data, part, encoding, limit)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = getattr(error, "strerror", None) or f"cannot be read: {error}"
        raise InputError(f"{path}: {cause}") from None


def _from_bytes(source: str, name: str, data: bytes, part: str, encoding: str, limit: int) -> Table:
    """Read the contents of the file `name` by its suffix, unpacking at most `limit` bytes."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".gz", ".bz2"):
        stream = (gzip if suffix == ".gz" else bz2).open(io.BytesIO(data))
        data = _unpacked(source, stream, limit)
        return _from_bytes(source, PurePath(name).stem, data, part, encoding, limit)
    if suffix == ".zip":
        archive = ZipFile(io.BytesIO(data))
        files = {PurePath(name).as_posix(): name for name in archive.namelist() if name[-1] != "/"}
        visible = [name for name in files if not re.search(r"(^|/)\.", name)]
        name = _choose_part(visible, part, source)
        data = _unpacked(source, archive.open(files[name]), limit)
        return _from_bytes(source, name, data, "", encoding, limit)
    if suffix == ".xlsx":
        parts = ZipFile(io.BytesIO(data)).infolist()
        _check_size(source, sum(each.file_size for each in parts), limit)
        return _from_workbook(source, data, part)
    if suffix == ".mat":
        return _from_matlab(source, data, part, limit)
    if part:
        raise InputError(f"{source}: {name} is no folder, and no archive")
    text = _decoded(source, data, encoding)
    if suffix == ".mtx" or text.startswith("%%MatrixMarket"):
        from scipy.io import mminfo, mmread

        *shape, entries = mminfo(io.StringIO(text + "\n"))[:3]
        check_shape(source, shape)
        if entries > len(text):
            raise ValueError(f"it declares {entries:,} entries, and is too short to hold them")
        return _from_matrix(
            source, coo_array(mmread(io.StringIO(text + "\n"), spmatrix=False)), first=1
        )
    return table_of_text(source, text)


def _unpacked(source: str, stream: Any, limit: int) -> bytes:
    """Decompress a stream. A large one is measured first, so refusing it takes little memory."""
    data = stream.read(size := min(limit, LARGE // 5))
    if len(data) == size:
        _check_size(source, stream.seek(limit + 1), limit)
        stream.seek(0)
        data = stream.read()
    return data


def _check_size(source: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{source} unpacks to over {limit // 10**6:,} MB, the limit for a file of its size. "
            "If the data is really that large, give it as a plain text file"
        )


def _choose_part(names: list[str], part: str, source: str) -> str:
    """Return `part` if it is among the file's `names`, or the only name if no part was given."""
    if part in names or (len(names) == 1 and not part):
        return part or names[0]
    example = f" Name one, as in {source.removesuffix('/' + part)}/{names[0]}" if names else ""
    raise InputError(f"{source}: the file holds {names[:20]}.{example}")


def _decoded(source: str, data: bytes, encoding: str) -> str:
    line = ""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
        if "\0" not in text:
            return text.replace("\ufeff", "")
    except LookupError:
        raise InputError(f"{arg('encoding', encoding)} is not a known text encoding") from None
    except UnicodeDecodeError as error:
        line = f", line {len((error.object[: error.start] + b'.').splitlines())}"
    raise InputError(
        f"{source}{line}: not {encoding} text. Save it as CSV in UTF-8, or name its encoding: "
        f"{arg('encoding', 'cp1252')}, {arg('encoding', 'utf-16')}"
    )


def _from_workbook(source: str, data: bytes, part: str) -> Table:
    """Read the sheet `part`, or else the first visible sheet that holds a table."""
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise InputError(f"{source} needs openpyxl: pip install openpyxl") from None
    book = load_workbook(io.BytesIO(data), read_only=True)
    names = [sheet.title for sheet in book.worksheets if part or sheet.sheet_state == "visible"]
    for name in [_choose_part(names, part, source)] if part else names:
        book[name].reset_dimensions()  # the size that a file states may be too small
        typed = stored = list(book[name].rows)
        if any(cell.data_type == "f" for row in typed for cell in row):  # formulas
            sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name]
            sheet.reset_dimensions()
            stored = list(sheet.rows)
        rows = [list(map(_sheet_text, *both)) for both in zip(stored, typed, strict=True)]
        if any(len(row) - row.count("") > 1 for row in rows):
            return table_of_rows(source, "sheet", dict(enumerate(rows, 1)))
    raise InputError(f"{source} has no visible table of two or more columns")


def _sheet_text(stored: Any, typed: Any) -> str:
    """Return a cell's text. A failed formula gives a text that is an error only if it is read."""
    if typed.data_type == "f" and stored.data_type == "n" and stored.value is None:
        return f"#no stored value in cell {typed.coordinate}"
    if stored.data_type == "e":
        return f"{stored.value} in cell {typed.coordinate}"
    return as_text(stored.value)


def _from_matlab(source: str, data: bytes, part: str, limit: int) -> Table:
    held = {name: (shape, kind) for name, shape, kind in _scipy_io("whosmat", data)}
    name = _choose_part([name for name in held if name[0] != "_"], part, source)
    shape, kind = held[name]
    if len(shape) != 2 or not re.fullmatch(r"sparse|logical|double|single|u?int\d+", kind):
        raise InputError(f"{source} holds no matrix of numbers")
    if kind in ("sparse", "logical"):
        check_shape(source, shape)
    else:
        _check_size(source, 8 * math.prod(shape), limit)
    array = _scipy_io("loadmat", data, variable_names=[name], spmatrix=False)[name]
    if issparse(array):
        return _from_matrix(source, array, first=1)
    return Table(source, "sheet", array, np.arange(len(array)) + 1)


def _scipy_io(function: str, data: bytes, **options: Any) -> Any:
    """SciPy's MATLAB reader crashes on some damaged files, so it runs in a process of its own."""
    code = (
        "import io, pickle, sys, scipy.io\n"
        f"result = scipy.io.{function}(io.BytesIO(sys.stdin.buffer.read()), **{options!r})\n"
        "pickle.dump(result, sys.stdout.buffer)"
    )
    child = subprocess.run([sys.executable, "-P", "-c", code], input=data, capture_output=True)
    if child.returncode:
        raise ValueError("it is damaged, or newer than MATLAB's format 7.2 (save it with -v7)")
    return pickle.loads(child.stdout)
