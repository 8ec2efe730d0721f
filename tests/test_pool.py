"""Worker processes give the results of one process, wherever the models' classes are defined."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info

from rsgan_np.evaluation.parallel import in_parallel

SCRIPT = """
import os
from dataclasses import dataclass
from rsgan_np import compare, load_dataset, setting
from rsgan_np.baselines.ease import EASE

@dataclass(frozen=True)
class MySettings(EASE.Settings):
    scale: float = setting(2.0, "what the scores are multiplied by")

class Mine(EASE):
    Settings = MySettings

    def scores(self, users):
        assert (os.getpid() == PARENT) == (count == 1)
        return -self.settings.scale * super().scores(users)

PARENT = os.getpid()
print("once")
data = load_dataset("toy")
for models in ["popular", "ease"], ["ease", Mine]:
    rows = []
    for count in 1, 2:
        rows.append(compare(models, data, folds=2, workers=count).rows())
    one, two = rows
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
    outcomes = dict(in_parallel(divmod, [(7, 2), ("x", 2), (9, 2)], workers))
    assert (outcomes[0], type(outcomes[1]), outcomes[2]) == ((3, 1), TypeError, (4, 1))


def test_workers_have_one_thread_and_the_caller_keeps_its_own(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")

    def threads():
        return os.environ["OMP_NUM_THREADS"], {x["num_threads"] for x in threadpool_info()} <= {1}

    assert dict(in_parallel(threads, [(), ()], 2)) == {0: ("1", True), 1: ("1", True)}
    assert os.environ["OMP_NUM_THREADS"] == "7"


def test_a_job_that_cannot_be_pickled_runs_in_this_process():
    outcomes = dict(in_parallel(lambda _: os.getpid(), [(threading.Lock(),), (None,)], 2))
    assert outcomes[0] == os.getpid() != outcomes[1] and isinstance(outcomes[1], int)


SLEEPERS = """
import os, time
from rsgan_np.evaluation.parallel import in_parallel
try:
    list(in_parallel(lambda: (os.write(1, b"started\\n"), time.sleep(100)), [()] * 4, 2))
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("ctrl_c", [True, False])
def test_no_worker_outlives_an_interrupted_or_killed_parent(ctrl_c):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SLEEPERS], **pipes, process_group=0) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == ["started\n"] * 2
        if ctrl_c:
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.kill()
        out, err = parent.communicate(timeout=30)  # the pipes close when the last worker ends
    assert out == "interrupted\n" * ctrl_c and "Traceback" not in err


def test_closing_ends_the_workers():
    outcomes = in_parallel(time.sleep, [(0,)] + [(3600,)] * 4, 2)
    assert next(outcomes) == (0, None)
    outcomes.close()
    assert multiprocessing.active_children() == []


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    outcomes = dict(in_parallel(os._exit, [(1,)] * 3, 2))
    assert len(outcomes) == 3 and all(isinstance(x, Exception) for x in outcomes.values())
