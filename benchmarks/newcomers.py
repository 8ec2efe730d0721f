"""Measure the newcomers' lists on users whom RSGAN never saw: python benchmarks/newcomers.py

Half of these users choose the constants. The other half give the table in docs/recommend.md.
"""

import argparse
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import vstack

from rsgan_np import backend, load_dataset
from rsgan_np.arrays import Array, Sparse, binary, binary_matrix, row_of, row_sizes
from rsgan_np.data.catalogue import NAMES
from rsgan_np.data.dataset import Dataset
from rsgan_np.evaluation.metrics import list_metrics
from rsgan_np.registry import build_model
from rsgan_np.serving.newcomers import (
    FRIEND_WEIGHT,
    LOUDEST,
    RATE,
    fold_in,
    newcomer_scores,
    newcomer_voters,
)

GIVEN, FEWEST_LIKES, HELD_SHARE = 3, 10, 0.2
RATES, FRIEND_WEIGHTS = (0.5, 1.0, 2.0, 4.0), (0.0, 0.25, 1.0)
LIMITS = 0.25, 1.0, 4.0, 16.0
CASES = (False, False), (False, True), (True, False), (True, True)  # (likes, friends) given


class Newcomers:
    """Some held-out users, with GIVEN random likes to tell. Their other likes are the truth."""

    def __init__(self, data: Dataset, users: Array, kept: Array, rng: np.random.Generator) -> None:
        given = [rng.choice(row_of(data.likes, user), GIVEN, replace=False) for user in users]
        self.rows = np.arange(len(users), dtype=np.int32)
        self.given = binary_matrix(self.rows.repeat(GIVEN), np.ravel(given), (len(users), data.n))
        self.truth = binary(data.likes[users] - self.given)
        self.friends = binary(data.links[users][:, kept])

    def measure(self, scores: Array) -> dict[str, Array]:
        """No case may list the given likes, told or not, so that all cases have the same task."""
        top = backend.top_k(np.array(scores, np.float32, order="C"), self.given, self.rows, 10)
        return list_metrics(top, self.truth, 10)

    def each(self, case: tuple[bool, bool]) -> list[tuple[Sparse, Sparse]]:
        """What each newcomer tells in this case: their likes and their friends."""
        likes, friends = binary(self.given * case[0]), binary(self.friends * case[1])
        return [(likes[[b]], friends[[b]]) for b in self.rows]

    def vectors(self, model: Any, case: tuple[bool, bool], *constants: float) -> Array:
        return np.array([fold_in(model, *told, *constants) for told in self.each(case)])


def choose(model: Any, newcomers: Newcomers) -> None:
    """Print how good the lists are with each pair of constants."""

    def ndcg(rate: float, friend_weight: float, loudest: float) -> str:
        values = []
        for case in CASES[1:]:
            p, told = newcomers.vectors(model, case, rate, friend_weight), newcomers.each(case)
            voters = vstack(
                [newcomer_voters(model, x, *y, loudest) for x, y in zip(p, told, strict=True)]
            )
            scores = model.tally.scores(p, model.params["Q"], voters)
            values.append(newcomers.measure(scores)["ndcg@10"])
        return f"{np.mean(values):.4f}"

    print(f"{len(newcomers.rows)} users; mean NDCG@10 with likes, with friends and with both")
    for rate, weight in product(RATES, FRIEND_WEIGHTS):
        print(f"rate {rate:<4} friend weight {weight:<4}", ndcg(rate, weight, LOUDEST))
    for loudest in LIMITS:
        print(f"loudest vote {loudest:<6}", ndcg(RATE, FRIEND_WEIGHT, loudest))


def only(data: Dataset, users: Array) -> Dataset:
    """The data as if no one else existed."""
    rows: dict[str, Sparse] = {
        name: binary(getattr(data, name)[users]) for name in ("likes", "dislikes", "known")
    }
    links = binary(data.links[users][:, users])
    return replace(
        data,
        stars=None,
        times=None,
        links=links,
        user_ids=[data.user_ids[u] for u in users],
        **rows,
    )


def print_row(label: str, metrics: dict[str, Array]) -> None:
    columns = metrics["precision@10"], metrics["ndcg@10"]
    cells = (f"{x.mean():.3f} ± {x.std(ddof=1) / len(x) ** 0.5:.3f}" for x in columns)
    print(f"| {label} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", nargs="?", choices=NAMES, default="lastfm")
    parser.add_argument("--choose", action="store_true", help="search for the constants instead")
    args = parser.parse_args()
    data, rng = load_dataset(args.dataset), np.random.default_rng(0)
    eligible = np.flatnonzero(row_sizes(data.likes) >= FEWEST_LIKES)
    held = rng.permutation(eligible)[: int(HELD_SHARE * len(eligible))]
    kept = np.setdiff1d(np.arange(data.m), held)
    choosing, reporting = (Newcomers(data, half, kept, rng) for half in np.array_split(held, 2))
    model = build_model("rsgan", args.dataset).fit(only(data, kept))

    if args.choose:
        choose(model, choosing)
        return
    R, friends = model.data.likes, reporting.friends
    print(
        f"trained on {len(kept):,} users; {len(reporting.rows)} newcomers, with a median of "
        f"{np.median(row_sizes(friends)):g} friends ({np.sum(row_sizes(friends) == 0)} have none); "
        f"rate {RATE}, friend weight {FRIEND_WEIGHT}\n"
    )
    print("| Method | Likes given | Friends given | P@10 | NDCG@10 |\n|---|--:|---|--:|--:|")
    popularity = np.tile(R.sum(axis=0) / (len(kept) + 1), (len(reporting.rows), 1))  # under 1
    print_row("Popularity | 0 | no", reporting.measure(popularity))
    counted = (friends @ R).toarray() + popularity
    print_row("Friends' items, counted | 0 | yes", reporting.measure(counted))
    for case in CASES:
        given = f"{GIVEN * case[0]} | {'yes' if case[1] else 'no'}"
        alone = reporting.vectors(model, case) @ model.params["Q"].T
        print_row(f"Vector alone | {given}", reporting.measure(alone))
        if any(case):
            whole = np.array([newcomer_scores(model, *told)[0] for told in reporting.each(case)])
            print_row(f"Vector and vote | {given}", reporting.measure(whole))


if __name__ == "__main__":
    main()
