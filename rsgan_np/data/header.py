"""Find a table's header, if it has one, and which column holds what."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from itertools import count

from rsgan_np.data.table import Row

# The words that headings use, the likeliest first.
USER = (
    "user uid username customer member person student reviewer rater listener reader viewer client "
    "visitor account player"
)
ITEM = "item iid movie film artist product book song track game course business asin isbn title"
STARS = "rating star score grade"
COUNTS = "count play playcount listen click view purchase visit quantity"
VALUE = "weight value"
TIME = "time timestamp date datetime year created updated"
FROM = f"follower trustor truster from fromnode source src {USER} node friend"
TO = f"followee followed following follow trustee to tonode target dst friend know {USER} node"
NAME = "name title label"
TRUST = f"trust sign {VALUE}"
VOCABULARY = set(f"{FROM} {TO} {ITEM} {NAME} {STARS} {COUNTS} {TRUST} {TIME} id".split())

NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
# Anything meant as a rating, readable or not; dates are not.
RATING_LIKE = re.compile(
    r"(?!\d+[-/.]\w+[-/.]\d|\d+:\d\d|\d+ \w+ \d{4})\W*\d.*|[*★☆]+|nan|inf|yes|no|true|false"
    r"|(dis)?liked?|good|bad|(one|two|three|four|five)( stars?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Kind:
    """A kind of file: what its two main columns and its optional value are, and their headings."""

    roles: tuple[str, str, str]
    headings: tuple[str, str, str]


RATINGS = Kind(("user", "item", "rating"), (USER, ITEM, f"{STARS} {COUNTS} {VALUE}"))
FRIENDS = Kind(("user", "friend", "trust"), (FROM, TO, TRUST))
NAMES = Kind(("item", "name", ""), (f"id {ITEM}", NAME, ""))


def words(cell: str) -> list[str]:
    """`userID`, `User Ids` and `userid` all give [user, id]."""
    found = []
    for word in map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[^\W_]+", cell)):
        if word.removesuffix("s") in VOCABULARY:
            found.append(word.removesuffix("s"))
        else:
            found += [word[:-2], "id"] if word.removesuffix("id") in VOCABULARY else [word]
    return found


def says(cell: str, headings: str) -> bool:
    return not set(headings.split()).isdisjoint(words(cell))


def named_columns(header: list[str], kind: Kind) -> list[int | None]:
    """The column that the header names for each of the three roles."""
    columns: list[int | None] = [None] * 3
    free = {k: words(cell) for k, cell in enumerate(header) if not says(cell, TIME)}
    for role in (2, 1, 0) if kind is NAMES else (2, 0, 1):  # so `user_rating` is not the user
        matches = [
            (rank, "id" not in found, found[-1] in ("2", "b"), k)
            for rank, word in enumerate(kind.headings[role].split())
            for k, found in free.items()
            if word in found and not (role == 2 and "id" in found)
        ]
        if matches:
            columns[role] = min(matches)[-1]
            del free[min(matches)[-1]]
    return columns


def find_header(rows: list[Row], kind: Kind, known: Container[str]) -> tuple[list[str], int]:
    """The header's cells (none if there is no header), and how many rows lie above the data.

    `known` has the ids of the ratings file. A row of those is data, whatever its words.
    """
    width = usual_width(rows)
    start = None  # the first row that is neither a comment nor a one-cell title
    seen_full_row = False
    for k, (_, cells) in enumerate(rows[:20]):
        below = [row.cells for row in rows[k + 1 :] if row.cells != cells]
        if k + 1 < len(rows) and _is_plain_header(rows[k + 1].cells, kind, known):
            return rows[k + 1].cells, k + 2  # whatever this row sounds like, it is a title
        if _is_plain_header(cells, kind, known):
            return cells, k + 1
        is_data = any(cell in known for cell in cells) or _has_kin(cells, below)
        full = len(cells) >= width and cells[0][:1] not in ("#", "%")
        if full and not (is_data or seen_full_row) and _stands_out(cells, below, kind):
            return cells, k + 1
        if start is None and (is_data or (len(cells) > 1 and cells[0][:1] not in ("#", "%"))):
            start = k
        if is_data and len(cells) == width:
            break
        seen_full_row |= full and len(cells) == width
    return [], start or 0


def _is_plain_header(cells: list[str], kind: Kind, known: Container[str]) -> bool:
    """Whether the row names both main columns, in familiar words alone."""
    if any(map(NUMBER.fullmatch, cells)) or all(cell in known for cell in cells):
        return False
    return all(
        k is not None and VOCABULARY.issuperset(words(cells[k]))
        for k in named_columns(cells, kind)[:2]
    )


def _has_kin(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a cell is like another in its column, as a heading never is."""
    return any(
        cell and _pattern(cell) in {_pattern(row[k]) for row in below if k < len(row)}
        for k, cell in enumerate(cells)
    )


def _pattern(cell: str) -> str:
    """Equal for ids of one family: user7 and user12, `Item A` and `Item B`."""
    found = words(cell)
    if VOCABULARY.isdisjoint(found):
        return re.sub(r"\d+", "0", cell)
    return " ".join(word if word in VOCABULARY else "*" for word in found)


def _stands_out(cells: list[str], below: list[list[str]], kind: Kind) -> bool:
    """Whether a first row with unfamiliar headings is still plainly a header."""
    if any(map(NUMBER.fullmatch, cells)):
        return False
    if None not in named_columns(cells, kind)[:2]:
        return True
    if len(cells) > max(map(len, below), default=0):
        return False  # a title with commas
    if says(next(filter(None, cells)), f"{kind.headings[0]} name"):
        return True
    if any(map(RATING_LIKE.fullmatch, cells[2:3])):
        return False  # a row with a bad rating
    numeric = [  # words over a column of numbers
        all(NUMBER.fullmatch(row[k]) for row in below if len(row) > k) for k in range(len(cells))
    ]
    return any(numeric[2:]) or sum(numeric) >= (1 if len(below) > 10 else 2)


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], width))


def choose_columns(header: list[str], rows: list[Row], kind: Kind) -> tuple[int, int, int | None]:
    """The columns of the three roles: by heading where there is one, or else by position."""
    left, right, value = named_columns(header, kind)
    width = len(header) or usual_width(rows)
    columns = [[row.cells[k] for row in rows if k < len(row.cells)] for k in range(width)]
    free = [k for k in range(width) if k not in (left, right, value) and any(columns[k])]
    if header:
        free = [k for k in free if header[k] and not says(header[k], TIME)]
        free.sort(key=lambda k: words(header[k]) in (["id"], ["index"], ["row"], []))
    missing = count(width)  # past the row's end, so that every row is found to be cut short
    if left is None:
        left = free.pop(0) if free else next(missing)
    if right is None:
        right = free.pop(0) if free else next(missing)
    if value is None and kind is RATINGS:
        free = [k for k in free if k > right and not says(header[k], "id")] if header else free[:1]
        value = next((k for k in free if any(map(RATING_LIKE.fullmatch, columns[k]))), None)
    if value is None and kind is FRIENDS and not header:
        value = next((k for k in free[:1] if all(map(NUMBER.fullmatch, columns[k]))), None)
    return left, right, value
