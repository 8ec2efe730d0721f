"""The rule that turns a column of ratings or counts into likes and dislikes.

The rule depends on the top of the scale, which the input never states. It is read from the
values, and used only if leaving out any one of them would give the others the same likes. So
two inputs that differ in one row agree on all other rows, or one of them is a question.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.errors import arg

FIRM = 20  # the rows that must reach a top other than 5 or 10 before it is believed
COUNTS = math.inf  # the "top" of values that are no stars
ABOVE_ZERO = math.ulp(0)


class Rule(NamedTuple):
    lowest_like: float
    highest_dislike: float
    zero_is_unrated: bool
    top: float  # of the scale of stars, or COUNTS
    words: str  # for the report
    doubt: str = ""  # why the rule may not be used without asking

    @property
    def stars(self) -> bool:
        return self.top != COUNTS


EVERY_PAIR = Rule(-math.inf, -math.inf, False, COUNTS, "no rating column, so every pair is a like")


def like_rule(
    values: Array,
    scale: str | None,
    min_rating: float | None = None,
    max_rating: float | None = None,
    need_likes: bool = True,
) -> Rule:
    """`scale` is what a heading or the caller says of the values: see `Pairs`."""
    low, high = values.min(), values.max()
    doubt = ""
    if max_rating or scale in ("counts", "yes or no"):
        top = max_rating or (COUNTS if scale == "counts" else 1)
    else:
        top, doubt = _read_top(values, scale, need_likes)
    if top == COUNTS and scale == "stars":
        top = math.ceil(high)
    if low < 0 and need_likes:
        doubt = f"{low:g} is negative"
    stars, unrated = top != COUNTS, low >= 0 and top != 1
    seen = f"{'ratings' if stars else 'counts'} from {low:.10g} to {high:.10g}"
    if stars and unrated and low == 0:
        seen += ", where 0 is not rated"
    if min_rating is not None:
        words = f"{seen}; {min_rating:g} or more is a like, as asked"
        return Rule(min_rating, top * 2 / 5, unrated, top, words)
    cut = _lowest_like(top)
    words = f"{cut:g} or more of {top:g}" if stars else "any count above 0"
    if top == 1 and np.isin(values, (0, 1)).all():
        words = "a 1, or a yes,"
    words = f"{seen}; {words} is a like ({arg('min_rating')} sets the cut)"
    return Rule(cut, top * 2 / 5 if stars else -math.inf, unrated, top, words, doubt)


def _lowest_like(top: float) -> float:
    return ABOVE_ZERO if top == COUNTS else 4 if top == 5 else top * 3 / 4


def _top(tally: Counter[float], scale: str | None) -> float:
    """The likeliest top of the scale, given how often each value occurs."""
    high, rows = math.ceil(max(tally, default=0)), tally.total()
    if high <= 1 and rows > (2 if scale in ("stars", "chosen") else 1):
        return 1
    if high > 10 or (scale != "stars" and tally[1] > max(2, rows / 2)):
        return COUNTS
    if sum(count for value, count in tally.items() if value > high - 1) >= FIRM:
        return high
    return 5 if high <= 5 else 10


def _read_top(values: Array, scale: str | None, need_likes: bool) -> tuple[float, str]:
    """The top of the scale, and any reason to doubt it."""
    # Every cut is a multiple of 1/4, so few kinds of value need telling apart.
    ordered = np.sort(np.clip((np.floor(4 * values) + np.ceil(4 * values)) / 8, 0, 11))
    labelled, rows, high = scale == "stars", len(values), values.max()

    def tally_of(part: Array) -> Counter[float]:
        return Counter(dict(zip(*np.unique(part, return_counts=True), strict=True)))

    tally = tally_of(ordered)
    top = _top(tally, scale)
    past_five = values[values > 5]  # among stars, these may be slips or a code such as 99
    most = rows / 3 if len(np.unique(past_five)) <= 3 else rows / 20
    strays = max(1, len(past_five) if 0 < len(past_five) < most else rows // 100)
    fewer = [tally_of(ordered[:-strays]), *(tally - Counter([value]) for value in tally)]
    for rest in fewer if need_likes or high > 5 else []:
        other = _top(rest, scale)
        if any((value >= _lowest_like(top)) != (value >= _lowest_like(other)) for value in rest):
            if rest is not fewer[0]:
                return top, f"values that run up to {high:.10g} may be stars or counts"
            few = f"this {high:.10g} is one of very few values that decide which others are likes"
            return other if high > 5 else top, few
    if not need_likes:
        return top, ""
    if top == COUNTS:
        unsure = labelled or high == 5
        return top, f"values that run up to {high:.10g} may be stars or counts" if unsure else ""
    if high <= top - 1:
        return top, f"the highest value is {high:.10g}, and the scale may end there or go higher"
    if labelled or np.isin(values, (0, 1)).all():
        return top, ""
    # Stars come in halves, and people give more high ones than low ones.
    low_share = np.mean(values[values > 0] <= top * 2 / 5)
    unlike_stars = (values % 0.5).any() or (rows >= FIRM and low_share > 0.6)
    if unlike_stars or (scale == "unfamiliar" and np.median(values) < _lowest_like(top)):
        return top, f"nothing says that the values, which run up to {high:.10g}, are stars"
    return top, ""
