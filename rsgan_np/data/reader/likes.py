"""The rule that turns ratings or counts into likes and dislikes.

An argument or a heading says what the values are. Without either, only a few usual kinds of value
are recognised. A kind needs at least two rows that fit no other kind, so that one mistyped row
cannot change the rule.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.reader.cells import NUMBER
from rsgan_np.data.reader.headings import COUNTS, LABEL, STARS, heading_is
from rsgan_np.data.reader.pairs import Pairs
from rsgan_np.errors import Pattern, arg

NO_TOP = math.inf  # counts have no highest value


class LikeRule(NamedTuple):
    summary: str  # for the report
    lowest_like: float = math.ulp(0)  # the least number above 0
    highest_dislike: float = -math.inf
    top: float = NO_TOP
    zeros_in_doubt: bool = False  # whether some values of 0 or less may mean "not rated"


def like_rule(files: list[Pairs]) -> LikeRule:
    """Choose one rule for all the files that have values, or ask if the values are ambiguous."""
    options = files[0].table.options
    valued = [pairs for pairs in files if pairs.choice.value is not None]
    if not valued:
        if options.expects_values and options.values != "none":
            raise files[0].table.error(f"it has no ratings. Name them in {arg('columns')}")
        return LikeRule("no rating column, so every pair is a like")
    if len(kinds := set(map(_stated_kind, valued)) - {""}) > 1 and not options.values:
        question = f"the files hold {' and '.join(sorted(kinds))}, but one rule must serve them all"
        answers = {arg("test_columns", "USER,ITEM,-"): "every test pair is a like"}
        answers[arg("values", "stars")] = "they all hold stars; or say counts"
        raise valued[-1].table.ask(question, answers)
    values = np.concatenate([pairs.values for pairs in valued])
    low, high, cut = values.min(), values.max(), options.min_rating
    top, doubt = _top_of_scale(values, valued[0])
    zeros_in_doubt = low <= 0 and top not in (1, NO_TOP) and not options.unrated
    any_cut = {arg("min_rating", Pattern("X")): "X or more is a like"}
    # A 0 is not a like whatever it means, so its meaning matters only for predicting stars.
    must_ask = (low < 0 and cut is None) if options.need_likes else zeros_in_doubt
    if must_ask:
        pairs = min(valued, key=lambda pairs: pairs.values.min())
        answers = any_cut if options.need_likes else {arg("unrated", "none"): "it is a mark"}
        answers[arg("unrated", f"{low:g}")] = "it means not rated"
        question = f"is {low:g} a mark, or does it mean not rated?"
        raise pairs.table.ask(question, answers, int(pairs.values.argmin()))
    if doubt and (cut is None or not options.need_likes):
        pairs = max(valued, key=lambda pairs: pairs.values.max())
        answers = {arg("max_rating", Pattern("TOP")): "stars out of TOP; leave out any above it"}
        answers[arg("values", "counts")] = "counts; any above 0 is a like"
        answers[arg("values", "none")] = "neither; every pair is a like"
        question = f"the highest value is {high:.10g}, {doubt}"
        raise pairs.table.ask(question, answers | any_cut, int(pairs.values.argmax()))
    span = f"{'counts' if top == NO_TOP else 'ratings'} from {low:.10g} to {high:.10g}"
    like = f"is a like ({arg('min_rating')} sets the cut)"
    if cut is None and top == NO_TOP:
        return LikeRule(f"{span}; any count above 0 {like}")
    if cut is None:
        cut = 4 if top == 5 else top * 3 / 4
        like = f"of {top:g} {like}"
    return LikeRule(f"{span}; {cut:g} or more {like}", cut, top * 2 / 5, top, zeros_in_doubt)


def _stated_kind(pairs: Pairs) -> str:
    """The kind of value that a file's heading or its yes/no words indicate, or "" if none."""
    table, k = pairs.table, pairs.choice.value
    assert k is not None
    if table.options.yes or not any(map(NUMBER.fullmatch, table.sample(k))):
        return "yes or no"
    kinds = {"stars": STARS, "counts": COUNTS, "labels": LABEL}
    return next((kind for kind in kinds if heading_is(table.heading(k), kinds[kind])), "")


def _top_of_scale(values: Array, pairs: Pairs) -> tuple[float, str]:
    """Return the top of the rating scale, and a reason to doubt it ("" if there is none)."""
    options, kind = pairs.table.options, _stated_kind(pairs)
    if options.values == "counts":
        return NO_TOP, ""
    if options.max_rating or kind == "yes or no":
        return options.max_rating or 1, ""
    if kind == "counts" and not options.values:
        return NO_TOP, _doubt_about_total(pairs)
    stars = "stars" in (options.values, kind) or not options.need_likes
    heading = pairs.table.heading(pairs.choice.value)
    stated = re.findall(r"\D(\d+)", heading[:100])[-1:]  # the 10 of Rating (1-10)

    def many(above: float, share: float) -> bool:
        """Whether at least two values, and at least this share of them, exceed `above`."""
        return bool(np.sum(values > above) >= max(2, share * len(values)))

    # In a shorter file, values that are all 0 or 1 could be low stars.
    long_enough = len(values) > (3 if stars or options.columns else 2)
    if long_enough and not stated and np.isin(values, (0, 1)).all():
        return 1, ""
    # Large values are counts if they vary. A few close ones, such as 998 and 999, may be codes.
    if not stars and many(100, 0.1) and np.ptp(values[values > 100]) > 10:
        return NO_TOP, _doubt_about_total(pairs)
    high, top = values.max(), 10 if many(5, 1 / 3) else 5
    if stars and many(10, 1 / 3):  # a wider scale, whose top need not be known to predict stars
        plain = not options.need_likes and high <= 100 and np.ptp(values[values > 10]) > 1
        return math.ceil(high), "" if plain else "but what is the top of the scale?"
    if high > top or stated not in ([], [str(top)]):
        return top if stars or high <= 10 else NO_TOP, "but what is the top of the scale?"
    if not options.need_likes:
        return top, ""
    if np.mean(values > top - 1) <= 0.01 or (long_enough and not many(1, 0)):
        return top, f"and too few values show that {top} is the top"
    mostly_low = np.mean(values <= 1) > 0.5 or (len(values) >= 20 and np.mean(values <= 2) > 0.6)
    if not stars and (top == 10 or (mostly_low and long_enough) or (values % 0.5).any()):
        return top, "but nothing says that the values are stars"
    return top, ""


def _doubt_about_total(pairs: Pairs) -> str:
    """Return a doubt if one row looks like a total: the sum of the rest, under an id of its own."""
    r, users = int(pairs.values.argmax()), pairs.left.codes
    is_sum = len(users) > 2 and math.isclose(2 * pairs.values[r], pairs.values.sum())
    by_chance = pairs.values[r] <= 10 and pairs.left.texts[users[r]].lower() != "total"
    doubt = "the sum of the others. If it is a total, delete its row"
    return doubt if is_sum and not by_chance and np.sum(users == users[r]) == 1 else ""
