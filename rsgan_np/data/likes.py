"""The rule that turns a column of ratings or counts into likes and dislikes.

The rule depends on the top of the scale, which the input never states. It is read from the
values, and used only if leaving out any one of them would give the others the same likes. So
two inputs that differ in one row agree on all other rows, or one of them is a question.
"""

import math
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
    if scale == "counts":
        top = COUNTS
    elif max_rating or scale == "yes or no":
        top = max_rating or 1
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


def _top(values: Array, scale: str | None) -> float:
    """The likeliest top of the scale."""
    high, rows = math.ceil(values.max(initial=0)), len(values)
    if high <= 1 and rows > (2 if scale in ("stars", "chosen") else 1):  # fewer may be low stars
        return 1
    if high > 10 or (scale != "stars" and high != 5 and _mostly_ones(values)):
        return COUNTS
    if np.sum(values > high - 1) >= FIRM:
        return high
    return 5 if high <= 5 else 10


def _mostly_ones(values: Array) -> bool:
    return bool(np.sum(values == 1) > max(2, len(values) / 2))


def _read_top(values: Array, scale: str | None, need_likes: bool) -> tuple[float, str]:
    """The top of the scale, and any reason to doubt it."""
    values = np.sort(values)
    top, high = _top(values, scale), values[-1]
    stars_or_counts = f"values that run up to {high:.10g} may be stars or counts"

    def changes_likes(rest: Array) -> bool:
        other = _top(rest, scale)
        return bool(np.any((rest >= _lowest_like(top)) != (rest >= _lowest_like(other))))

    usual = values[: -_strays(values)]
    if (need_likes or high > 5) and high not in usual and changes_likes(usual):
        few = f"this {high:.10g} is one of very few values that decide which others are likes"
        return _top(usual, scale) if high > 5 else top, few
    if not need_likes:
        return top, ""
    # `_top` tells only three kinds of row apart: the highest, the ones, and the others.
    rows = -1, np.argmax(values == 1), np.argmax(values != 1)
    if any(changes_likes(np.delete(values, r)) for r in rows):
        return top, stars_or_counts
    if top == COUNTS:
        return top, stars_or_counts if scale == "stars" else ""
    if high <= top - 1:
        return top, f"the highest value is {high:.10g}, and the scale may end there or go higher"
    if scale == "stars" or np.isin(values, (0, 1)).all() or _look_like_stars(values, top, scale):
        return top, ""
    return top, f"nothing says that the values, which run up to {high:.10g}, are stars"


def _strays(values: Array) -> int:
    """How many of the highest values may be slips, or a code such as 99."""
    past_five = values[values > 5]
    are_strays = 0 < len(past_five) < len(values) / 3 and len(np.unique(past_five)) <= 3
    return len(past_five) if are_strays else max(1, len(values) // 100)


def _look_like_stars(values: Array, top: float, scale: str | None) -> bool:
    """Stars come in halves, and people give more high ones than low ones."""
    if top == 1 or (values % 0.5).any():
        return False
    if scale == "unfamiliar":  # it may be a rank, a price or a weekday
        return bool(np.median(values) >= _lowest_like(top))
    mostly_low = np.mean(values[values > 0] <= top * 2 / 5) > 0.6
    return not (mostly_low and (len(values) >= FIRM or _mostly_ones(values)))
