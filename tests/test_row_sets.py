"""Rows of a sparse matrix as sets, against Python's own sets."""

import numpy as np
import pytest

from rsgan_np.arrays import binary, binary_matrix
from rsgan_np.data.row_sets import Sets, named


@pytest.mark.parametrize("seed", range(10))
def test_has_and_common_equal_those_of_sets(seed):
    rng, names = np.random.default_rng(seed), "abcdefghi"
    dense = rng.random((6, 9)) < rng.choice([0, 0.4, 1], (6, 1))
    sets, truth = Sets(binary(dense)), [{names[x] for x in np.flatnonzero(row)} for row in dense]
    (a, b), columns = rng.integers(6, size=(2, 5 * seed)), rng.integers(9, size=5 * seed)
    assert sets.has(a, columns).tolist() == dense[a, columns].tolist()
    expected = [sorted(truth[x] & truth[y]) for x, y in zip(a, b, strict=True)]
    assert named(sets.common(a, b), names) == expected


def test_a_matrix_with_more_than_two_to_the_32_cells():
    sets = Sets(binary_matrix([2**16], [5], (2**17, 2**16)))
    assert sets.has(np.int32([0, 2**16]), np.int32([5, 5])).tolist() == [False, True]
