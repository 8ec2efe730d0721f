"""Metrics worked on paper, and a protocol that cannot leak."""

import numpy as np
import pytest

from rsgan_np import RSGAN, InputError
from rsgan_np.arrays import binary, binary_matrix
from rsgan_np.baselines.popular import Popular
from rsgan_np.data.build import as_dataset
from rsgan_np.data.splits import Split, split_pairs
from rsgan_np.data.toy import toy
from rsgan_np.evaluation.metrics import evaluate, list_metrics
from rsgan_np.evaluation.protocol import run_protocol
from rsgan_np.interface.recommender import Progress, Recommender


def test_one_test_item_ranked_first():
    metrics = list_metrics(np.arange(10)[None], binary_matrix([0], [0], (1, 10)), 10)
    assert {k: v[0] for k, v in metrics.items()} == {
        "precision@10": 0.1,
        "recall@10": 1,
        "ndcg@10": 1,
    }


def test_ndcg_of_two_test_items():
    truth = binary_matrix([0, 0, 1, 1], [0, 1, 0, 1], (2, 4))
    metrics = list_metrics(np.array([[0, 2, 3], [0, 2, 1]]), truth, 3)
    assert metrics["ndcg@3"] == pytest.approx([0.6131, 0.9197], abs=1e-4)


def test_filler_is_never_a_hit():
    metrics = list_metrics(np.array([[2, -1, -1]]), binary_matrix([0], [2], (1, 3)), 3)
    assert metrics["recall@3"] == 1


def test_only_users_with_a_test_item_count_and_unseen_items_are_misses():
    train = binary(np.tri(3, 30, 24))  # items 27 to 29 are in no training pair
    model = Popular().fit(train)
    truth = binary_matrix([0, 0], [25, 29], (3, 30))
    mask = binary_matrix([0], [0], (3, 30))
    assert evaluate(model, truth, train)["recall@10"] == 1
    assert evaluate(model, truth, mask)["recall@10"] == 0
    assert evaluate(model, truth, train, among=np.array([False, True, True])) == {}


@pytest.mark.parametrize("pairs", [1, 5, 17, 1003])
def test_five_folds_test_every_pair_once(pairs):
    R = binary_matrix(np.arange(pairs) % 7, np.arange(pairs), (7, pairs))
    splits = [split_pairs(R, fold) for fold in range(5)]
    assert (sum(split.test for split in splits) != R).nnz == 0
    for split in splits:
        assert (split.train + split.validation + split.test != R).nnz == 0
        assert split.test.nnz == pytest.approx(0.2 * pairs, abs=1)
        assert split.validation.nnz == pytest.approx(0.08 * pairs, abs=1)
    with pytest.raises(InputError, match="--fold"):
        split_pairs(R, 5)


@pytest.mark.parametrize("refit", [False, True])
def test_test_pairs_change_nothing_that_is_learned(refit):
    data = toy(scale=2)
    split = split_pairs(data.likes)
    results = []
    for test in split.test, binary(split.test.multiply(np.arange(data.n) % 2)):
        whole = as_dataset(split.train + split.validation + test, data.links)
        model = RSGAN(epochs=6, pretrain_epochs=2, generator_start=2, seed_passes=1)
        results.append(
            run_protocol(model, whole, Split(split.train, split.validation, test), refit)
        )
    a, b = results
    assert a.test != b.test
    assert (a.epoch, a.history) == (b.epoch, b.history)
    assert (a.model.generator.S != b.model.generator.S).nnz == 0
    for name in "PQ":
        assert np.array_equal(a.model.params[name], b.model.params[name])


class PeaksAtTwo(Recommender):
    """Knows every pair in epoch 2, and none in the others."""

    def learn(self, data, rng):
        for self.epoch in 1, 2, 3:
            yield Progress("train", self.epoch, 3)

    def scores(self, users):
        return self.data.known[users].toarray() * (self.epoch == 2)


@pytest.mark.parametrize("refit", [False, True])
def test_the_best_epoch_on_validation_is_kept(refit):
    data = toy(scale=2)
    split = split_pairs(data.likes)
    result = run_protocol(PeaksAtTwo(), data, split, refit)
    assert result.epoch == result.model.epoch == 2
    assert result.test["ndcg@10"] == pytest.approx(1)  # so validation pairs were masked
    assert result.model.data.likes.nnz == split.train.nnz + refit * split.validation.nnz


@pytest.mark.parametrize(("last", "kept"), [(0.995, 3), (0.98, 2)])
def test_a_later_epoch_wins_only_a_near_tie(monkeypatch, last, kept):
    def scripted(model, truth, mask):
        return {"ndcg@10": {1: 0.5, 2: 1, 3: last}[model.epoch]}

    monkeypatch.setattr("rsgan_np.evaluation.protocol.evaluate", scripted)
    data = toy(scale=2)
    assert run_protocol(PeaksAtTwo(), data, split_pairs(data.likes)).epoch == kept


def test_too_few_validation_pairs_keep_the_last_epoch():
    data = toy()
    assert run_protocol(PeaksAtTwo(), data, split_pairs(data.likes)).epoch == 3
