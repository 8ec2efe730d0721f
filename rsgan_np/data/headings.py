"""The headings that plainly name a column, for each kind of file."""

import re
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from rsgan_np.errors import arg

PERSON = "user|customer|member|person|student|reviewer|rater|listener|reader|viewer|client|visitor"
THING = "item|movie|film|artist|product|book|song|track|game|course|business|isbn|asin|sku"
FROM = "follower|trust[oe]r|from|source|src"
TO = "friend|followee|followed|following|follow|trustee|to|target|dst"
ID = "s?(?:id|idx|no|number|name|title)?"

# The first group to match is a heading's stem: `movieId` and `Movie name` share one.
USER = f"({PERSON}|account|player){ID}|(u)id|(email)"
ITEM = f"({THING}){ID}|(i)id|(title)"
FOLLOWER = f"(?:user)?({FROM})(?:user|node)?{ID}|({PERSON}|friend|node|id)(?:id)?[1a](?:id)?"
FOLLOWED = f"(?:user)?({TO})(?:user|node)?{ID}|({PERSON}|friend|node|id)(?:id)?[2b](?:id)?"
STARS = f"(?:my|your|user|review|star|{THING})?(rating|star|score|grade|overall)s?"
COUNTS = "(play|listen|click|view|purchase|visit|count|quantity|qty)s?(?:count)?"
VALUE = "(?:is)?(liked?|vote|label|feedback|reaction|thumbs?|status|state|weight|value)"
TIME = "(?:review|rating|event)?(timestamp|time|date|datetime|ts)|(created|updated|rated)(?:at)?"

RATINGS = {"user": USER, "item": ITEM, "rating": f"{STARS}|{COUNTS}|{VALUE}", "time": TIME}
FRIENDS = {
    "user": f"{FOLLOWER}|{USER}",
    "friend": FOLLOWED,
    "trust": f"(trust|sign)(?:value)?|{VALUE}",
    "time": TIME,
}
NAMES = {"item": f"({THING})id|(id|item|isbn|asin|sku)", "name": f"(?:{THING})?(name|title|label)"}


class Layout(NamedTuple):
    """All that is known of a table before it is opened."""

    roles: dict[str, str]  # RATINGS, FRIENDS or NAMES: each role's headings; two roles are needed
    prefix: str = ""  # of its arguments, as in `friend_columns`
    columns: Sequence[str] = ()  # as the caller gave them, like the next two
    header: bool | None = None
    has_values: bool | None = None
    known: Container[str] = ()  # ids from the ratings file
    first_heading: str = ""  # what the ratings file calls the first role

    def arg(self, name: str, value: Any = None) -> str:
        return arg(self.prefix + name, value)

    def role(self, n: int) -> str:
        return [*self.roles][n]

    def named(self, header: list[str]) -> list[list[int]]:
        """For each role, the columns whose headings name it best. Two or more are a tie."""
        header, patterns = header[:1000], [*self.roles.values()]
        if self.roles is FRIENDS and not _best(header, FOLLOWED) and _best(header, FOLLOWER):
            patterns[:2] = FOLLOWER, USER  # under `user, follower`, the user is the one followed
        elif self.roles is FRIENDS and _best(header, USER) and _best(header, "(friend)[1a]"):
            patterns[1] = "(friend)"  # `user, friend1, friend2` is a list
        found = [_best(header, pattern) for pattern in patterns]
        same = [k for k, cell in enumerate(header) if key(cell) == key(self.first_heading) != ""]
        return [same, *found[1:]] if same and same != found[1] else found


def key(heading: str) -> str:
    """`User ID`, `user_id:token` and `userId (text)` all give userid."""
    return re.sub(r"[(\[（:].*|[\W_]", "", heading[:100]).lower()


def family(cell: str) -> str:
    """The same for user7 and user12."""
    return re.sub(r"\d+", "0", cell[:100])


def says(heading: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, key(heading)))


def _best(header: list[str], pattern: str) -> list[int]:
    """The role's own word beats its synonyms, and a thing's id beats its name."""
    matches = (re.fullmatch(pattern, key(cell)) for cell in header)
    found = {k: match for k, match in enumerate(matches) if match}
    stems = {k: next(filter(None, match.groups())) for k, match in found.items()}
    own = ("user", "item", "friend", "rating", "timestamp")
    best = [k for k in found if stems[k] in own] or [*found]
    if ids := {k for k in best if found[k][0].endswith("id")}:
        beaten = {"title", "email", *(stems[k] for k in ids)}
        best = [k for k in best if k in ids or stems[k] not in beaten]
    return [k for k in best if found[k][0] in own] or best
