"""`tune`: one budget, a seed that decides, and no look at test. Also the seam for other tasks."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

from rsgan_np import InputError, as_dataset, compare, evaluate, run_protocol, split, tune
from rsgan_np.arrays import binary
from rsgan_np.baselines.bpr import BPR
from rsgan_np.baselines.ease import EASE
from rsgan_np.data.toy import toy
from rsgan_np.evaluation.protocol import Result
from rsgan_np.evaluation.spaces import default_space
from rsgan_np.evaluation.task import Task
from rsgan_np.registry import NAMES, build_model

DATA = toy()
SPLIT = split(DATA)


def test_a_grid_finds_the_best_on_validation():
    penalties = [1, 3, 500]
    scores = [run_protocol(EASE(penalty=x), DATA, SPLIT).validation["mrr@10"] for x in penalties]
    found = tune(
        "ease", DATA, space={"penalty": penalties}, search="grid", metric="mrr@10", workers=1
    )
    assert [trial["mrr@10"] for trial in found.trials] == sorted(scores, reverse=True)
    assert (
        found.model.requested.penalty == found.settings["penalty"] == penalties[np.argmax(scores)]
    )
    assert found.score == max(scores) and not hasattr(found.model, "params")


def test_one_budget_for_all_and_the_seed_decides():
    def tried(seed):
        found = tune(["ease", BPR(epochs=2), "popular"], DATA, budget=4, seed=seed, workers=1)
        return {label: tuning.trials for label, tuning in found.items()}

    first = tried(0)
    assert first == tried(0) != tried(1)
    assert [len({str(t) for t in trials}) for trials in first.values()] == [4, 4, 1]
    assert EASE().settings.penalty in [trial["penalty"] for trial in first["ease"]]


def test_test_pairs_play_no_part():
    half = binary(SPLIT.test.multiply(np.arange(DATA.n) % 2))
    R = SPLIT.train + SPLIT.validation + half
    worlds = (DATA, SPLIT), (replace(DATA, likes=R, known=R), replace(SPLIT, test=half))
    a, b = (tune(BPR(epochs=2), *world, budget=3, workers=1).trials for world in worlds)
    assert a == b


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("popular", "seed-counts")])
def test_every_model_has_a_space_around_its_own_values(name):
    model = build_model(name)
    space, own = default_space(model, DATA), model.requested.resolved(DATA)
    assert np.prod([len(values) for values in space.values()], dtype=float) >= 20
    assert all(values[0] <= getattr(own, key) <= values[-1] for key, values in space.items())


def test_a_default_space_stays_under_a_settings_limit():
    assert 900 < max(default_space(BPR(negatives=900), DATA)["negatives"]) <= 1024


def test_a_failed_trial_is_listed_and_does_not_end_the_search():
    with pytest.warns(UserWarning, match="1 of BPR's 2 trials failed"):
        found = tune(BPR(epochs=5), DATA, space={"rate": [1e9, 0.1]}, workers=1)
    assert found.settings == {"rate": 0.1} and "rate" in found.trials[1]["error"]
    with pytest.raises(InputError, match="rate"):
        tune(BPR(epochs=5), DATA, space={"rate": [1e9]}, workers=1)


def test_a_model_with_nothing_to_search_is_not_passed_off_as_tuned():
    class Own(EASE):
        space = {}

    with pytest.warns(UserWarning, match="Own is tried only as it is"):
        assert len(tune(Own, DATA).trials) == 1
    with warnings.catch_warnings(action="error"):  # it has no setting that a space could name
        assert len(tune("popular", DATA).trials) == 1


class Distance(Task):
    """Another task, whose error is least at a penalty of 7, and which has no values by user."""

    metrics = ("error",)
    lower_is_better = True

    def run(self, model, data, split, refit):
        error = {"error": abs(model.requested.penalty - 7)}
        return Result(model, 1, [], error, error, 0.0, np.empty(0, int), {})


def test_another_task_goes_through_tune_and_compare():
    space = {"ease": {"penalty": np.arange(1, 12)}}
    found = tune(["ease"], DATA, space=space, task=Distance(), workers=1)
    assert found["ease"].settings == {"penalty": 7}
    table = compare({"plain": EASE(penalty=9)} | found, DATA, task=Distance(), workers=1)
    assert table.rows()[1]["difference"] == -2 and "Lower is better" in table.note()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"space": {"penalt": [1]}}, "did you mean 'penalty'"),
        ({"space": {"penalty": 5}}, "a list of values"),
        ({"space": {"penalty": []}}, "no values"),
        ({"space": {"penalty": [5, -1]}}, "penalty must be"),
        ({"space": {"bpr": {"rate": [1]}}}, "no model 'bpr'"),
        ({"space": {"penalty": [1, 2, 3]}, "search": "grid", "budget": 2}, "3 points"),
        ({"search": "bayes"}, "search must be"),
        ({"budget": 0}, "budget must be"),
        ({"metric": "auc"}, "no metric"),
        ({"split": replace(SPLIT, validation=0 * SPLIT.test)}, "validation pairs"),
    ],
)
def test_mistakes_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        tune("ease", DATA, workers=1, **arguments)


def tuned_on(parts, model="ease"):
    return tune(model, DATA, parts, space={"penalty": [5, 500]}, workers=1)


def test_compare_tests_on_the_split_that_was_tuned_on():
    parts = split(DATA, fold=2, seed=7)
    found = tuned_on(parts)
    expected = run_protocol(EASE(**found.settings), DATA, parts, refit=True).test["ndcg@10"]
    for models in (
        {"ease": found},
        found,
        ["popular", found],
        {"ease": found.model.fresh(seed=1)},
        tuned_on(None, {"ease": found}),
    ):
        table = compare(models, toy(), workers=1)  # the data is loaded afresh
        assert table.values("ease", "ndcg@10").tolist() == [[expected]]
    assert found.split is parts


def test_pairs_that_chose_the_settings_are_refused_as_test():
    found, other = tuned_on(SPLIT), split(DATA, fold=1)
    seen = (SPLIT.train + SPLIT.validation).multiply(other.test).nnz
    for attempt in (
        lambda: compare(found, DATA, other),
        lambda: compare(["popular", found.model], DATA, folds=5),
        lambda: compare({"a": found, "b": tuned_on(other)}, DATA),
        lambda: run_protocol(found.model.fresh(), DATA, other),
        lambda: run_protocol(tuned_on(other, found).model, DATA, other),
        lambda: evaluate(found.model.fresh().fit(other.training_data(DATA)), other),
    ):
        with pytest.raises(InputError, match=f"tuned on {seen:,} of this split's"):
            attempt()


def test_tuned_settings_are_refused_on_reordered_data_and_allowed_on_other_data():
    found = tuned_on(SPLIT)
    pairs = [(DATA.user_ids[u], DATA.item_ids[i]) for u, i in np.transpose(DATA.likes.nonzero())]
    with pytest.raises(InputError, match="tuned on"):
        compare(found, as_dataset(pairs[::-1]))
    unrelated = toy(seed=1)  # its ids are the same, and so are some pairs, by chance
    assert compare(found, unrelated, folds=2, workers=1).values("ease", "ndcg@10").shape == (2, 1)
