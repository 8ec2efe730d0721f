"""Marking lesson 9: the kernels."""

from functools import partial

import numpy as np

from rsgan_np.arrays import Array, binary
from rsgan_np.exercises.marking import Exercise, Prediction

BOB_AND_CAT = binary(np.array([[1, 1, 1, 0], [0, 0, 1, 1]]))
LIKES = binary(np.array([[0, 0, 1, 1, 1], [0, 1, 1, 0, 0], [1, 0, 1, 1, 0], [0, 0, 0, 1, 1]]))


def rank_cases(rng: np.random.Generator) -> list[tuple]:
    example = [(np.array([1, 2, 5]), rank) for rank in (2, 0, 1, 3, 4)]
    drawn = [(np.sort(rng.permutation(30)[:12]), rank) for rank in rng.permutation(18)[:4].tolist()]
    return [
        *example,
        *drawn,
        (np.arange(4), 0),
        (np.arange(0), 3),
        (np.array([7, 2 * 10**9]), 10**9),
    ]


def nth_missing(row: Array, rank: int) -> int:
    """Step over the row's items one at a time, which needs no search."""
    for item in row:
        rank += item <= rank
    return rank


def gather_cases(rng: np.random.Generator) -> list[tuple]:
    return [
        (np.array([0.75, 0.25]), BOB_AND_CAT.indptr, BOB_AND_CAT.indices, np.array([0]), 4),
        (rng.uniform(0.1, 0.5, 4) * [1, 0, 1, 1], LIKES.indptr, LIKES.indices, np.array([3]), 5),
    ]


def gathered(*case: Array, add: bool = True, mask: bool = True) -> tuple:
    """The right answer by default. Each keyword argument introduces one common mistake."""
    v, indptr, indices, masked, _ = case
    w: dict[int, float] = {}
    for item, weight in zip(indices, np.repeat(v, np.diff(indptr)), strict=True):
        if weight > 0 and not (mask and item in masked):
            w[item] = add * w.get(item, 0) + weight
    return list(w), list(w.values())


def scatter_cases(rng: np.random.Generator) -> list[tuple]:
    items, dw = np.array([[2, 4], [0, 1], [3, 2]]), rng.normal(size=(3, 2))
    return [(dw[:B], items[:B], LIKES.indptr, LIKES.indices, 5) for B in (1, 3)]


def scattered(dw: Array, items: Array, indptr: Array, indices: Array, n: int) -> Array:
    by_item = np.zeros((len(dw), n))
    np.put_along_axis(by_item, items, dw, axis=1)
    return np.add.reduceat(by_item[:, indices], indptr[:-1], axis=1)


def amdahl() -> tuple[str, str]:
    left = 25 + 75 / 100
    return f"{100 / left:.0f}", f"100 seconds become {left}"


EXERCISES = [
    Exercise(
        "nth_missing",
        ("item",),
        rank_cases,
        nth_missing,
        "Case 1 is the lesson's example. Count the k with row[k] - k <= rank; equality counts.",
        {
            "Compare the rank with row[k] - k, not with row[k].": lambda row, rank: (
                rank + np.sum(row <= rank)
            )
        },
        tolerance=0,
    ),
    Exercise(
        "gather_row",
        ("items", "w"),
        gather_cases,
        gathered,
        "Case 1 is the lesson's table. In case 2 one friend has the weight 0.",
        {
            "An item that two friends have gets both weights.": partial(gathered, add=False),
            "A masked item must not enter the list.": partial(gathered, mask=False),
        },
    ),
    Exercise(
        "scatter_rows",
        ("dv",),
        scatter_cases,
        scattered,
        "What is in the scratch array when the second user's turn begins?",
    ),
    Prediction(
        "worth_compiling",
        ("4", "25", "75"),
        amdahl,
        "Let the run take 100 seconds. How many are left?",
    ),
]
