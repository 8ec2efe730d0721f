"""The link task hides what it tests, and each link model finds structure that is known."""

import csv
import json
from dataclasses import replace
from functools import cache
from math import log, log1p

import numpy as np
import pytest

from rsgan_np import (
    BPR,
    InputError,
    LinkRSGAN,
    Links,
    Split,
    as_dataset,
    compare,
    evaluate,
    load,
    save,
    tune,
)
from rsgan_np import recommend as recommend_command
from rsgan_np import train as train_command
from rsgan_np.arrays import binary, binary_matrix, pairs_of
from rsgan_np.baselines.links.adamic_adar import AdamicAdar
from rsgan_np.data.toy import toy, toy_tastes
from rsgan_np.layers.gradcheck import numeric_gradient, relative_error
from rsgan_np.layers.network import network_init
from rsgan_np.tasks.links.base import undirected
from rsgan_np.tasks.links.candidates import LinkCommunity, PathCounter
from rsgan_np.tasks.links.rsgan import Examples, link_loss

DATA = toy()
USERS = np.arange(DATA.m, dtype=np.int32)
QUICK = {"candidates": 50, "pretrain_epochs": 1}
# Ann follows Bob and Cat, who both follow Dan. Eve follows Ann. Fay has no link.
LIKES = [("ann", "x"), ("ann", "y"), ("dan", "y"), ("dan", "z"), ("fay", "z"), ("bob", "w")]
LINKS = [("ann", "bob"), ("ann", "cat"), ("bob", "dan"), ("cat", "dan"), ("eve", "ann")]


@cache
def club():
    return LinkRSGAN().fit(LIKES, LINKS)


def test_both_directions_are_held_out_together_and_the_folds_cover_every_link():
    rng = np.random.default_rng(0)
    links = binary((rng.random((DATA.m, DATA.m)) < 0.1) & ~np.eye(DATA.m, dtype=bool))
    splits = [Links().split(replace(DATA, links=links), fold, 3) for fold in range(5)]
    assert (sum(split.test for split in splits) != links).nnz == 0
    for split in splits:
        parts = split.train, split.validation, split.test
        assert (sum(parts) != links).nnz == 0
        assert sum(undirected(part) for part in parts).max() == 1


def test_nothing_of_the_held_out_links_reaches_the_model():
    split = Links().split(DATA, 0, 0)
    measured = Links().run(LinkRSGAN(**QUICK), DATA, split, refit=False)
    alone = LinkRSGAN(**QUICK).fit(replace(DATA, links=split.train))
    np.testing.assert_array_equal(measured.model.scores(USERS), alone.scores(USERS))
    assert evaluate(measured.model)["ndcg@10"] == measured.test["ndcg@10"]


def test_adamic_adar_on_paper():
    # Users 0 and 1 share user 2, who has two friends, and user 3, who has three.
    links = binary_matrix([0, 1, 0, 3, 4], [2, 2, 3, 1, 3], DATA.links.shape)
    scores = AdamicAdar().fit(replace(DATA, links=links)).scores(USERS[:1])[0, 1:6]
    assert scores == pytest.approx([1 / log(2) + 1 / log(3), 0, 0, 1 / log(3), 0], abs=1e-3)
    assert scores[1] > scores[4]  # a tie goes to the user with more followers


def test_features_on_paper():
    R, links = club().item_likes, club().data.likes
    community = LinkCommunity(R, links, links)
    ann, dan, eve = (club().data.user_index[name] for name in ("ann", "dan", "eve"))
    people = community.people(np.array([ann], np.int32))
    f = community.features(people, np.array([[dan, eve]], np.int32))[:, 0]
    f = dict(zip(LinkCommunity.FEATURES, f, strict=True))
    through_two = log1p(3 * 2 / 3**0.5)  # Bob and Cat each have two links
    assert f["friends in common"] == pytest.approx([through_two, 0])
    assert f["followed by those followed"] == pytest.approx([through_two, 0])
    assert f["follows the same people"].tolist() == [0, 0]
    assert f["follows the user"].tolist() == [0, 1]
    assert f["shared likes"][0] > 0 == f["shared likes"][1]


def test_paths_to_a_hub_are_estimated_from_a_sample():
    graph = binary(np.arange(40_000) < np.array([[30_000], [7]]))
    weights, neighbours = binary(np.arange(40_000)[None] % 2), PathCounter(graph)
    assert neighbours.sample.nnz < 6000
    totals = neighbours.total(weights, np.array([[0, 1, -1]], np.int32))[0]
    assert totals == pytest.approx([15_000, 3, 0], rel=0.05)


def test_the_gradients_of_the_link_loss():
    rng = np.random.default_rng(0)
    network = {
        x: np.array(rng.normal(size=y.shape)) for x, y in network_init([0] * 4, 2, rng).items()
    }
    params, used = [{"sharpness": np.array(0.3)}, network | {"scale": np.ones(4)}], np.arange(6) < 5
    batch = Examples(rng.normal(size=(4, 3, 6)), rng.normal(size=(3, 6)), used, np.eye(3, 6) / 2)
    for part, gradients in zip(params, link_loss(params, batch)[1], strict=True):
        assert gradients.pop("bias", 0) == pytest.approx(0, abs=1e-9)  # a softmax ignores it
        assert gradients.keys() == part.keys() - {"centre", "scale", "bias"}
        for name, gradient in gradients.items():
            numeric = numeric_gradient(lambda: link_loss(params, batch)[0], part[name])
            assert relative_error(gradient, numeric) < 1e-6


def test_the_weights_learn_what_makes_links_here():
    """Where links have nothing to do with taste, shared likes must count for less."""
    shuffled = np.random.default_rng(0).permutation(DATA.m)
    real, unrelated = (
        LinkRSGAN(pretrain_epochs=1, held_back=0.3).fit(replace(DATA, likes=likes)).weights
        for likes in (DATA.likes, binary(DATA.likes[shuffled]))
    )
    by_likes = "shared likes", "count of shared likes", "echo"
    assert sum(real[x] - unrelated[x] for x in by_likes) > 0.3
    assert unrelated["shared likes"] < LinkCommunity.FEATURES["shared likes"] / 2
    assert real["follows the user"] == pytest.approx(LinkCommunity.FEATURES["follows the user"])


@pytest.mark.parametrize("name", Links().names)
def test_new_links_go_to_taste_mates_and_everyone_gets_a_full_list(name, tmp_path):
    taste, (u, v) = toy_tastes(), pairs_of(DATA.links)
    kept = (taste[u] == taste[v]) & (u != 0) & (v != 0)  # ten islands, and one hermit
    links = binary_matrix(u[kept], v[kept], DATA.links.shape)
    model = Links().build(name, DATA).fresh(**{"epochs": 6} if name == "rsgan-game" else {})
    top = model.fit(replace(DATA, links=links)).top_items(USERS, 5, links)
    assert np.all((top >= 0) & (top != USERS[:, None]))
    assert np.mean(taste[top] == taste[:, None]) > 0.6  # chance gives 0.1
    save(model, tmp_path)
    everyone = load(tmp_path).suggest_friends("u0", 1000)
    assert everyone == model.suggest_friends("u0", 1000) and len(everyone) == DATA.m - 1


def test_a_user_with_no_link_is_offered_taste_mates():
    u, v = pairs_of(DATA.links)
    hermits, kept = USERS[::10], (u % 10 > 0) & (v % 10 > 0)
    links = binary_matrix(u[kept], v[kept], DATA.links.shape)
    top = LinkRSGAN().fit(replace(DATA, links=links)).top_items(hermits, 5, links)
    assert np.mean(toy_tastes()[top] == toy_tastes()[hermits, None]) > 0.5  # chance gives 0.1


def test_suggestions_are_people_not_yet_followed_with_the_reasons():
    rows = {row.friend: row for row in club().suggest_friends("ann")}
    assert rows.keys() == {"dan", "eve", "fay"} and rows["fay"].rank == 3
    assert rows["dan"][-3:] == (False, ["bob", "cat"], ["y"])
    assert rows["eve"][-3:] == (True, [], [])
    assert [row.user for row in club().suggest_friends(["fay", "eve"], 1)] == ["fay", "eve"]


def test_a_follower_is_ranked_unless_whole_friendships_were_held_out():
    """Ann's suggestions are Dan, her follower Eve, and Fay."""
    model, nothing = club(), 0 * club().data.likes
    assert [row.friend for row in model.suggest_friends("ann")] == ["dan", "eve", "fay"]
    for friend, rank in ("eve", 2), ("fay", 3):
        assert evaluate(model, [("ann", friend)])["mrr@10"] == 1 / rank
    test = binary_matrix(*([model.data.user_index[x]] for x in ("ann", "fay")), nothing.shape)
    assert evaluate(model, Split(model.data.likes, nothing, test))["mrr@10"] == 1 / 2


def test_evaluate_takes_the_links_of_a_dataset():
    assert evaluate(club(), as_dataset(LIKES, [("ann", "eve")]))["mrr@10"] == 1 / 2


def test_compare_and_tune_take_the_task():
    table = compare(["adamic-adar", LinkRSGAN(**QUICK)], DATA, folds=1, task=Links(), workers=1)
    assert "LinkRSGAN" in str(table)
    tuned = tune("deepwalk", DATA, space={"fame": [50, 0.1]}, task=Links(), workers=1)
    assert tuned.settings == {"fame": 0.1}
    with pytest.raises(InputError, match="BPR is not for this task"):
        compare([BPR()], DATA, folds=1, task=Links(), workers=1)
    with pytest.raises(InputError, match="no links"):
        LinkRSGAN().fit(LIKES)


def test_the_commands(tmp_path, capsys):
    for name, rows in ("likes", LIKES), ("links", LINKS):
        (tmp_path / name).write_text("".join(f"{a},{b}\n" for a, b in rows))
    run, files = (
        str(tmp_path / "run"),
        [f"--ratings={tmp_path}/likes", f"--friends={tmp_path}/links"],
    )
    train_command.main([*files, "--task", "links", "--out", run])
    assert "trained on 5 of 5 links" in capsys.readouterr().out
    assert json.loads((tmp_path / "run" / "metrics.json").read_text())["task"] == "links"

    recommend_command.main([run, "--all", "--suggest-friends", "--format", "csv"])
    header, *rows = csv.reader(capsys.readouterr().out.splitlines())
    assert header[:3] == ["user", "rank", "friend"] and len(rows) == 6 * 5 - len(LINKS)
    assert ["bob | cat", "y"] in [row[-2:] for row in rows]
    with pytest.raises(InputError, match="ask it with --suggest-friends"):
        recommend_command.main([run, "--user", "ann"])
    with pytest.raises(InputError, match="split at random"):
        train_command.main([*files, "--task", "links", "--split", "time", "--out", run + "2"])
