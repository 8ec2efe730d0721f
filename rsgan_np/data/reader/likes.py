"""The rule that turns ratings or counts into likes and dislikes.

A flag or a heading says what the values are. Without either, only a few plain kinds are read. Each
kind needs at least two rows that no other kind allows, so no single row can change the rule.
"""

import math
from typing import NamedTuple

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.data.reader.headings import COUNTS, STARS, Layout, says, stated_top
from rsgan_np.data.reader.pairs import Pairs
from rsgan_np.errors import InputError, Pattern, arg

NO_TOP = math.inf  # the top of the scale of counts


class Rule(NamedTuple):
    lowest_like: float
    highest_dislike: float
    top: float
    words: str  # for the report
    unsettled: bool = False  # whether it has values of 0 or less that may mean "not rated"


EVERY_PAIR = Rule(-math.inf, -math.inf, NO_TOP, "no rating column, so every pair is a like")


def like_rule(files: list[Pairs], said: Layout) -> Rule:
    """One rule for all the files that have values."""
    valued = [(pairs, pairs.values) for pairs in files if pairs.values is not None]
    if not valued:
        if said.expects_values and said.values != "none":
            raise InputError(
                f"{files[0].table.source} has no ratings. Name them in {arg('columns')}"
            )
        return EVERY_PAIR
    values = np.concatenate([values for _, values in valued])
    low, high = values.min(), values.max()

    def ask(question: str, answers: dict[str, str], value: float) -> InputError:
        pairs, own = next((pairs, own) for pairs, own in valued if value in own)
        return pairs.table.ask(question, answers, int(np.argmax(own == value)))

    top, doubt = _top(values, valued[0][0], said)
    cut, any_cut = said.min_rating, {arg("min_rating", Pattern("X")): "X or more is a like"}
    unrated = {arg("unrated", f"{low:g}"): "it means not rated"}
    if low < 0 and said.need_likes and cut is None:
        raise ask(f"{low:g} is negative", unrated | any_cut, low)
    if not said.need_likes and _may_be_unrated(low, top, said):
        marks = {arg("unrated", "none"): "it is a mark, like every other number"}
        raise ask(f"is {low:g} a mark, or does it mean not rated?", unrated | marks, low)
    if doubt and (cut is None or not said.need_likes):
        answers = {
            arg("max_rating", Pattern("TOP")): "stars out of TOP; leave out any row above it",
            arg("values", "counts"): "counts; any above 0 is a like",
            arg("values", "none"): "neither; every pair is a like",
        }
        raise ask(doubt, answers | any_cut, high)
    highest_dislike = -math.inf if top == NO_TOP and cut is None else top * 2 / 5
    words = f"{'counts' if top == NO_TOP else 'ratings'} from {low:.10g} to {high:.10g}; "
    if cut is not None:
        words += f"{cut:g} or more is a like, as asked"
    else:
        cut = math.ulp(0) if top == NO_TOP else 4 if top == 5 else top * 3 / 4
        words += "any count above 0" if top == NO_TOP else f"{cut:g} or more of {top:g}"
        words += f" is a like ({arg('min_rating')} sets the cut)"
    return Rule(cut, highest_dislike, top, words, _may_be_unrated(low, top, said))


def _may_be_unrated(low: float, top: float, said: Layout) -> bool:
    return low <= 0 and top not in (1, NO_TOP) and not said.unrated


def _top(values: Array, pairs: Pairs, said: Layout) -> tuple[float, str]:
    """The top of the scale, and any reason to ask before it is used."""
    heading = pairs.table.heading(pairs.choice[2])
    if said.values == "counts":
        return NO_TOP, ""
    if said.max_rating or pairs.worded:
        return said.max_rating or 1, ""
    if says(heading, COUNTS) and not said.values:
        return NO_TOP, _total(pairs)
    stars = said.values == "stars" or says(heading, STARS) or not said.need_likes
    stated = stated_top(heading) if stars else None

    def many(above: float, share: float) -> bool:
        return bool(np.sum(values > above) >= max(2, share * len(values)))

    long_enough = len(values) > (3 if stars or said.columns else 2)  # fewer ones may be low stars
    if long_enough and not stated and np.isin(values, (0, 1)).all():
        return 1, ""
    if not stars and many(100, 0.1) and np.ptp(values[values > 100]):
        return NO_TOP, _total(pairs)
    top, high = stated or (10 if many(5, 1 / 3) else 5), values.max()
    if high > top:
        doubt = f"the values run up to this {high:.10g}. Is it a slip, or what is their scale?"
        any_scale = not said.need_likes and not stated and many(10, 1 / 3)
        return math.ceil(high) if stars or high <= 10 else NO_TOP, "" if any_scale else doubt
    if stated or not said.need_likes:  # to predict stars, their top need not be known
        return top, ""
    if np.mean(values > top - 1) <= 0.01 or (long_enough and not many(1, 0)):
        return (
            top,
            f"the highest value is {high:.10g}, and too few values show that {top} is the top",
        )
    mostly_low = np.mean(values <= 1) > 0.5 or (len(values) >= 20 and np.mean(values <= 2) > 0.6)
    if not stars and (top == 10 or (mostly_low and long_enough) or (values % 0.5).any()):
        return top, f"nothing says that the values, which run up to {high:.10g}, are stars"
    return top, ""


def _total(pairs: Pairs) -> str:
    """The doubt about a count that is the sum of the others, from a user who has no other row."""
    assert pairs.values is not None
    r, users = int(pairs.values.argmax()), pairs.left.codes
    is_sum = len(users) > 2 and math.isclose(2 * pairs.values[r], pairs.values.sum())
    by_chance = pairs.values[r] <= 10 and pairs.left.at(r).lower() != "total"
    doubt = "this count is the sum of the others. If it is a total, delete its row"
    return doubt if is_sum and not by_chance and np.sum(users == users[r]) == 1 else ""
