"""The second thread changes no result, hides no error, and leaves BLAS as it was."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from rsgan_np import RSGAN, HardBPR
from rsgan_np.backend import map_blocks, one_blas_thread, threads
from rsgan_np.data.toy import toy

EVERYONE = np.arange(400, dtype=np.int32)
QUICK = {"epochs": 6, "pretrain_epochs": 2, "generator_start": 2, "negatives": 4}


@pytest.fixture(autouse=True)
def two_threads_at_any_size(monkeypatch):
    monkeypatch.setattr(threads, "FEWEST_BLOCKS", 1)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    before = threads.set_blas_threads([2, 2])
    yield
    threads.set_blas_threads(before)


def blas_threads():
    """Of NumPy's library, which is loaded first."""
    counts = [x["num_threads"] for x in threadpool_info() if "numpy" in x["filepath"]]
    return counts[0] if counts else pytest.skip("NumPy has no BLAS of its own to limit")


def test_blocks_run_at_once_and_keep_their_order():
    meet = threading.Barrier(2, timeout=30).wait  # no block passes until another is running
    found = map_blocks(lambda block: (meet(), block.tolist())[1], np.arange(7), 2)
    assert found == [[0, 1], [2, 3], [4, 5], [6]]


def test_an_error_comes_back_and_blas_gets_its_threads_back():
    assert map_blocks(lambda block: blas_threads(), EVERYONE) == [1, 1]
    with pytest.raises(ZeroDivisionError):
        map_blocks(lambda block: 1 / 0, EVERYONE)
    assert blas_threads() == 2


def test_the_limit_lasts_until_the_last_of_two_overlapping_users_leaves():
    first, second = one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert blas_threads() == 1
        other.submit(second.__exit__, None, None, None).result()
    assert blas_threads() == 2


def answers(model):
    return np.c_[model.scores(EVERYONE), model.top_items(EVERYONE, 9, model.data.likes)]


@pytest.mark.parametrize("preset", ["tuned", "paper"])
def test_two_threads_give_the_bits_that_one_does(monkeypatch, preset):
    two = answers(RSGAN(preset, **QUICK).fit(toy()))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert np.array_equal(answers(RSGAN(preset, **QUICK).fit(toy())), two)


def test_fits_in_several_threads_give_what_they_give_alone():
    def fit(seed):
        return RSGAN(**QUICK, seed=seed).fit(toy())

    with ThreadPoolExecutor(3) as pool:
        together = [*pool.map(fit, range(3))]
    assert blas_threads() == 2
    for seed, model in enumerate(together):
        assert np.array_equal(answers(model), answers(fit(seed)))


def test_a_users_own_scores_stay_on_the_callers_thread():
    used = set()

    class Mine(HardBPR):
        def scores(self, users):
            used.add(threading.get_ident())
            return super().scores(users)

    data = toy()
    Mine(epochs=1).fit(data).top_items(EVERYONE, 3, data.likes)
    assert used == {threading.get_ident()}
