"""Metrics worked on paper, and what `evaluate` accepts and refuses."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from rsgan_np import InputError, evaluate, split
from rsgan_np.arrays import binary_matrix, pairs_of
from rsgan_np.baselines.ease import EASE
from rsgan_np.baselines.popular import Popular
from rsgan_np.data.build import as_dataset
from rsgan_np.data.toy import toy
from rsgan_np.evaluation.metrics import list_metrics

DATA = toy()
SPLIT = split(DATA)
SEEN = SPLIT.train + SPLIT.validation
MODEL = EASE().fit(replace(DATA, likes=SPLIT.train))  # its `known` holds the test pairs too


def ids_of(matrix):
    return [(DATA.user_ids[u], DATA.item_ids[i]) for u, i in zip(*pairs_of(matrix), strict=True)]


def test_one_test_item_ranked_first():
    metrics = list_metrics(np.arange(10)[None], binary_matrix([0], [0], (1, 10)), 10)
    assert {k: v[0] for k, v in metrics.items()} == {
        "precision@10": 0.1,
        "recall@10": 1,
        "ndcg@10": 1,
    }


def test_ndcg_of_two_test_items():
    truth = binary_matrix([0, 0, 1, 1], [0, 1, 0, 1], (2, 4))
    metrics = list_metrics(np.array([[0, 2, 3], [0, 2, 1]]), sparse.csr_matrix(truth), 3)
    assert metrics["ndcg@3"] == pytest.approx([0.6131, 0.9197], abs=1e-4)


def test_filler_is_never_a_hit():
    metrics = list_metrics(np.array([[2, -1, -1]]), binary_matrix([0], [2], (1, 3)), 3)
    assert metrics["recall@3"] == 1


@pytest.mark.parametrize(
    ("top", "k"), [([[0, 1]], 0), ([[0]], 2), ([[0, 3]], 2), ([[0], [1]], 1), ([[0.5]], 1)]
)
def test_wrong_lists_are_refused(top, k):
    with pytest.raises(InputError):
        list_metrics(top, binary_matrix([0], [2], (1, 3)), k)


def test_every_metric_on_paper():
    # Items 0 to 4 have 3, 1, 0, 0 and 0 fans. The lists are [1, 2], [2, 3] and [1, 2].
    model = Popular().fit(binary_matrix([0, 1, 2, 1], [0, 0, 0, 1], (3, 5)))
    truth = binary_matrix([0, 0, 1], [2, 4, 4], (3, 5))
    assert evaluate(model, truth, k=2) == pytest.approx(
        {
            "precision@2": (1 / 2 + 0) / 2,
            "recall@2": (1 / 2 + 0) / 2,
            "ndcg@2": 0.6309 / 1.6309 / 2,
            "hit_rate@2": 1 / 2,
            "mrr@2": (1 / 2 + 0) / 2,
            "novelty@2": ((1 + 2) / 2 + (2 + 2) / 2) / 2,
            "coverage@2": 3 / 5,
        },
        abs=1e-4,
    )
    each = evaluate(model, truth, k=[2, 10**9], per_user=True)
    assert each["user"] == ["0", "1"] and list(each["mrr@2"]) == [0.5, 0]
    assert list(each["recall@1000000000"]) == [1, 1]
    assert evaluate(model, truth, among=["1"], k=3)["mrr@3"] == pytest.approx(1 / 3)
    assert evaluate(model, truth, among=np.array([False, False, True])) == {}


def wide_indices(matrix):
    arrays = matrix.data.astype(int), matrix.indices.astype(int), matrix.indptr.astype(int)
    return sparse.csr_array(arrays, shape=matrix.shape)


@pytest.mark.parametrize(
    "form",
    [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix, sparse.lil_array, wide_indices]
    + [lambda matrix: 5 * matrix, ids_of],
)
def test_every_form_of_the_pairs_gives_the_same_figures(form):
    assert evaluate(MODEL, form(SPLIT.test), form(SEEN)) == evaluate(MODEL, SPLIT)


def test_blocks_of_users_change_nothing(monkeypatch):
    whole = evaluate(MODEL, SPLIT)
    monkeypatch.setattr("rsgan_np.evaluation.metrics.PLACES", 700)
    assert evaluate(MODEL, SPLIT) == pytest.approx(whole)


def test_the_default_mask_is_the_training_pairs():
    assert evaluate(MODEL, SPLIT.test) == evaluate(MODEL, SPLIT.test, SPLIT.train)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"truth": SPLIT.test, "mask": SEEN[:300]}, "mask has shape"),
        ({"truth": SPLIT.test.T}, "truth has shape"),
        ({"truth": SPLIT.test, "mask": DATA.known}, "also in mask"),
        ({"truth": split(DATA, seed=1)}, "was trained on"),
        ({"truth": [("nobody", "i1")]}, "knows no user"),
        ({"truth": SPLIT, "mask": 10}, "write k=10"),
        ({}, "no test pairs were held out"),
        *[({"truth": SPLIT, "k": k}, "k must be") for k in (0, 2.5, "10", [], [5, -1], None)],
        ({"truth": SPLIT, "among": [True]}, "1 booleans"),
        ({"truth": SPLIT, "among": ["u1", "x"]}, "no user 'x'"),
    ],
)
def test_mistakes_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(MODEL, **arguments)


def test_an_untrained_model_is_refused():
    with pytest.raises(InputError, match="fit"):
        evaluate(EASE(), SPLIT)


def test_a_new_item_is_a_miss_and_a_new_user_is_reported():
    model = Popular().fit([("ann", "a"), ("bob", "b")])
    with pytest.warns(UserWarning, match="1 of the 3 likes"):
        figures = evaluate(model, [("ann", "b"), ("ann", "new"), ("cy", "a")])
    assert figures["recall@10"] == 0.5 and figures["coverage@10"] == 0.5


def test_test_ratings_are_cut_where_the_training_ratings_were():
    train = [("ann", "a", 3), ("bob", "b", 5), ("bob", "c", 4), ("bob", "d", 1)]
    model = Popular().fit(as_dataset(train, min_rating=3))
    test = [("ann", "b", 3), ("ann", "c", 2), ("ann", "d", 5)]
    assert evaluate(model, test, k=1)["recall@1"] == 0.5


def test_low_stars_in_a_matrix_of_truth_are_no_hits():
    rows = [("a", "x", 5), ("b", "x", 4), ("b", "y", 5), ("b", "z", 2)]
    model, stars = Popular().fit(as_dataset(rows)), sparse.csr_array([[0, 1, 4], [0, 0, 0]])
    assert evaluate(model, stars, k=2)["mrr@2"] == 0.5  # the list is y, z; and y has one star
    assert evaluate(model, stars > 0, k=2)["mrr@2"] == 1
