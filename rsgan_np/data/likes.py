"""The rule that turns a column of ratings or counts into likes and dislikes."""

from typing import Literal, TypeAlias

import numpy as np

from rsgan_np.arrays import Array
from rsgan_np.errors import InputError

Scale: TypeAlias = Literal["stars", "counts"]


def guess_scale(values: Array) -> Scale:
    """Counts run past 10, or are mostly ones. A column that ends at 5 is always stars."""
    top = values.max()
    return "counts" if top > 10 or (top != 5 and np.mean(values == 1) > 0.5) else "stars"


def like_rule(
    values: Array | None, scale: Scale | None, min_rating: float | None, source: str
) -> tuple[float, float, str]:
    """Return the lowest like, the highest dislike, and the rule in words."""
    if values is None:
        if min_rating is not None:
            raise InputError(f"{source} has no rating column, so --min-rating cannot apply")
        return 1, -np.inf, "no rating column, so every pair is a like"
    low, high = values.min(), values.max()
    scale = scale or guess_scale(values)
    top = np.ceil(high)
    dislike = top * 2 / 5  # 1 and 2 of 5
    seen = f"{'ratings' if scale == 'stars' else 'counts'} from {low:.10g} to {high:.10g}"
    if min_rating is not None:
        rule = f"{seen}; {min_rating:g} or more is a like, as asked"
        return min_rating, dislike if scale == "stars" else np.inf, rule
    if scale == "counts":
        rule = f"{seen}; any count above 0 is a like (--min-rating sets a cut)"
        return np.nextafter(0, 1), -np.inf, rule
    if top > 10 or top <= 0:
        raise InputError(f"{source} has {seen}: no star scale. Set the lowest like: --min-rating")
    cut = 4 if top == 5 else top * 3 / 4  # the top quarter, or so
    return cut, dislike, f"{seen}; {cut:g} or more of {top:g} is a like (--min-rating sets the cut)"
