"""The page shows real training: its numbers are the model's, and its controls work by keyboard."""

import csv
import re

import numpy as np
import pytest
from browser import browsing

from rsgan_np import RSGAN, InputError, read_dataset, user_lists, watch
from rsgan_np.data.splits import split
from rsgan_np.data.toy import toy
from rsgan_np.watching import recording
from rsgan_np.watching.runs import RUNS

HOSTILE = ["</script><script>alert(1)", "<img src=x onerror=alert(1)>", "<!--", "$js", "Zoë 李"]
NAMES = [*HOSTILE, "long" * 50, *(f"user {k}" for k in range(24))]


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """A page of 30 users, and their files. One user has no like, and one knows no one."""
    folder, rng = tmp_path_factory.mktemp("club"), np.random.default_rng(0)
    likes = [(u, f"<b>{i}</b>") for u in NAMES[:-1] for i in rng.choice(40, 6, replace=False)]
    links = [(u, NAMES[v]) for u in NAMES for v in rng.choice(len(NAMES), 3) if u != NAMES[v]]
    for name, header, rows in [
        ("likes.csv", ("user", "item"), [*likes, ("loner", "rarity")]),
        ("links.csv", ("user", "friend"), links),
    ]:
        with open(folder / name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    flags = {"--ratings": "likes.csv", "--friends": "links.csv", "--out": "game.html"}
    watch.main([f"{flag}={folder / name}" for flag, name in flags.items()])
    return folder


@pytest.fixture(scope="module")
def browser():
    with browsing() as page:
        yield page


@pytest.fixture
def page(browser, club):
    browser.goto((club / "game.html").as_uri())
    browser.wait_for_selector("#kinds b")
    return browser


def numbers(page, selector):
    texts = page.locator(selector).all_inner_texts()
    return [float(text.rstrip("%").replace("−", "-")) for text in texts]


def test_the_staged_runs_do_on_toy_what_their_names_say(monkeypatch):
    monkeypatch.setattr(recording, "SNAPSHOTS", 400)  # the first epoch, and the last
    runs = recording.record(toy(), True, 0, print)["runs"]
    (start, frozen), (same_start, game), (_, collapse), _ = (run["summaries"] for run in runs)
    assert start["shares"] == frozen["shares"] == same_start["shares"]
    assert sum(game["shares"]) == pytest.approx(1, abs=1e-3)
    assert game["shares"][1] < start["shares"][1] / 2  # false friends fade
    assert game["shares"][2] > start["shares"][2] * 1.5  # true ones are found
    assert collapse["width"] < 2 and game["width"] > 8


def test_the_page_shows_the_trained_models_own_numbers(page, club):
    data = read_dataset(club / "likes.csv", club / "links.csv")
    model = RSGAN().fit(split(data).training_data(data, refit=True))
    user = data.find_user("user 3")
    page.select_option("#user", str(user))
    page.get_by_text("Defaults", exact=True).first.click()
    page.locator("#epoch").press("End")

    page.keyboard.press("3")
    items, scores = zip(*model.recommend("user 3", 5), strict=True)
    assert [x.lstrip("✓ ") for x in page.locator("#ranking > .text").all_inner_texts()] == [*items]
    assert numbers(page, "#ranking > .number") == pytest.approx(scores, abs=0.02, rel=0.01)
    G, users = model.generator, np.array([user], np.int32)
    lines = page.locator("#ranking .bar + div").all_inner_texts()
    for row, line in zip(user_lists(model, "user 3", 5), lines, strict=True):
        parts = row["factor_score"], sum(row["item_votes"].values()), max(row["votes"].values())
        shown = [float(x) for x in re.findall(r"\(([-−]?\d+\.\d\d)\)", line.replace("−", "-"))]
        assert shown[:3] == pytest.approx(parts, rel=0.04, abs=0.01)

    page.keyboard.press("2")
    best, p = G.likeliest(users, 1)
    assert page.locator("#friends bdi").first.get_attribute("title") == data.user_ids[best[0, 0]]
    assert numbers(page, "#friends .number")[0] == pytest.approx(
        100 * p[0, 0], abs=0.5 + 3 * float(p[0, 0])
    )
    drawn = data.find_user(page.locator("#friends .drawn bdi").get_attribute("title"))
    z = data.find_item(page.locator("#offer .drawn").inner_text())
    assert model.data.likes[drawn, z] and not model.data.likes[user, z]
    x_uz = model.params["P"][user] @ model.params["Q"][z]
    assert numbers(page, "#quad b")[1] == pytest.approx(x_uz, abs=0.02)


def test_the_keyboard_plays_and_moves_every_slider(page):
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#epoch-value").startswith("Epoch 2 of")
    page.keyboard.press("Space")
    page.locator("#epoch-value", has_text=re.compile(r"Epoch ([3-9]|\d\d) ")).wait_for()
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Play"
    page.keyboard.press("r")
    assert page.inner_text("#story") == RUNS[2].story

    page.keyboard.type("rrr2")
    peaks = []
    for key in "Home", "End":
        page.locator("#tau").press(key)
        peaks.append(max(numbers(page, "#friends .number")[1:18:2]))
    assert peaks[0] > 50 and peaks[1] < 20

    page.keyboard.press("4")
    for a, b, outcome in ("Home", "End", "so it rises"), ("End", "Home", "so it falls"):
        page.locator("#a").press(a)
        page.locator("#b").press(b)
        assert outcome in page.inner_text("#force-text")


def test_every_view_takes_every_user_and_shows_ids_as_text(page):
    options = page.locator("#user option").all_text_contents()
    assert sorted(options) == sorted([*NAMES, "loner"])
    assert "No one knows which of these friends are true" in page.inner_text("#truth")
    shown = page.evaluate(
        """(count) => [..."1234"].flatMap((view) => Array.from({length: count}, () => {
            for (const key of [view, "n"])
                document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
            const {scrollWidth, scrollHeight} = document.documentElement;
            const fits = scrollWidth <= innerWidth && scrollHeight <= innerHeight;
            return [fits, document.querySelector("main").innerText, document.images.length];
        }))""",
        len(options),
    )
    fits, texts, images = zip(*shown, strict=True)
    assert (
        all(fits) and not any(images) and not re.search("NaN|undefined|Infinity", " ".join(texts))
    )
    for words in HOSTILE[1], "<b>", "has no like to train on", "no whole quad":
        assert any(words in text for text in texts), words


def test_data_over_the_limit_and_a_file_of_the_users_are_refused(tmp_path):
    with pytest.raises(InputError, match="2,400 users are too many to draw: the limit is 2,000"):
        recording.record(toy(scale=6), False, 0, print)
    (mine := tmp_path / "notes.html").write_text("mine")
    with pytest.raises(InputError, match="not an earlier recording"):
        watch.main(["toy", "--out", str(mine)])
    assert mine.read_text() == "mine"
