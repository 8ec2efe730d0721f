"""Make a `Table` of a file, with the library that its suffix calls for, or of Python rows."""

import bz2
import csv
import gzip
import io
import pickle
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path, PurePath
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy.sparse import coo_array, issparse

from rsgan_np.arrays import Array, Sparse
from rsgan_np.data.headings import Layout
from rsgan_np.data.table import (
    NUMBER,
    Table,
    as_text,
    table_of_columns,
    table_of_objects,
    table_of_text,
)
from rsgan_np.errors import InputError, arg

SEPARATORS = ("\t", ";", ",", "::", "|")  # in order of preference
GAP, SPACE = r"[ \t]{2,}", r"[ \t]+"  # patterns, for files that have none of those


def table_of_rows(rows: Any, name: str, layout: Layout) -> Table:
    """A DataFrame, an array or a sequence of rows, which the caller knows as `name`."""
    if hasattr(rows, "to_frame") and hasattr(rows, "index"):  # a Series, as groupby returns
        rows = rows.to_frame()
    if hasattr(rows, "itertuples"):  # a pandas DataFrame
        if any(rows.index.names) and set(rows.index.names).isdisjoint(rows.columns):
            rows = rows.reset_index()  # ids that groupby or set_index moved
        table = table_of_columns(name, [_values(column) for _, column in rows.items()])
        return replace(table, header=[*map(as_text, rows.columns)], from_python=True)
    numbers = isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf"
    if numbers and type(rows) is np.ndarray and rows.ndim == 2:
        table = table_of_columns(name, [*rows.T])
    else:
        table = _table_of_sequence(rows, name)
    table, dense = replace(table, from_python=True), numbers and rows.shape[1:] != (2,)
    only_bits = {*table.texts[:4]} <= {"", "0", "1", "True", "False"}
    bit_matrix = only_bits and (table.width > 2 or len(table) > 4)
    sideways = len(table) <= 4 < table.width and not table.header
    if len(table) and (dense or bit_matrix or sideways) and not layout.columns:
        raise table.ask(
            "are these rows of ids? Wrap a dense matrix in csr_array, and whole columns in zip",
            {layout.arg("columns", "1,2,3"): "rows of (id, id, value)"},
        )
    return table


def _values(column: Any) -> Array:
    """A column of a DataFrame: plain numbers, or else objects. Dates are spelt as in a file."""
    plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
    column = column.astype(str) if column.dtype.kind == "M" else column
    return column.to_numpy() if plain else np.fromiter(column.tolist(), object, len(column))


def _table_of_sequence(rows: Any, name: str) -> Table:
    header = None
    if isinstance(rows, np.ndarray):
        header, rows = rows.dtype.names, rows.tolist()
    listed = [*rows] if isinstance(rows, Iterable) and not isinstance(rows, dict) else [rows]
    if not all(issubclass(kind, tuple | list | np.ndarray) for kind in {*map(type, listed)}):
        raise InputError(
            f"{name} must be a SciPy sparse matrix, a DataFrame, or rows that are all (id, id) "
            "or all (id, id, value)"
        )
    header = header or getattr(next(iter(listed), ()), "_fields", ())  # of a named tuple
    return replace(table_of_objects(name, listed), header=[*header])


def read_file(path: str | PathLike, encoding: str) -> Table | Sparse:
    """`data.zip/ratings.csv` is one file of several; so too for a sheet or a MATLAB variable."""
    path = Path(path).expanduser()
    try:
        file = next((folder for folder in path.parents if folder.is_file()), path)
        part = "/".join(path.parts[len(file.parts) :])
        return _open(str(path), file.name, file.read_bytes(), part, encoding)
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = getattr(error, "strerror", None) or f"cannot be read: {error}"
        raise InputError(f"{path}: {cause}") from None


def _open(source: str, name: str, data: bytes, part: str, encoding: str) -> Table | Sparse:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".gz", ".bz2"):
        data = (gzip if suffix == ".gz" else bz2).decompress(data)
        return _open(source, PurePath(name).stem, data, part, encoding)
    if suffix == ".zip":
        archive = ZipFile(io.BytesIO(data))
        files = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.", name)]
        name = _one_of(files, part, source)
        return _open(source, name, archive.read(name), "", encoding)
    if suffix == ".xlsx":
        try:
            from openpyxl import load_workbook
        except ImportError:
            raise InputError(f"{source} needs openpyxl: pip install openpyxl") from None
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheet = book[_one_of(book.sheetnames, part or book.sheetnames[0], source)]
        sheet.reset_dimensions()  # the size that a file states may be too small
        rows = ([as_text(cell).strip() for cell in row] for row in sheet.values)
        return table_of_objects(source, rows, first=1)
    if suffix == ".mat":
        arrays = _matlab_arrays(data)
        array = arrays[_one_of([name for name in arrays if name[0] != "_"], part, source)]
        if issparse(array):
            return array
        if array.ndim != 2 or array.dtype.kind not in "iuf":
            raise InputError(f"{source} holds no matrix of numbers")
        return table_of_columns(source, [*array.T], first=1)
    if suffix == ".mtx" or data.startswith(b"%%MatrixMarket"):
        from scipy.io import mmread

        text = _decode(source, data, encoding) + "\n"  # SciPy's parser crashes on a NUL
        return coo_array(mmread(io.StringIO(text)))
    if part:
        raise InputError(f"{source}: {name} is no folder, and no archive")
    text = _decode(source, data, encoding)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(f"{source} is JSON, not a table. Save it as CSV, with one pair a line")
    separator = _separator(text)
    return replace(table_of_text(source, _rows(source, text, separator)), spaced=separator == SPACE)


def _matlab_arrays(data: bytes) -> dict[str, Any]:
    """SciPy's reader crashes on some damaged files, so it runs in a process of its own."""
    code = (
        "import io, pickle, sys, scipy.io\n"
        "pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer)"
    )
    child = subprocess.run([sys.executable, "-P", "-c", code], input=data, capture_output=True)
    if child.returncode:
        raise ValueError("it is damaged, or newer than MATLAB's format 7.2 (save it with -v7)")
    return pickle.loads(child.stdout)


def _one_of(names: list[str], part: str, source: str) -> str:
    if part in names or (len(names) == 1 and not part):
        return part or names[0]
    example = f" Name one, as in {source.removesuffix('/' + part)}/{names[0]}" if names else ""
    raise InputError(f"{source}: the file holds {names[:20]}.{example}")


def _decode(source: str, data: bytes, encoding: str) -> str:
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


def _separator(text: str) -> str:
    """The separator that splits the most lines. Spaces must do so twice as often to win."""
    lines = (match[0].strip(" ") for match in re.finditer(r"(?m)^[^#%\n].{0,999}", text))
    sample = [re.sub(r'"[^"]*"|(?<=[,;])\t', "q", line) for line in islice(lines, 200)]

    def agreement(pattern: str) -> int:
        widths = Counter(len(re.findall(pattern, line)) for line in sample)
        return max((lines for width, lines in widths.items() if width), default=0)

    scores = {separator: agreement(re.escape(separator)) for separator in SEPARATORS}
    if all(re.match(r"[^,\s]+\s[^,]*\s\d+,\d+(\s[^,]*)?$", line) for line in sample if "," in line):
        scores[","] = 0  # "ann x 4,5": these are decimal commas
    best = max(scores, key=scores.__getitem__)
    if 2 * scores[best] >= max(agreement(SPACE), 1):
        return best
    has_words = any(re.search(r"[^\d\s.,] \S", line) for line in sample)
    return GAP if has_words and agreement(GAP) >= agreement(SPACE) else SPACE


def _rows(source: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells."""
    if separator == SPACE:
        text, separator = text.replace("\t", " "), " "
    elif len(separator) > 1:  # the csv module splits on one character
        text, separator = re.sub(separator, "\t", text), "\t"
    if '"' in text and separator != " ":  # keep the quotes of `"Weird Al" Yankovic`
        rest = f"[^{separator}\n]"
        partly_quoted = rf'(?<!{rest}) *("[^"{separator}\n]+" *[^"{separator}\s]{rest}*)'
        text = re.sub(partly_quoted, lambda cell: '"' + cell[1].replace('"', '""') + '"', text)
    lines, done = [*text.split("\n"), ""], 0
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            line, done = done + 1, reader.line_num
            if done > line:  # a quoted cell ran on, perhaps over other rows
                inside = (_alike(each.split(separator), cells) for each in lines[line:done])
                if done == len(lines) or any(inside):
                    raise InputError(f"{source}, line {line}: a line break or an unclosed quote")
            yield line, [*map(str.strip, cells)]
    except csv.Error:
        raise InputError(f"{source}, line {done + 1}: a huge cell or an unclosed quote") from None


def _alike(line: list[str], row: list[str]) -> bool:
    """Whether a line inside quotes is no prose, but has the shape of the row that it is in."""
    numbers = [[bool(NUMBER.fullmatch(cell.strip())) for cell in cells] for cells in (line, row)]
    return numbers[0] == numbers[1] and (any(numbers[0]) or all(c[:1] != " " for c in line))
