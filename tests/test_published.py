"""The script that runs other papers' splits, and the one that writes the docs' tables."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

from rsgan_np import reproduce
from rsgan_np.arrays import pairs_of
from rsgan_np.data.download import find
from rsgan_np.data.toy import toy
from rsgan_np.errors import InputError
from rsgan_np.experiments.results import Results, mean, read_results

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
import published  # noqa: E402
import tables  # noqa: E402


def test_a_pickle_with_another_sha256_is_never_opened(tmp_path, monkeypatch):
    (tmp_path / "published" / "yelp").mkdir(parents=True)
    np.save(tmp_path / "published" / "yelp" / "traindata.npy", {0: [1]})
    monkeypatch.setenv("RSGAN_DATA", str(tmp_path))
    monkeypatch.setattr(np, "load", lambda *args, **options: pytest.fail("it was opened"))
    with pytest.raises(InputError, match="sha256"):
        published.load_split("yelp")


@pytest.mark.parametrize(
    "name, sizes",
    [
        ("sociallgn-lastfm", (1_892, 17_632, 74_267, 18_567, 25_434)),
        ("yelp", (19_539, 22_228, 367_645, 83_239, 727_384)),
        ("douban-book", (13_024, 22_347, 478_730, 119_690, 169_150 - 8)),  # less the self-links
    ],
)
def test_the_splits_have_their_published_sizes(name, sizes):
    if not all(find(published.SplitFile(*file)) for file in published.FILES[name].items()):
        pytest.skip(f"{name} has not been downloaded")
    data = published.load_split(name)
    test = data.given["test"].nnz
    assert (data.m, data.n, data.likes.nnz - test, test, data.links.nnz) == sizes


def test_row_folds_take_every_fifth_row():
    data = toy()
    for fold in 0, 4:
        test = published.RowFolds().split(data, fold, 0).test
        assert np.array_equal(pairs_of(test), np.array(pairs_of(data.likes))[:, fold::5])


def test_quoted_figures_are_printed_like_our_own():
    header, rows = published.beside_published(published.BENCHMARKS["yelp"], Results())
    assert header[2:] == ["R@20 %", "NDCG@20"] and rows[0][2:] == ["10.81", "0.0623"]


def test_a_table_is_rewritten_from_the_results_and_nothing_else_is(tmp_path):
    reproduce.main(f"toy --studies ranking --models popular --jobs 1 --out {tmp_path}/toy".split())
    page = "Before\n<!-- table: {} -->\n{}<!-- end -->\nAfter\n"
    text = page.format("accuracy toy", "| old |\n") + page.format("accuracy douban", "| kept |\n")
    filled = tables.fill(text, tmp_path)
    figure = mean(read_results(tmp_path / "toy").row("items", "popular"))
    assert f"{figure:.4f}" in filled and "| old |" not in filled and "| kept |" in filled
    assert re.sub(r"\|.*\n|\n(?<=\n\n)", "", filled) == re.sub(r"\|.*\n", "", text)
    assert tables.fill(filled, tmp_path) == filled


def test_every_marker_in_the_docs_names_a_table():
    assert any("<!-- table:" in page.read_text(encoding="utf-8") for page in tables.PAGES)
    for page in tables.PAGES:
        text = page.read_text(encoding="utf-8")
        markers = tables.MARKED.findall(text)
        assert len(markers) == text.count("<!-- table:")
        assert all(marker[1].split()[0] in tables.TABLES for marker in markers)
