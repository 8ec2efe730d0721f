"""The headings that plainly name a column, and what else is known of a table beforehand."""

import re
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from rsgan_np.errors import arg

PERSON = "user|customer|member|person|student|reviewer|viewer"
THING = "item|movie|film|artist|product|book|song|track|game|business|isbn|asin|sku"
ID = "s?(id|name|title|number)?"
STARS = rf"(my|review|star|{PERSON}|{THING})?(rating|star|score|grade|overall)s?(outof)?(\d+to)?\d*"
COUNTS = "(n|num|times)?(count|play|listen|click|view|purchase|quantity|qty)(s|e?d)?(count)?"
VALUE = "weight|value|label|liked?|vote|status"
# Headings of columns that are no value.
FACTS = f"({PERSON}|{THING})?(name|title|genre|category|source|device|country|city|age|year|url)s?"

# A role's patterns, the best first: the role's own word beats the others.
USER = (f"user{ID}", f"({PERSON}){ID}|uid", "email(address)?", "name")
ITEM = (f"item{ID}", f"({THING}){ID}|iid|title")
RATING = ("rating", f"{STARS}|{COUNTS}|{VALUE}")
TIME = ("timestamp", "(date)?time|date|(created|updated)(at)?")


def _end(words: str) -> tuple[str]:
    """One end of a link, as in `from`, `from_user` or `user_id_from`."""
    return (f"(user)?(id)?({words})(user|node)?{ID}",)


class Kind(NamedTuple):
    """A kind of file. Its first two roles are needed, and the others are optional."""

    roles: tuple[str, ...]
    main: list[tuple[tuple[str, ...], ...]]  # ways to name the first two roles, the best first
    optional: tuple[tuple[str, ...], ...] = ()


RATINGS = Kind(("user", "item", "rating", "time"), [(USER, ITEM)], (RATING, TIME))
FRIENDS = Kind(
    ("user", "friend", "trust", "time"),
    [
        (USER + _end("follower|from"), _end(r"friend\d*|follow(ee|ed|ing)?|to")),
        (_end("follower|from"), USER),
        (_end("source|src|trust[oe]r"), _end("target|dst|trustee")),
        tuple((f"({PERSON}|friend|node|id)(id)?[{end}](id)?",) for end in ("1a", "2b")),
    ],
    ((f"trust(value)?|{VALUE}",), TIME),
)
NAMES = Kind(
    ("item", "name"),
    [(("item(id)?", f"({THING})?id|isbn|asin|sku"), (f"({THING})?(name|title)",))],
)


class Layout(NamedTuple):
    """All that is known of a table before it is opened."""

    kind: Kind
    prefix: str = ""  # of its arguments, as in `friend_columns`
    columns: Sequence[str] = ()  # an argument of `read_dataset`, like the next seven
    header: bool | None = None
    yes: Sequence[str] = ()
    unrated: Sequence[str] = ()
    values: str | None = None
    min_rating: float | None = None
    max_rating: float | None = None
    need_likes: bool = True
    known: Container[str] = ()  # ids from the ratings file
    first_heading: str = ""  # what the ratings file calls the first role

    @property
    def expects_values(self) -> bool:
        """Whether an argument says that there is a column of values."""
        return (self.values, self.min_rating, self.max_rating) != (None, None, None)

    def arg(self, name: str, value: Any = None) -> str:
        return arg(self.prefix + name, value)

    def role(self, n: int) -> str:
        return self.kind.roles[n]

    def named(self, header: Sequence[str]) -> list[list[int]]:
        """For each role, the columns whose headings name it best. Two or more are a tie."""
        keys = [key(heading) for heading in header[:200]]
        same = [k for k, each in enumerate(keys) if each and each == key(self.first_heading)]
        if self.kind is not NAMES:
            keys = ["" if _has_an_id(each, keys) else each for each in keys]
        ways = [[_best(keys, role) for role in way] for way in self.kind.main]
        first, second = next((way for way in ways if all(way)), ways[0])
        optional = [_best(keys, role) for role in self.kind.optional]
        return [same if same and same != second else first, second, *optional]


def key(heading: str) -> str:
    """`User ID`, `user_id:token` and `userId (text)` all give userid."""
    return re.sub(r"[(\[（:].*|[\W_]", "", heading[:100]).lower()


def says(heading: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, key(heading)))


def stated_top(heading: str) -> float | None:
    """The 10 of `Rating (1-10)`, `stars out of 10` or `score/10`."""
    match = re.search(r"(?i)(out.?of|/|\d ?[-–]|\d.?to)[ _]?([1-9]\d*)", heading[:100])
    return float(match[2]) if match else None


def _has_an_id(name: str, keys: list[str]) -> bool:
    """An id beats a name: `movie`, `movie_name` and `title` all give way to `movie_id`."""
    things = THING.split("|") if name == "title" else [re.sub("(name|title)$", "", name)]
    return any(f"{thing}id" in keys for thing in things if thing)


def _best(keys: list[str], patterns: tuple[str, ...]) -> list[int]:
    matches = ([k for k, each in enumerate(keys) if re.fullmatch(p, each)] for p in patterns)
    return next(filter(None, matches), [])
