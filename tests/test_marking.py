"""The marker: what an answer is told, what cannot stop it, and a whole class in one table."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rsgan_np import InputError, check
from rsgan_np.exercises import exercises_of, stub_of
from rsgan_np.exercises.marking import NOT_STARTED, RIGHT, WRONG, Exercise, Prediction
from rsgan_np.exercises.student import mark_file

SOLUTION = (Path(__file__).parents[1] / "tutorials/solutions/lesson02.py").read_text("utf-8")

DOUBLE = Exercise(
    "double", ("y",), lambda rng: [(np.array([[1.0, 2], [3, 4]]),)], lambda x: 2 * x, "Think."
)


@pytest.mark.parametrize(
    "function, detail, hint",
    [
        (lambda x: [[2, 4], [7, 8]], "y[1, 0] is 7, but should be 6 (1 of 4", "Think."),
        (lambda x: -2 * x, "y[0, 0] is -2, but should be 2", "sign"),
        (lambda x: 10 * x, "y[0, 0] is 10", "5 times"),
        (lambda x: 2 * x.T, "y[0, 1] is 6", "transposed"),
        (lambda x: 2 * x[0], "shape (2,), but should have shape (2, 2)", "axis"),
        (lambda x: x * np.nan, "y[0, 0] is nan", "log 0"),
        (lambda x: 0 * x, "y[0, 0] is 0", "Think."),
        (lambda x: None, "should return y, but returned None", ""),
        (lambda x: "two", "returned one str", ""),
        (lambda x: np.multiply(x, 2, out=x), "changed its argument number 1", "caller"),
    ],
)
def test_what_a_wrong_answer_is_told(function, detail, hint):
    verdict = DOUBLE.mark(function)
    assert verdict.status == WRONG and detail in verdict.detail and hint in verdict.hint


def test_a_prediction_is_marked_by_its_experiment():
    coin = Prediction("coin", ("heads", "tails"), lambda: ("tails", "9 of 10 tails"), "It is bent.")
    assert coin.mark(lambda: "tails").status == RIGHT
    wrong = coin.mark(lambda: "heads")
    assert (wrong.status, wrong.hint) == (WRONG, "It is bent.") and "9 of 10" in wrong.detail
    assert "one of 'heads', 'tails'" in coin.mark(lambda: "edge").detail


def test_first_use_makes_the_file_and_later_ones_keep_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert check.main(["2"]) == 1
    assert "2.1 bpr_slope: not started" in capsys.readouterr().out
    mine = tmp_path / "my_exercises" / "lesson02.py"
    assert mine.read_bytes() == stub_of(2).read_bytes()
    mine.write_bytes(SOLUTION.encode())
    assert check.main(["2"]) == 0
    assert mine.read_bytes() == SOLUTION.encode()
    with pytest.raises(InputError, match="no lesson 99"):
        check.main(["99"])


@pytest.mark.parametrize(
    "body, error",
    [("return np.ones(2) @ np.ones(3)", "ValueError"), ("raise SystemExit", "SystemExit")],
)
def test_an_exception_is_shown_at_the_students_line(tmp_path, body, error):
    (tmp_path / "mine.py").write_text(f"import numpy as np\ndef bpr_slope(x):\n    {body}\n")
    first, *others = mark_file(2, tmp_path / "mine.py").values()
    assert first.status == WRONG and first.detail.startswith(f"line 3: {body}\n{error}")
    assert {verdict.status for verdict in others} == {NOT_STARTED}


def test_a_syntax_error_is_shown_without_a_traceback(tmp_path):
    (tmp_path / "mine.py").write_text("x = 1\ndef bpr_slope(x)\n    return x\n")
    command = [sys.executable, "-m", "rsgan_np.check", "2", str(tmp_path / "mine.py")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "line 2: def bpr_slope(x)\nSyntaxError" in result.stderr


@pytest.mark.parametrize("answer", [0.7, "0.7", "0.70", " .7", np.float32(0.7)])
def test_a_number_is_taken_however_it_is_spelt(answer):
    share = Prediction("share", ("0.33", "0.70"), lambda: ("0.70", ""), "")
    assert share.mark(lambda: answer).status == RIGHT
    assert share.mark(lambda: 0.33).status == share.mark(lambda: 0.71).status == WRONG


def test_an_answer_learnt_by_heart_fails_on_another_seed():
    double = Exercise("double", ("y",), lambda rng: [(rng.random(3),)], lambda x: 2 * x, "")
    learnt = 2 * np.random.default_rng(0).random(3)
    assert [double.mark(lambda x: learnt, seed).status for seed in (0, 1)] == [RIGHT, WRONG]


def marked(folder, added, **options):
    """The verdicts on lesson 2's solution with more code after it."""
    (path := folder / "mïne.py").write_text(f"{SOLUTION}\n{added}\n", "utf-8")
    return mark_file(2, path, **options)


@pytest.mark.parametrize(
    "body, detail",
    [
        ("while True: pass", "while True: pass\nit was stopped at the time limit, 1 s"),
        ("import os; os._exit(0)", "it ended the Python process"),
        ("input()", "input()\nEOFError"),
    ],
)
def test_an_answer_that_never_returns_leaves_the_others_marked(tmp_path, body, detail):
    first, *_, last = marked(tmp_path, f"def bpr_slope(x):\n    {body}", timeout=1).values()
    assert first.status == WRONG and detail in first.detail
    assert last.status == RIGHT


def test_a_file_that_never_loads_is_stopped(tmp_path):
    with pytest.raises(InputError, match="does not run\nline .*: while 1: pass\n.*time limit"):
        marked(tmp_path, "while 1: pass", timeout=0.5)


@pytest.mark.parametrize(
    "added",
    [
        "from functools import partial\nfrom rsgan_np.layers.bpr import bpr_backward as b\n"
        "bpr_slope = partial(b, 1)",
        "def bpr_slope(x):\n    import rsgan_np.layers.bpr\n"
        "    return rsgan_np.layers.bpr.bpr_backward(1, x)",
        "from rsgan_np.layers.bpr import *\ndef helper(x): return bpr_backward(1, x)\n"
        "def bpr_slope(x): return helper(x)",
        "from rsgan_np.exercises.lesson02 import EXERCISES\nbpr_slope = EXERCISES[0].right",
        "from rsgan_np.backend import top_k\ndef bpr_slope(x): return top_k()",
    ],
)
def test_the_packages_own_answer_is_not_right(tmp_path, added):
    first, *_, last = marked(tmp_path, added).values()
    assert first.status == WRONG and "the package's own rsgan_np." in first.detail
    assert last.status == RIGHT


@pytest.mark.parametrize(
    "added",
    [
        "from rsgan_np.layers.bpr import bpr_backward\n"
        "def my_test(): assert bpr_slope(0.0) == bpr_backward(1, 0.0)",
        "from rsgan_np.layers import activations as a\ndef bpr_slope(x): return -a.sigmoid(-x)",
        "from rsgan_np.layers.activations import *",
        "from rsgan_np.arrays import binary\ndef bpr_slope(x): return binary and -sigmoid(-x)",
    ],
)
def test_an_import_that_gives_no_answer_away_is_allowed(tmp_path, added):
    assert marked(tmp_path, added, names=["bpr_slope"])["bpr_slope"].status == RIGHT


def test_an_answer_may_use_the_students_earlier_files(tmp_path):
    added, only = "from lesson01 import slope as bpr_slope", {"names": ["bpr_slope"]}
    for body, status, detail in [
        ("return -np.exp(-np.logaddexp(0, x))", RIGHT, ""),
        ("return y", WRONG, "lesson01.py, line 3: return y\nNameError"),
        ("raise NotImplementedError", NOT_STARTED, "it needs slope in lesson01.py"),
        (
            "from rsgan_np.layers.bpr import bpr_backward as b; return b(1, x)",
            WRONG,
            "it uses the package's own rsgan_np.layers.bpr.bpr_backward, imported on line 3 of les",
        ),
    ]:
        (tmp_path / "lesson01.py").write_text(f"import numpy as np\ndef slope(x):\n    {body}\n")
        [verdict] = marked(tmp_path, added, **only).values()
        assert verdict.status == status and verdict.detail.startswith(detail)


def test_a_class_is_marked_into_one_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "Zoë.py": SOLUTION + "\nprint('noise')\nopen('litter', 'w').close()",
        "=1+1.py": SOLUTION + "\ndef best_step():\n    while True: pass",
        "bo/my_exercises/lesson02.py": stub_of(2).read_text("utf-8"),
        "copier.py": "from Zoë import *",
        "di/lesson03.py": "",
        "ed.zip": "",
        ".DS_Store": "",
    }
    for name, text in files.items():
        (path := Path("class", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    command = ["2", "class", "--seed", "41", "--timeout", "1", "--out", "marks.csv"]
    assert check.main(command) == 0
    with open("marks.csv", encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    count = len(exercises_of(2))
    marks = {"Zoë": count, "'=1+1": count - 1, "bo": 0, "copier": 0, "di": 0, "ed.zip": 0}
    assert {student: int(row["right"]) for student, row in rows.items()} == marks
    assert [rows[x][check.columns(2)[-3]] for x in ("Zoë", "'=1+1", "bo", "di")] == [
        RIGHT,
        WRONG,
        NOT_STARTED,
        "not marked",
    ]
    assert "time limit" in rows["'=1+1"]["notes"] and "one lesson02.py" in rows["di"]["notes"]
    assert rows["bo"]["seed"] == "41" and not list(tmp_path.rglob("litter"))
    with pytest.raises(InputError, match="marks.csv exists"):
        check.main(command)
    with pytest.raises(InputError, match="one student's answers"):
        check.main(["2", "class/di"])


posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux finds every process")
SLOPE = "return -np.exp(-np.logaddexp(0, x))"
IMPORTS = "import json, multiprocessing, os, signal, subprocess, sys, time"
RESULTS = "json.loads(sys.argv[1])[-2]"


def slope_after(*lines):
    """A right answer to 2.1 that first runs these lines."""
    return "\n    ".join([f"{IMPORTS}\ndef bpr_slope(x):", *lines, SLOPE])


@posix
@pytest.mark.parametrize(
    "added, lost, note",
    [
        ("import os; os.fork()", 0, ""),
        (slope_after("os.fork()"), 0, ""),
        (slope_after("if not os.fork(): sys.exit()", "os.wait()"), 0, ""),
        (
            "import os\ndef best_step():\n    if os.fork(): os._exit(0)",
            1,
            "it ended the Python process",
        ),
        (slope_after("with multiprocessing.Pool(1) as pool: pool.map(abs, [1])"), 0, ""),
        (slope_after("os.write(3, b'\\xff{')"), 0, ""),
        (slope_after("os.closerange(3, 20)"), 0, ""),
        (slope_after(f"open({RESULTS}, 'ab').write(b'\\xff')"), "all", "it damaged the file"),
        (slope_after(f"open({RESULTS}, 'a').write('7\\n')"), "all", "it damaged the file"),
    ],
)
def test_one_students_slip_costs_no_one_else(tmp_path, capsys, added, lost, note):
    (tmp_path / "ann.py").write_text(f"{SOLUTION}\n{added}\n", "utf-8")
    (tmp_path / "bob.py").write_text(SOLUTION, "utf-8")
    assert check.main(["2", str(tmp_path), "--timeout", "5"]) == 0
    ann, bob = csv.DictReader(capsys.readouterr().out.splitlines())
    count = len(exercises_of(2))
    assert int(ann["right"]) == (0 if lost == "all" else count - lost) and note in ann["notes"]
    assert int(bob["right"]) == count


@posix
def test_a_forked_copy_is_not_given_the_next_case(tmp_path):
    calls = tmp_path / "calls"
    note = f"with open({str(calls)!r}, 'a') as file: print(os.getpid(), file=file)"
    marked(tmp_path, slope_after(note, "if os.fork(): os.wait()"), names=["bpr_slope"], timeout=5)
    callers = calls.read_text().split()
    assert len(callers) > 1 and len({*callers}) == 1


# The file starts a child, and a child and a grandchild in sessions of their own. All keep its
# output open, and end by themselves if the marker fails to end them. It prints the four ids.
FAMILY = f"""
{IMPORTS}
ids = [os.getpid(), subprocess.Popen(["sleep", "20"]).pid]
reader, writer = os.pipe()
if not os.fork():
    os.setsid()
    grandchild = subprocess.Popen(["sleep", "20"], start_new_session=True)
    os.write(writer, b"%d %d" % (os.getpid(), grandchild.pid))
    grandchild.wait()
    os._exit(0)
print(*ids, os.read(reader, 100).decode(), flush=True)
"""


def start_marker(folder, ending, timeout):
    """The marker at work on FAMILY and then `ending`, and the ids of that file's processes."""
    (folder / "mine.py").write_text(FAMILY + ending)
    command = [sys.executable, "-m", "rsgan_np.check", "2", "mine.py", "--timeout", str(timeout)]
    marker = subprocess.Popen(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    )
    ids = [int(word) for word in marker.stdout.readline().split()]
    assert len(ids) == 4
    return marker, ids


def alive(ids):
    return [number for number in ids if Path(f"/proc/{number}").exists()]


@linux
@pytest.mark.parametrize(
    "ending", ["", "os._exit(0)", "time.sleep(20)", "os.killpg(0, signal.SIGKILL)"]
)
def test_no_process_outlives_the_marker(tmp_path, ending):
    marker, ids = start_marker(tmp_path, ending, timeout=2)
    with marker:
        assert marker.wait() == 1 and alive(ids) == []


@linux
def test_no_process_outlives_ctrl_c(tmp_path):
    marker, ids = start_marker(tmp_path, "time.sleep(20)", timeout=20)
    with marker:
        os.killpg(marker.pid, signal.SIGINT)
        assert marker.wait() == 130 and alive(ids) == []


@linux
def test_a_killed_marker_is_cleaned_up_after(tmp_path):
    marker, ids = start_marker(tmp_path, "time.sleep(10); print('still here')", timeout=20)
    marker.kill()
    assert marker.communicate()[0] == b"" and alive(ids) == []
