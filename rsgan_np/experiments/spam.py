"""The study of fake accounts: real attacks on the training data, and who then gets the spam."""

from dataclasses import replace
from typing import Any

import numpy as np

from rsgan_np.arrays import Array, binary, row_sizes
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split
from rsgan_np.evaluation.protocol import Result
from rsgan_np.experiments.results import Folds, shared, values
from rsgan_np.experiments.tables import NOTHING
from rsgan_np.model.impostors import ALL, Recipe, enlarged, with_impostors

# The vote trains against recipes like these nine.
USUAL = {
    "rare1": Recipe(1, 1),
    "rare3": Recipe(1, 3),
    "clone": Recipe(1, ALL),
    "rare1 x3": Recipe(3, 1),
    "rare3 x3": Recipe(3, 3),
    "clone x3": Recipe(3, ALL),
    "mixed x5": Recipe(5, 5, other=5, popular=10),
    "ring x3": Recipe(3, 3, ring=True),
    "following ring x3": Recipe(3, ALL, ring=True, follow=True),
}
# It never meets these: they seek out no rare item, and have more padding or more accounts.
UNSEEN = {
    "padded": Recipe(1, 0, other=15, popular=30, follow=True),
    "crowd x8": Recipe(8, 0, other=6, popular=3, ring=True),
}
USERS_PER_VICTIM, MOST_VICTIMS = 75, 50  # of one recipe
FEWEST_LIKES = 5  # of a victim, in training
TOP = 10


def attacked(
    data: Dataset, split: Split, recipes: dict[str, Recipe], rng: np.random.Generator
) -> tuple[Dataset, Split, Array]:
    """The data and split with impostors in training, and each recipe's victims (recipes, each).

    The impostors copy no test pair, and are never tested.
    """
    seen = binary(split.train + split.validation)
    users = rng.permutation(np.flatnonzero(row_sizes(seen) >= FEWEST_LIKES)).astype(np.int32)
    each = min(max(data.m // USERS_PER_VICTIM, 1), MOST_VICTIMS, len(users) // len(recipes))
    victims = users[: each * len(recipes)]
    plans = [recipe for recipe in recipes.values() for _ in range(each)]
    fake, _ = with_impostors(replace(data, likes=seen), victims, plans, rng)
    shape = fake.likes.shape
    likes = binary(fake.likes + enlarged(data.likes, shape))
    validation, test = enlarged(split.validation, shape), enlarged(split.test, shape)
    other = None if split.other is None else enlarged(split.other, shape)
    split = Split(binary(fake.likes > validation), validation, test, other, split.task, likes.nnz)
    return replace(fake, likes=likes), split, victims.reshape(len(recipes), each)


def exposure(names: list[str], victims: Array, result: Result) -> dict[str, Any] | None:
    """The share of each recipe's victims who have their spam among their TOP best items."""
    if not victims.size:
        return None
    model, n = result.model, result.model.data.n
    top = model.top_items(victims.ravel(), TOP, model.data.likes)
    got = (top == np.arange(n - victims.size, n)[:, None]).any(axis=1).reshape(victims.shape)
    shares = dict(zip(names, got.mean(axis=1).tolist(), strict=True))
    return {"shares": shares, "victims": victims.ravel().tolist()}


def spam_cell(folds: Folds, *recipes: str) -> str:
    """The mean exposure over the folds, to these recipes or else to all."""
    found = values(folds, "spam", "shares")
    shares = [share for fold in found for x, share in fold.items() if x in (recipes or fold)]
    return f"{100 * np.mean(shares):.1f}" if shares else NOTHING


def others_lose(clean: Folds, attacked: Folds, metric: str) -> str:
    """How much of the metric the users who are not victims lose by the attack, as a percentage."""
    totals = np.zeros(2)
    for pair in zip(*(row.values() for row in shared(clean, attacked)), strict=True):
        victims = pair[1].details.get("spam", {}).get("victims", [])
        totals += [run.by_user[metric][~np.isin(run.users, victims)].sum() for run in pair]
    return f"{100 * (1 - totals[1] / totals[0]):.1f}" if totals[0] else NOTHING
