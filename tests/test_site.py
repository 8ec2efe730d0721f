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
from website import build, publish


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
    links = [
        (page, target)
        for page in site.rglob("*.html")
        for target in re.findall(r'(?:href|src)="(?!\w+:)([^"#?]+)', page.read_text("utf-8"))
    ]
    assert len(links) > len(LESSONS) > 0
    for page, target in links:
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


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_a_new_site_keeps_the_permissions_and_none_of_the_old_pages(tmp_path):
    html, out = tmp_path / "html", tmp_path / "out"
    for path in html / "index.html", html / "new/a.html", out / "index.html", out / "old/a.html":
        path.parent.mkdir(exist_ok=True)
        path.write_text(path.parent.name)
    out.chmod(0o700)
    (out / "index.html").chmod(0o600)
    publish(html, out)
    assert sorted(path.name for path in out.rglob("*")) == ["a.html", "index.html", "new"]
    assert (out / "index.html").read_text() == "html"
    assert [path.stat().st_mode & 0o777 for path in (out, out / "index.html")] == [0o700, 0o600]
