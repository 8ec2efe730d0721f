"""Read a user's own ratings, friends and names files."""

import re
from array import array
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from sys import intern
from unicodedata import normalize

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data import header as headers
from rsgan_np.data.build import Pairs, assemble
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.header import COUNTS, FRIENDS, NAMES, NUMBER, RATINGS, STARS, Kind, says
from rsgan_np.data.likes import Scale
from rsgan_np.data.table import SPACE, find_separator, read_text, split_rows
from rsgan_np.errors import InputError


def read_dataset(
    ratings: str | Path,
    friends: str | Path | None = None,
    names: str | Path | None = None,
    *,
    min_rating: float | None = None,
    undirected: bool = False,
    encoding: str = "utf-8-sig",
) -> Dataset:
    """Read (user, item[, rating]) rows, (user, friend) rows and (item, name) rows."""
    rated = read_pairs(ratings, RATINGS, encoding, negative_ok=min_rating is not None)
    linked = None if friends is None else read_pairs(friends, FRIENDS, encoding, set(rated.left))
    titles, notes = ({}, ()) if names is None else _read_names(names, encoding, rated)
    data = assemble(
        Path(ratings).name, rated, linked, titles, min_rating=min_rating, undirected=undirected
    )
    return replace(data, report=data.report + notes)


def _read_names(
    path: str | Path, encoding: str, rated: Pairs
) -> tuple[dict[str, str], tuple[str, ...]]:
    items = set(rated.right)
    pairs = read_pairs(path, NAMES, encoding, items)
    names: dict[str, str] = {}
    for item, name in zip(pairs.left, pairs.right, strict=True):
        if name and item in items and names.setdefault(item, name) != name:
            raise InputError(f"{path} gives item {item!r} two names: {names[item]!r}, {name!r}")
    if items and len(pairs.left) and items.isdisjoint(pairs.left):
        raise InputError(
            f"No id in {path} matches an item in {rated.source}: the first has ids "
            f"such as {pairs.left[0]!r}, the second such as {rated.right[0]!r}"
        )
    return names, (*pairs.notes, f"names: {len(names):,} of {len(items):,} items have one")


def read_pairs(
    path: str | Path,
    kind: Kind,
    encoding: str,
    known: Container[str] = (),
    negative_ok: bool = True,
) -> Pairs:
    """The two main columns of one file, and its values if it has any."""
    text = read_text(Path(path).expanduser(), encoding)
    separator = find_separator(text)
    rows = split_rows(text, separator)
    head = list(islice(rows, 300))
    header, skipped = headers.find_header(head, kind, known) if head else ([], 0)
    if not (body := head[skipped:]):
        return Pairs(str(path), np.array([], object), np.array([], object))
    a, b, c = columns = headers.choose_columns(header, body, kind)
    width = len(header) or headers.usual_width(body)

    left, right, lines, numerals, comments = [], [], array("i"), [], 0
    for line, cells in chain(body, rows):
        if cells == header or cells[0] == "#" or cells[0].startswith("# "):
            comments += 1
            continue
        try:
            _check_width(cells, width, columns, sure=bool(header) or separator != SPACE)
            left.append(_id(cells, a, kind.roles[0], separator))
            if kind is NAMES:
                right.append(_cell(cells, b, "name", separator) if any(cells[b : b + 1]) else "")
            else:
                right.append(_id(cells, b, kind.roles[1], separator))
            if c is not None:
                numerals.append(_cell(cells, c, kind.roles[2], separator))
                lines.append(line)
        except ValueError as cause:
            raise InputError(f"{path}, line {line}: {cause}") from None
    values = None if c is None else _numbers(path, numerals, lines, negative_ok)

    heading = header[c] if header and c is not None else ""
    scale: Scale | None = (
        "counts" if says(heading, COUNTS) else "stars" if says(heading, STARS) else None
    )
    used = ", ".join(
        f"{role} = " + (repr(header[k]) if header else f"column {k + 1}")
        for role, k in zip(kind.roles, columns, strict=True)
        if k is not None
    )
    top = f"data from line {body[0].line}" + ("" if header else ", no header")
    note = f"{Path(path).name}: {top}; {used}"
    if comments:
        note += f"; {comments:,} comments or repeated headers skipped"
    ids = np.array(left, object), np.array(right, object)
    return Pairs(str(path), *ids, values, scale, (note,))


def _check_width(
    cells: list[str], width: int, columns: tuple[int, int, int | None], sure: bool
) -> None:
    """Spare cells are harmless only where they cannot be the rest of an id or of a number."""
    a, b, c = columns
    after_value = c is not None and c > max(a, b)
    if len(cells) > width and (not after_value or NUMBER.fullmatch(cells[width])):
        raise ValueError(f"{len(cells)} cells, not {width}. Quote a cell that holds the separator")
    if not sure and c is None and any(cell[:1].isalpha() for cell in cells[2:3]):
        raise ValueError(f"{cells[2]!r} may belong to {cells[1]!r}. Quote it, or add a header")


def _cell(cells: list[str], column: int, role: str, separator: str) -> str:
    cell = cells[column] if column < len(cells) else ""
    if not cell:
        raise ValueError(f"the {role} is missing: the row has only {[*filter(None, cells)]}")
    if "\n" in cell or (cell[0] == '"' and cell.count('"') % 2 and separator != "\t"):
        raise ValueError(f"the {role} {cell[:40]!r} has a line break or an unclosed quote")
    return intern(cell)


def _id(cells: list[str], column: int, role: str, separator: str) -> str:
    """Spellings that no one could tell apart on screen are one id."""
    cell = _cell(cells, column, role, separator)
    return cell if cell.isascii() else intern(normalize("NFC", cell).replace("\xa0", " "))


def _numbers(path: str | Path, cells: list[str], lines: Sequence[int], negative_ok: bool) -> Array:
    """The column's values. A decimal comma is fine; what may be a thousands mark is not."""
    distinct = dict.fromkeys(cells, 0.0)
    grouped = {cell for cell in distinct if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell)}
    others = distinct.keys() - grouped
    among_whole_numbers = bool(others) and all(cell.isdigit() for cell in others)
    for cell in distinct:
        if not NUMBER.fullmatch(cell):
            cause = "is not a number"
        elif cell in grouped and ("," in cell or among_whole_numbers):
            cause = "may be thousands or a decimal. Drop the mark, or add a 0 to a decimal"
        elif (value := float(cell.replace(",", "."))) < 0 and not negative_ok:
            cause = "is negative. Set the lowest like with --min-rating"
        else:
            distinct[cell] = value
            continue
        raise InputError(f"{path}, line {lines[cells.index(cell)]}: the value {cell!r} {cause}")
    return np.fromiter(map(distinct.__getitem__, cells), float, len(cells))
