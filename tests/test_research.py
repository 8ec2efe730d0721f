"""The code of the pages on evaluation runs as a user would run it: as one script, with no guard."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run_page(name, folder, checks=""):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"), re.S)
    (folder / "page.py").write_text("\n".join([*blocks, checks]), "utf-8")
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def test_the_reference(tmp_path):
    assert "\nTrue\n" in run_page("evaluation.md", tmp_path)


def test_research_with_it(tmp_path):
    pytest.importorskip("pandas")
    checks = """
a, b = (Aligned(epochs=2, align=x).fit(data).params["P"] for x in (0.01, 0.5))
assert not np.allclose(a, b), "the variant's loss is not used"
again = load("aligned.npz")
assert type(again) is Aligned and evaluate(again) == evaluate(model)
"""
    run_page("research.md", tmp_path, checks)
    table = (tmp_path / "table.tex").read_text("utf-8")
    rows = re.findall(r"& (\w+) & \$(\S+) \\pm \S+ & \$(\S+)\$ & \$\[(\S+), (\S+)\]\$", table)
    assert [row[0] for row in rows] == ["Aligned", "EASE"] * 2
    for mean, gain, low, high in (map(float, row[1:]) for row in rows):
        assert mean > 0 and low <= gain <= high


@pytest.mark.parametrize("page", ["friends.md", "ratings.md"])
def test_the_other_tasks(page, tmp_path):
    assert "rsgan" in run_page(page, tmp_path)
