"""Recognise a column's role (user, item, rating or time) from its heading.

The patterns are regular expressions, matched against headings in the form that `simple_heading`
gives them.
"""

import re
from collections.abc import Sequence

USER_WORDS = "user|customer|member|person|student|reviewer|viewer"
ITEM_WORDS = "item|movie|film|artist|product|book|song|track|game|business|isbn|asin|sku"
ID = "s?(id|name|title|number)?"
PREFIX = f"my|your|review|star|{USER_WORDS}|{ITEM_WORDS}"
STARS = rf"({PREFIX})?(rating|star|score|grade|overall)s?(outof)?(\d+to)?\d*"
COUNTS = "(n|num|times)?(count|play|listen|click|view|purchase|quantity|qty)(s|e?d)?(count)?"
LABEL = "label|liked?|vote|status|state"
VALUE = f"weight|value|{LABEL}"
LINK_END = f"(user)?(id)?(%s)(user|node)?{ID}"  # as in from, from_user or user_id_from
NUMBERED_END = f"({USER_WORDS}|friend|node|id)(id)?[%s](id)?"  # as in user1 or node_b
# Headings of columns that are neither an id nor a value.
METADATA = f"({USER_WORDS}|{ITEM_WORDS})?(genre|category|source|device|country|city|age|year|url)s?"
REMARKS = "(review|comment|remark|description|tag)s?(text)?"

# Each role's patterns, in order of preference: `user` is chosen over `customer`.
USER = [f"user{ID}", f"({USER_WORDS}){ID}|uid", "email(address)?"]
ITEM = [f"item{ID}", f"({ITEM_WORDS}){ID}|iid|title"]
RATING = ["rating", f"{STARS}|{COUNTS}|{VALUE}"]
TRUST = [f"trust(value)?|{VALUE}"]
TIME = ["timestamp", "(date)?time|date|(created|updated)(at)?"]
NAME = f"({ITEM_WORDS})?(name|title)"
LINKS = [  # the usual pairs of headings for a link's two users
    ([*USER, LINK_END % "follower|from"], [LINK_END % r"friend\d*|follow(ee|ed|ing)?|to"]),
    ([LINK_END % "follower|from"], USER),
    ([LINK_END % "source|src|trust[oe]r"], [LINK_END % "target|dst|trustee"]),
    ([NUMBERED_END % "1a"], [NUMBERED_END % "2b"]),
]


def columns_by_heading(header: Sequence[str], kind: str, item_heading: str = "") -> list[list[int]]:
    """For each role (the two ids, the value and the time), list the best-matching columns.

    A list is empty if no heading fits its role, and has several columns if they fit equally well.
    """
    keys = [simple_heading(heading) for heading in header[:200]]

    def best(patterns: list[str]) -> list[int]:
        matches = ([k for k, name in enumerate(keys) if re.fullmatch(p, name)] for p in patterns)
        return next(filter(None, matches), [])

    if kind == "names":  # the item's column may have the same heading as in the ratings file
        own = [] if heading_is(item_heading, f"{NAME}|") else [simple_heading(item_heading)]
        return [best([*own, "item(id)?", f"({ITEM_WORDS})?id|isbn|asin|sku"]), best([NAME]), [], []]
    for k, name in enumerate(keys):  # beside movie_id, ignore movie, movie_name and title
        things = ITEM_WORDS if name == "title" else re.sub("(name|title)$", "", name)
        if not heading_is(name, f"{STARS}|{VALUE}|") and best([f"({things})id"]):
            keys[k] = ""
    if kind == "ratings":
        return [best(role) for role in (USER, ITEM, RATING, TIME)]
    ends = next((way for way in LINKS if all(map(best, way))), LINKS[0])
    return [best(role) for role in (*ends, TRUST, TIME)]


def simple_heading(heading: str) -> str:
    """Drop case, punctuation and notes, so that `User ID` and `user_id:token` both give userid."""
    return re.sub(r"[(\[（:].*|[\W_]", "", heading[:100]).lower()


def heading_is(heading: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, simple_heading(heading)))
