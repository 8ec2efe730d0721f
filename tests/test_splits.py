"""Each way to split, on cases small enough to work by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csc_matrix

from rsgan_np import InputError, Split, split
from rsgan_np.arrays import binary_matrix, pairs_of
from rsgan_np.data.build import as_dataset
from rsgan_np.data.splits import split_pairs
from rsgan_np.data.toy import toy


def timed(rows):
    """A Dataset of (user, stars, time) rows, in which row k is about item k."""
    rows = [(user, k, stars, time) for k, (user, stars, time) in enumerate(rows)]
    return as_dataset(rows, columns=[1, 2, 3, 4], min_rating=4)


def items(parts):
    return [sorted(x.indices) for x in (parts.train, parts.validation, parts.test, parts.other)]


@pytest.mark.parametrize("pairs", [1, 5, 17, 1003])
def test_five_folds_test_every_pair_once(pairs):
    R = binary_matrix(np.arange(pairs) % 7, np.arange(pairs), (7, pairs))
    splits = [split_pairs(R, fold) for fold in range(5)]
    assert (sum(parts.test for parts in splits) != R).nnz == 0
    for parts in splits:
        assert (parts.train + parts.validation + parts.test != R).nnz == 0
        assert parts.test.nnz == pytest.approx(0.2 * pairs, abs=1)
        assert parts.validation.nnz == pytest.approx(0.08 * pairs, abs=1)
    assert (split_pairs(csc_matrix(R)).test != splits[0].test).nnz == 0


def test_by_time_the_future_is_hidden_whether_liked_or_not():
    data = timed([(t % 3, 5, t) for t in range(25)] + [(0, 1, 4.5), (1, 1, 18.5), (2, 3, 30)])
    parts = split(data, "time")
    assert items(parts) == [[*range(18)], [18, 19], [*range(20, 25)], [26, 27]]
    assert sorted(parts.training_data(data).known.indices) == [*range(18), 25]


def test_pairs_of_one_moment_stay_together():
    data = timed([(k % 2, 5, day) for k, day in enumerate([0] * 5 + [1] * 2 + [2] * 3)])
    assert items(split(data, "time")) == [[0, 1, 2, 3, 4], [5, 6], [7, 8, 9], []]
    with pytest.raises(InputError, match="same time"):
        split(timed([(0, 5, 7), (1, 5, 7)]), "time")


def test_the_last_likes_of_each_user():
    ann = [("ann", 5, 9), ("ann", 5, 1), ("ann", 5, 5), ("ann", 5, 3), ("ann", 1, 6), ("ann", 1, 2)]
    data = timed([*ann, ("bob", 5, 1), ("bob", 5, 0), ("cy", 5, 99)])
    assert items(split(data, "last")) == [[1, 3, 7, 8], [2], [0, 6], [4]]
    assert items(split(data, "last", last=2)) == [[1, 3, 6, 7, 8], [], [0, 2], [4]]
    with pytest.raises(InputError, match="no user has more than 4"):
        split(data, "last", last=4)


def test_likes_of_the_same_time_are_ordered_by_the_seed_and_not_by_item():
    data = timed([(0, 5, 1)] * 4)
    assert {split(data, "last", seed=seed).test.indices[0] for seed in range(30)} == {0, 1, 2, 3}


def test_as_given():
    data = timed([(k % 2, 1 if k == 3 else 5, 0) for k in range(24)])
    parts = split(data, test=[(0, 2), (1, 3)], validation=[(1, 5)])
    assert items(parts)[1:] == [[5], [2], [3]] and parts.train.nnz == 21
    drawn = split(replace(data, given={"test": parts.test + parts.other}))
    assert items(drawn)[2:] == [[2], [3]] and (drawn.train.nnz, drawn.validation.nnz) == (20, 2)
    with pytest.raises(InputError, match="1 of the 2 pairs in test are not in the data"):
        split(data, test=[(0, 2), (0, 99)])
    with pytest.raises(InputError, match="share 1 pairs"):
        split(data, test=[(0, 2)], validation=[(0, 2)])


def test_a_test_matrix_may_hold_pairs_that_the_data_lacks():
    whole = split(toy())
    parts = split(whole.train, test=whole.test)
    assert np.array_equal(pairs_of(parts.test), pairs_of(whole.test))
    assert (parts.train + parts.validation != whole.train).nnz == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "user"}, "choose from random, time, last, given"),
        ({"by": "time"}, "no times"),
        ({"by": "given"}, "needs its test pairs"),
        ({"by": "time", "fold": 1}, "fold is for a 'random' split"),
        ({"last": 3}, "last is for a 'last' split"),
        ({"by": "last", "last": 0}, "last must be"),
        ({"fold": 5}, "from 0 to 4"),
        ({"fold": 0.5}, "whole number"),
        ({"seed": -1}, "seed must be"),
        *[({"test_share": x}, "test_share must be") for x in (1, -0.1, np.nan, "20%")],
    ],
)
def test_mistakes_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        split(toy(), **arguments)


def test_a_split_made_by_hand_is_checked():
    R = toy().likes
    with pytest.raises(InputError, match="train and test share"):
        Split(R, 0 * R, R)
    with pytest.raises(InputError, match="test has shape"):
        Split(R, 0 * R, R[:5])
