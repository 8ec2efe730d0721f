"""A protocol that cannot leak, and that stops where validation says."""

from dataclasses import fields, replace

import numpy as np
import pytest
from scipy.sparse import csr_array, issparse

from rsgan_np import (
    InputError,
    Ratings,
    Split,
    as_dataset,
    evaluate,
    load,
    run_protocol,
    save,
    split,
)
from rsgan_np.arrays import binary, binary_matrix, row_sizes
from rsgan_np.baselines.bpr import BPR
from rsgan_np.baselines.popular import Popular
from rsgan_np.data.toy import toy
from rsgan_np.evaluation import protocol
from rsgan_np.interface.recommender import Progress, Recommender
from rsgan_np.registry import NAMES, build_model

DATA = toy()
SPLIT = split(DATA)
NOTHING = binary_matrix([], [], DATA.likes.shape)
QUICK = {"epochs": 2, "pretrain_epochs": 1, "generator_start": 1, "passes": 1}
QUICK |= {"seed_passes": 1, "walk_passes": 1, "hidden": 8, "factors": 8}


def world(test):
    """The data whose likes are SPLIT's training and validation pairs and these test pairs."""
    R = SPLIT.train + SPLIT.validation + test
    times = csr_array((np.ones(R.nnz), R.indices, R.indptr), R.shape)
    data = replace(DATA, likes=R, known=R, stars=5 * R, times=times, given={"test": test})
    return data, Split(SPLIT.train, SPLIT.validation, test)


@pytest.mark.parametrize("name", NAMES)
def test_test_pairs_change_nothing_that_any_model_learns(name):
    settings = vars(build_model(name).requested)
    model = build_model(name, **{key: QUICK[key] for key in QUICK.keys() & settings})
    half = binary(SPLIT.test.multiply(np.arange(DATA.n) % 2))
    a, b = (run_protocol(model, *world(test), refit=True) for test in (SPLIT.test, half))
    assert a.test != b.test
    assert (a.epoch, a.history) == (b.epoch, b.history)
    users = np.arange(DATA.m, dtype=np.int32)
    assert np.array_equal(a.model.scores(users), b.model.scores(users))


@pytest.mark.parametrize("refit", [False, True])
def test_no_field_of_the_data_holds_a_held_out_pair(refit):
    handed = []

    class Spy(Popular):
        def learn(self, data, rng):
            handed.append(data)
            return super().learn(data, rng)

    run_protocol(Spy(), *world(SPLIT.test), refit)
    assert len(handed) == 1 + refit
    for data, allowed in zip(handed, [SPLIT.train, SPLIT.train + SPLIT.validation], strict=False):
        assert data.given == {} and data.known.nnz == allowed.nnz
        for value in (getattr(data, field.name) for field in fields(data)):
            if issparse(value) and value.shape == allowed.shape:
                assert (binary(value) > allowed).nnz == 0


class PeaksAtTwo(Recommender):
    """Knows every pair in epoch 2, and none in the others."""

    def learn(self, data, rng):
        for self.epoch in 1, 2, 3:
            yield Progress("train", self.epoch, 3)

    def scores(self, users):
        return DATA.likes[users].toarray() * (self.epoch == 2)


@pytest.mark.parametrize("refit", [False, True])
def test_the_best_epoch_on_validation_is_kept(refit):
    result = run_protocol(PeaksAtTwo(), DATA, SPLIT, refit)
    assert result.epoch == result.model.epoch == 2
    assert result.test["ndcg@10"] == pytest.approx(1)  # so validation pairs were masked
    assert result.model.data.likes.nnz == SPLIT.train.nnz + refit * SPLIT.validation.nnz


@pytest.mark.parametrize(
    ("gains", "kept"), [([0.1, 0.12, 0.09], 1), ([0.5, -0.3, 0.1], 2), ([0.5], 2), ([0, 0], 2)]
)
def test_an_earlier_epoch_wins_only_by_more_than_chance(gains, kept):
    def check(values):
        return {"ndcg@10": values.mean()}, {"ndcg@10": values}

    last = np.full(len(gains), 0.4)
    assert protocol.epoch_to_keep({1: check(last + gains), 2: check(last)}) == kept


def test_with_no_validation_pairs_the_last_epoch_is_kept_and_training_runs_once():
    steps = []
    result = run_protocol(
        PeaksAtTwo(), DATA, replace(SPLIT, validation=NOTHING), True, steps.append
    )
    assert (result.epoch, result.validation, len(steps)) == (3, {}, 3)


def test_a_model_of_ratings_is_checked_for_its_curve_and_keeps_its_last_epoch():
    rng = np.random.default_rng(0)  # random ratings, so that training only overfits
    rows = [(f"u{u}", f"i{i}", rng.integers(1, 6)) for u, i in np.ndindex(20, 20)]
    data, model = as_dataset(rows, min_rating=4), build_model("ratings/factors", epochs=20)
    parts = split(data, task=Ratings())
    result = run_protocol(model, data, parts)
    assert result.epoch == 20 and result.validation == evaluate(result.model, parts.validation)
    assert result.history[-1]["validation_rmse"] == result.validation["rmse"]


def test_checks_are_few_and_on_one_sample_and_everyone_is_ranked_once(monkeypatch):
    monkeypatch.setattr(protocol, "CHECKED_USERS", 50)
    monkeypatch.setattr(protocol, "CHECKED_SCORES", 1000)
    asked = []

    class Counted(BPR):
        def top_items(self, users, k, mask):
            asked.append(list(users))
            return super().top_items(users, k, mask)

    for parts, last in (SPLIT, SPLIT.test), (replace(SPLIT, test=NOTHING), SPLIT.validation):
        asked.clear()
        run_protocol(Counted(epochs=40), DATA, parts)
        assert asked[:-1] == [asked[0]] * 4 and len(asked[0]) == 50
        assert asked[-1] == list(np.flatnonzero(row_sizes(last)))


def test_results_share_nothing_and_the_callers_model_is_untouched():
    model = BPR(epochs=2)
    first = run_protocol(model, DATA, SPLIT, refit=True)
    run_protocol(model, DATA, split(DATA, fold=1), refit=True)
    assert not hasattr(model, "params")
    assert evaluate(first.model) == first.test


def test_evaluate_repeats_the_figures_of_a_run():
    result = run_protocol(BPR(epochs=3), DATA, SPLIT)
    model = result.model
    assert evaluate(model) == evaluate(model, SPLIT) == evaluate(model, SPLIT.test) == result.test
    assert evaluate(model, SPLIT.validation) == result.validation
    assert result.by_user["ndcg@10"].mean() == result.test["ndcg@10"]


def test_a_saved_run_keeps_its_figures_and_recommends_nothing_from_the_input(tmp_path):
    result = run_protocol(PeaksAtTwo(), DATA, SPLIT)  # which would put the held-out pairs first
    save(result.model, tmp_path / "model.npz")
    for model in result.model, load(tmp_path / "model.npz"):
        assert evaluate(model) == result.test
        assert (rows := model.recommend(DATA.user_ids, 3))
        assert not any(DATA.known[int(row.user[1:]), int(row.item[1:])] for row in rows)


def test_a_split_of_other_data_is_refused():
    with pytest.raises(InputError, match="other data"):
        run_protocol(Popular(), toy(scale=2), SPLIT)
