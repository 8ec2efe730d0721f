"""Worker processes give the results of one process, wherever the models' classes are defined."""

import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rsgan_np.evaluation.pool import in_parallel

SCRIPT = """
from rsgan_np import compare, load_dataset
from rsgan_np.baselines.ease import EASE

class Mine(EASE):
    def scores(self, users):
        return -super().scores(users)

print("once")
data = load_dataset("toy")
for models in ["popular", "ease"], ["ease", Mine]:
    one, two = (compare(models, data, folds=2, workers=count).rows() for count in (1, 2))
    print(one == two, one[1]["difference"] > 0)
"""


@pytest.mark.parametrize("typed", [False, True])
def test_a_script_with_no_main_guard_or_a_session_with_no_file(tmp_path, typed):
    (tmp_path / "study.py").write_text(SCRIPT)
    command = [sys.executable, "-" if typed else str(tmp_path / "study.py")]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run(command, input=SCRIPT, text=True, capture_output=True, env=environment)
    assert done.stdout.split() == ["once", "True", "True", "True", "False"], done.stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_a_job_that_fails_costs_only_itself(workers):
    outcomes = dict(in_parallel(divmod, [7, "x", 9], (2,), workers))
    assert (outcomes[0], type(outcomes[1]), outcomes[2]) == ((3, 1), TypeError, (4, 1))


def test_workers_have_one_thread_and_the_caller_keeps_its_own(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert dict(in_parallel(os.getenv, ["OMP_NUM_THREADS"] * 2, (), 2)) == {0: "1", 1: "1"}
    assert os.environ["OMP_NUM_THREADS"] == "7"


def test_closing_ends_the_workers():
    outcomes = in_parallel(time.sleep, [0, 3600, 3600, 3600, 3600], (), 2)
    assert next(outcomes) == (0, None)
    outcomes.close()
    assert multiprocessing.active_children() == []


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    outcomes = dict(in_parallel(os._exit, [1, 1, 1], (), 2))
    assert len(outcomes) == 3 and all(isinstance(x, Exception) for x in outcomes.values())
