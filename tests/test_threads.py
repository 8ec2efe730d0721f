"""The second thread changes no result, hides no error, and leaves the caller's state as it was."""

import multiprocessing
import os
import threading
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest

from rsgan_np import RSGAN, HardBPR, build_model
from rsgan_np.backend import side_by_side, threads, use_each
from rsgan_np.data.toy import toy

EVERYONE = np.arange(400, dtype=np.int32)


@pytest.fixture(autouse=True)
def two_threads_at_any_size(monkeypatch):
    monkeypatch.setattr(threads, "SMALL", 1)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def on_the_other_thread(call):
    """Neither call passes the barrier until both are running."""
    meet = threading.Barrier(2, timeout=30).wait
    return side_by_side([meet, lambda: (meet(), call())[1]])[1]


def test_results_keep_their_order_even_when_nested():
    def row(a):
        return side_by_side([partial(pow, a, b) for b in range(5)])

    expected = [[a**b for b in range(5)] for a in range(20)]
    assert side_by_side([partial(row, a) for a in range(20)]) == expected
    assert on_the_other_thread(partial(row, 2)) == expected[2]


@pytest.mark.parametrize("count", [0, 1, 50])
def test_use_each_uses_everything_once_and_in_order(count):
    used = []
    assert use_each(lambda x: used.append(x) or -x, iter(range(count)), 1) == [-x for x in used]
    assert used == [*range(count)]


def test_the_other_thread_has_the_callers_error_state_and_its_errors_come_back():
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        on_the_other_thread(partial(np.exp, 1000.0))
    assert on_the_other_thread(threading.get_ident) != threading.get_ident()


def test_blas_has_one_thread_meanwhile_and_gets_its_own_back():
    first = threads.set_blas_threads(2)
    try:
        if threads.set_blas_threads(2) != 2:
            pytest.skip("NumPy's BLAS is not OpenBLAS")
        assert on_the_other_thread(partial(threads.set_blas_threads, 1)) == 1
        with pytest.raises(ZeroDivisionError):
            side_by_side([partial(divmod, 1, 0), int])
        assert threads.set_blas_threads(2) == 2
    finally:
        threads.set_blas_threads(first)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_gets_a_thread_of_its_own():
    on_the_other_thread(int)
    child = multiprocessing.get_context("fork").Process(target=on_the_other_thread, args=[int])
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "preset, blas", [("tuned", nullcontext), ("paper", threads.one_blas_thread)]
)
def test_two_threads_give_the_bits_that_one_does(monkeypatch, preset, blas):
    # The paper's dense products round differently on more BLAS threads.
    data, found = toy(), []
    model = RSGAN(preset, epochs=6, pretrain_epochs=2, generator_start=2, negatives=4)
    for count in "1", "2":
        monkeypatch.setenv("OMP_NUM_THREADS", count)
        with blas():
            model.fit(data)
            found.append(np.c_[model.scores(EVERYONE), model.top_items(EVERYONE, 9, data.likes)])
    assert np.array_equal(*found)


def test_a_users_own_scores_stay_on_the_callers_thread(monkeypatch):
    class Mine(HardBPR):
        pass

    data = toy()
    mine, patched = Mine(epochs=1).fit(data), build_model("popular").fit(data)
    patched.scores = mine.scores
    monkeypatch.setattr(threads, "helper", None)  # using it would now be an error
    for model in mine, patched:
        assert model.top_items(EVERYONE, 3, data.likes).shape == (400, 3)
    with pytest.raises(TypeError):
        build_model("popular").fit(data).top_items(EVERYONE, 3, data.likes)
