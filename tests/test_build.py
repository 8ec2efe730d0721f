"""The like rule, and data that is already in Python."""

import numpy as np
import pytest
from scipy.sparse import coo_array, csc_matrix, csr_array, lil_array

from rsgan_np.data.build import as_dataset
from rsgan_np.errors import InputError


@pytest.mark.parametrize(
    ("values", "min_rating", "likes", "dislikes"),
    [
        ([1, 2, 3, 4, 5], None, [4, 5], [1, 2]),
        ([0.5, 2, 2.5, 3.5, 4, 5], None, [4, 5], [0.5, 2]),
        ([0, 0, 1], None, [1], [0, 0]),
        ([0, 1, 4, 5], None, [4, 5], [1]),
        ([1, 1, 1], None, [1, 1, 1], []),
        ([0, 1, 300, 500], None, [1, 300, 500], []),
        ([1, 99, 100, 500], 100, [100, 500], [1, 99]),
        ([1, 2, 3, 4, 5], 5, [5], [1, 2]),
        ([1, 2, 3, 4, 5], 2, [2, 3, 4, 5], [1]),
        ([-1, 1, -1], 1, [1], [-1, -1]),
    ],
)
def test_like_rule(values, min_rating, likes, dislikes):
    data = as_dataset([("u", k, value) for k, value in enumerate(values)], min_rating=min_rating)
    assert [values[k] for k in data.likes.indices] == likes
    assert [values[k] for k in data.dislikes.indices] == dislikes
    assert data.known.nnz == len(values)


@pytest.mark.parametrize(
    ("values", "answer", "likes", "dislikes"),
    [
        ([0.5, 1.5, 2, 2.5, 3] + [4] * 21, {"max_rating": 4}, [3] + [4] * 21, [0.5, 1.5]),
        ([1, 4, 5, 7, 8, 10], {"max_rating": 10}, [8, 10], [1, 4]),
        ([1, 4, 5, 7, 8, 10], {"values": "stars"}, [8, 10], [1, 4]),
        ([1, 1, 1, 1, 2], {"values": "counts"}, [1, 1, 1, 1, 2], []),
        ([1, 30, 500], {"values": "counts"}, [1, 30, 500], []),
        ([1, 2, 4, 5, 999, 999], {"unrated": 999}, [4, 5], [1, 2]),
    ],
)
def test_values_of_no_plain_kind_ask(values, answer, likes, dislikes):
    rows = [("u", k, value) for k, value in enumerate(values)]
    with pytest.raises(InputError, match="Answer with"):
        as_dataset(rows)
    data = as_dataset(rows, **answer)
    assert [values[k] for k in data.likes.indices] == likes
    assert [values[k] for k in data.dislikes.indices] == dislikes


@pytest.mark.parametrize("sparse", [csr_array, csc_matrix, coo_array, lil_array])
def test_a_matrix_keeps_its_shape_and_order(sparse):
    likes, links = np.zeros((12, 13), bool), np.eye(12)
    likes[[0, 2, 10], [11, 0, 3]] = links[10, 2] = 1
    data = as_dataset(sparse(likes), sparse(links))
    assert np.array_equal(data.likes.toarray(), likes)
    assert np.array_equal(data.links.toarray(), links - np.eye(12))
    assert data.user_ids == [str(u) for u in range(12)] and data.item_names == data.item_ids
    for matrix in (data.likes, data.links, data.dislikes, data.known):
        assert (matrix.dtype, matrix.indices.dtype) == (np.float32, np.int32)


def test_a_stored_zero_is_no_pair_and_the_input_is_untouched():
    likes = coo_array(([1, 0, 1], ([1, 0, 0], [0, 0, 1])))
    assert as_dataset(likes).known.nnz == 2
    assert likes.data.tolist() == [1, 0, 1]


def test_pairs_of_ids():
    data = as_dataset(zip([10, 2, "ann"], "xyx", strict=True), [(2, "zoe")])
    assert (data.user_ids, data.item_ids) == (["2", "10", "ann", "zoe"], ["x", "y"])
    assert data.likes.toarray().tolist() == [[0, 1], [1, 0], [1, 0], [0, 0]]
    assert data.links[0, 3] == data.links.nnz == 1
    assert as_dataset(data) is data
    assert as_dataset([("a", "x")], []).links.nnz == 0


def test_ids_in_a_float_array_stay_whole():
    data = as_dataset(np.array([[1, 7, 4.5], [2, 7, 5]]), np.array([[1, 2]]), columns=[1, 2, 3])
    assert (data.user_ids, data.item_ids, data.links.nnz) == (["1", "2"], ["7"], 1)


@pytest.mark.parametrize(
    ("likes", "links", "message"),
    [
        (csr_array(np.eye(3)), csr_array(np.eye(2)), r"shape \(2, 2\), but 3 users"),
        (csr_array(np.eye(3)), [(0, 3)], "'3' is not a row of the matrix"),
        ([("ann", "x")], csr_array(np.eye(2)), "'ann' is not a row of the matrix"),
        (csr_array([[1, np.nan]]), None, r"likes has nan at \(0, 1\)"),
        (csr_array([[1, -2]]), None, r"(?s)row 0: is -2 a mark.*min_rating"),
        (csr_array(np.eye(2)), csr_array(-np.eye(2)), "links has -1"),
        (csr_array((2, 2)), None, r"no \(user, item\) pairs"),
        ([("a", "x", "five"), ("a", "y", 4)], None, "not a number"),
        ([("a", "x"), (np.nan, "y")], None, "likes, row 1: the user is missing"),
        ([("a", "x"), ("b", "y", 4)], None, "row 0: the rating is missing"),
        ({"a": ["x"]}, None, r"all \(id, id\)"),
        (np.array([[3, 0, 5], [4, 2, 1]]), None, "Wrap a dense matrix"),
        ([[1, 0, 1], [0, 1, 1]], None, "Wrap a dense matrix"),
        (coo_array(([1], ([0], [0])), (10**9, 2)), None, "the limit is 10,000,000"),
        (np.eye(4), None, "Wrap a dense matrix"),
        (np.eye(3), None, "Wrap a dense matrix"),
        ("ratings.csv", None, "read_dataset"),
        ([("a", "x")], [("b", "c")], "No id in links matches"),
        (as_dataset([("a", "x")]), [("a", "b")], "pass it alone"),
    ],
)
def test_bad_input(likes, links, message):
    with pytest.raises(InputError, match=message):
        as_dataset(likes, links)


@pytest.mark.parametrize(
    ("row", "message"), [(("a", "x"), "no rating"), (("a", "x", 3), "no likes")]
)
def test_a_cut_that_cannot_apply(row, message):
    with pytest.raises(InputError, match=message):
        as_dataset([row], min_rating=4)
