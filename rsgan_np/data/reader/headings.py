"""The words that the reader knows: headings that plainly name a column, and kinds of cell."""

import re
from collections.abc import Sequence

PERSON = "user|customer|member|person|student|reviewer|viewer"
THING = "item|movie|film|artist|product|book|song|track|game|business|isbn|asin|sku"
ID = "s?(id|name|title|number)?"
WHOSE = f"my|your|review|star|{PERSON}|{THING}"
STARS = rf"({WHOSE})?(rating|star|score|grade|overall)s?(outof)?(\d+to)?\d*"
COUNTS = "(n|num|times)?(count|play|listen|click|view|purchase|quantity|qty)(s|e?d)?(count)?"
VERDICT = "label|liked?|vote|status|state"
VALUE = f"weight|value|{VERDICT}"
END = f"(user)?(id)?(%s)(user|node)?{ID}"  # of a link, as in from, from_user or user_id_from
# Headings of columns that are neither an id nor a value.
FACTS = f"({PERSON}|{THING})?(genre|category|source|device|country|city|age|year|url)s?"
REMARKS = "(review|comment|remark|description|tag)s?(text)?"

# A role's patterns, the best first: the role's own word beats the others.
USER = [f"user{ID}", f"({PERSON}){ID}|uid", "email(address)?"]
ITEM = [f"item{ID}", f"({THING}){ID}|iid|title"]
RATING = ["rating", f"{STARS}|{COUNTS}|{VALUE}"]
TRUST = [f"trust(value)?|{VALUE}"]
TIME = ["timestamp", "(date)?time|date|(created|updated)(at)?"]
NAME = f"({THING})?(name|title)"
LINKS = [  # the ways to head the two ends of a link
    ([*USER, END % "follower|from"], [END % r"friend\d*|follow(ee|ed|ing)?|to"]),
    ([END % "follower|from"], USER),
    ([END % "source|src|trust[oe]r"], [END % "target|dst|trustee"]),
    ([f"({PERSON}|friend|node|id)(id)?[1a](id)?"], [f"({PERSON}|friend|node|id)(id)?[2b](id)?"]),
]

NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?")
MARK = r"(\d|10)([.,]\d+)?$"  # a number that may be a rating
DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ](\d\d){1,2}|\w+ \d+, \d{4})(?![-\d])"
MOMENT = re.compile(DATE + r"|\d\d?:\d\d|\d{8,}(\.\d*)?$|1[.,]\d+[eE]\+?(09|12)$")
# A spreadsheet's error. `sources` adds a workbook's cell to it, as in "#N/A in cell A5".
FAULT = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!|NAME\?|.* in cell [A-Z]+\d+)$")
YES = {"yes", "y", "true", "up", "like", "accepted", "confirmed"}
NO = {"no", "n", "false", "down", "dislike", "blocked", "pending"}
UNRATED = {"", "na", "n/a", "null", "none", "\\n"}


def named(header: Sequence[str], kind: str, item_heading: str = "") -> list[list[int]]:
    """For the two ids, the value and the time, the columns that are named best. Two are a tie."""
    keys = [key(heading) for heading in header[:200]]

    def best(patterns: list[str]) -> list[int]:
        matches = ([k for k, name in enumerate(keys) if re.fullmatch(p, name)] for p in patterns)
        return next(filter(None, matches), [])

    if kind == "names":  # it may head the item as the ratings file does
        own = [key(item_heading)] if key(item_heading) and not says(item_heading, NAME) else []
        return [best([*own, "item(id)?", f"({THING})?id|isbn|asin|sku"]), best([NAME]), [], []]
    for k, name in enumerate(keys):  # movie, movie_name and title all give way to movie_id
        things = THING if name == "title" else re.sub("(name|title)$", "", name)
        if not says(name, f"{STARS}|{VALUE}|") and best([f"({things})id"]):
            keys[k] = ""
    if kind == "ratings":
        return [best(role) for role in (USER, ITEM, RATING, TIME)]
    ends = next((way for way in LINKS if all(map(best, way))), LINKS[0])
    return [best(role) for role in (*ends, TRUST, TIME)]


def key(heading: str) -> str:
    """`User ID`, `user_id:token` and `userId (text)` all give userid."""
    return re.sub(r"[(\[（:].*|[\W_]", "", heading[:100]).lower()


def says(heading: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, key(heading)))
