"""The site builds without a warning, its links lead somewhere, and it works with no network."""

import re
import sys
import zipfile
from pathlib import Path
from urllib.parse import unquote

import pytest
from browser import browsing

sys.path.insert(0, str(Path(__file__).parents[1] / "tutorials" / "tool"))
from lesson import LESSONS
from quoting import ROOT
from website import build


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    for module in "sphinx", "myst_parser", "furo", "sphinx-mathjax-offline":
        pytest.importorskip(module)
    folder = tmp_path_factory.mktemp("site")
    assert build(folder) == 0, "Sphinx warned: see what it printed"
    return folder


def test_every_page_is_in_the_menu_and_every_link_leads_to_a_file(site):
    menu = (site / "index.html").read_text("utf-8")
    for path in [*LESSONS.values(), *ROOT.glob("docs/*.md"), ROOT / "game.md"]:
        assert f'href="{path.relative_to(ROOT).with_suffix(".html").as_posix()}"' in menu
    for page in site.rglob("*.html"):
        for target in re.findall(r'(?:href|src)="(?!\w+:)([^"#?]+)', page.read_text("utf-8")):
            assert (page.parent / unquote(target)).is_file(), f"{page} links to {target}"
    names = zipfile.ZipFile(site / "rsgan_np.zip").namelist()
    assert {"rsgan-course/setup.py", "rsgan-course/notebooks/02-bpr.ipynb"} <= {*names}


def test_maths_search_and_the_game_work_offline(site):
    with browsing() as page:
        page.goto((site / "tutorials" / "02-bpr.html").as_uri())
        page.evaluate("MathJax.startup.promise")
        assert page.locator(".math svg").count() >= page.locator(".math").count() > 10
        assert page.locator("[data-mjx-error]").count() == 0
        page.goto(f"{(site / 'search.html').as_uri()}?q=gumbel")
        page.wait_for_selector("#search-results a[href*='06-gumbel']")
        page.get_by_text("Play the game").click()
        page.wait_for_selector("#kinds b")


def test_a_folder_of_the_users_is_not_replaced(site, tmp_path):
    (tmp_path / "mine").touch()
    with pytest.raises(SystemExit, match="not an earlier site"):
        build(tmp_path)
