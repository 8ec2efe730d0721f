"""Rating prediction: its gradients, its formulas on paper, and what reaches the user."""

import csv
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_array

from rsgan_np import InputError, RatingRSGAN, Ratings, as_dataset, compare, load, save, tune
from rsgan_np import recommend as recommend_command
from rsgan_np import train as train_command
from rsgan_np.arrays import entries_in, filled, pairs_of
from rsgan_np.baselines.ratings import RatingFactors, ResidualVote, SoReg
from rsgan_np.data.toy import toy
from rsgan_np.evaluation.stars import errors
from rsgan_np.layers.gradcheck import numeric_gradient, relative_error
from rsgan_np.tasks.ratings import losses
from rsgan_np.tasks.ratings.discriminator import StarDiscriminator, bias_penalty, trust
from rsgan_np.tasks.ratings.rsgan import RatingSettings

TASK = Ratings()
QUICK = {"epochs": 12, "candidates": 20, "pretrain_epochs": 1}


@cache
def world():
    """Two camps with opposite tastes, biases and noise. Links stay within a camp."""
    rng, m, n = np.random.default_rng(0), 120, 60
    camp, side = np.arange(m) % 2 * 2 - 1, rng.choice([-1, 1], n)
    truth = 3 + 0.9 * np.outer(camp, side) + rng.normal(0, 0.4, (m, 1)) + rng.normal(0, 0.4, n)
    stars = np.round(truth + rng.normal(0, 0.3, (m, n))).clip(1, 5)
    rated = np.argwhere(rng.random((m, n)) < 0.4)
    rows = [(f"u{u}", f"i{i}", stars[u, i]) for u, i in rated]
    links = [(f"u{u}", f"u{(u + step) % m}") for u in range(m) for step in (2, 4, 10)]
    return rows, links, as_dataset(rows, links, values="stars")


def test_the_gradients_of_the_whole_loss():
    rng = np.random.default_rng(0)
    stars = csr_array(rng.integers(1, 6, (5, 6)) * (rng.random((5, 6)) < 0.6), dtype=float)
    W = csr_array(rng.random((5, 5)) * (rng.random((5, 5)) < 0.5) * (1 - np.eye(5)))
    penalties = {"penalty": 0.7, "user_penalty": 2, "item_penalty": 3}
    D = StarDiscriminator(
        stars, W, RatingSettings(factors=2, soreg=0.4, sorec=1.5, **penalties), rng
    )
    D.params = {name: rng.normal(size=table.shape) for name, table in D.params.items()}
    grads = D.loss()[1]
    assert grads.keys() == {"P", "Q", "Z"}
    for name, table in D.params.items():
        numeric, learned = numeric_gradient(lambda: D.loss()[0], table), D.penalties[name] > 0
        assert relative_error(grads[name][:, learned], numeric[:, learned]) < 1e-6
        assert not grads[name][:, ~learned].any()


def test_soreg_and_sorec_on_paper():
    P, W = np.array([[0.0, 0], [3, 4], [0, 1]]), csr_array([[0, 2.0, 1], [0, 0, 1], [0, 0, 0]])
    assert losses.soreg_forward(P, W)[0] == pytest.approx((2 * 25 + 1 + 18) / 2)
    assert trust(W).data == pytest.approx([2 * (1 / 3) ** 0.5, (2 / 4) ** 0.5, (2 / 3) ** 0.5])


def test_soreg_weighs_a_link_by_agreement():
    stars = {"a": [1, 3, 5], "b": [2, 3, 4], "c": [5, 3, 1], "d": [5]}
    rows = [(u, "xyz"[i], x) for u, row in stars.items() for i, x in enumerate(row)]
    model = SoReg(epochs=1).fit(rows, [("a", "b"), ("a", "c"), ("a", "d")])
    assert model.friends.data == pytest.approx([1, 0, 0.5], abs=1e-6)


def test_the_vote_on_paper():
    """With zero vectors the estimate is the mean, 1. Ann's friends rated x 0 and 4; Dan is none."""
    rows = [("ann", "y", -2), ("bob", "x", 0), ("cat", "x", 4), ("dan", "x", 2)]
    model = ResidualVote(damping=2, epochs=1).fit(
        rows, [("ann", "bob"), ("cat", "ann")], unrated="none"
    )
    model.params["P"][:] = 0
    predicted = model.predict([("ann", "x"), ("dan", "y"), ("bob", "y")])
    assert [row.rating for row in predicted] == pytest.approx([1 + 2 / 4, 1, 1 - 3 / 3])


def test_the_penalty_of_the_biases_is_noise_over_signal():
    rng = np.random.default_rng(0)
    stars = 9 + rng.normal(0, 0.5, (400, 1)) + rng.normal(0, 1, (400, 30))
    assert bias_penalty(replace(toy(), stars=csr_array(stars)), 0) == pytest.approx(4, rel=0.2)


def test_every_model_finds_the_structure_that_it_can():
    data, rmse = world()[2], {}
    for name in TASK.names:
        result = TASK.run(TASK.build(name, data), data, TASK.split(data, 0, 0), refit=False)
        rmse[name] = result.test["rmse"]
    assert rmse.pop("mean") > rmse.pop("biases") > 0.9 and max(rmse.values()) < 0.7


@pytest.mark.parametrize("name", ["soreg", "sorec", "vote"])
def test_friends_help_users_with_few_ratings(name):
    """A third of the users keep no training rating, so only their links tell their camp."""
    data = TASK.view(world()[2])
    hidden = data.likes * (np.arange(data.m) % 3 == 0)[:, None]
    hidden = hidden.tocsr()
    hidden.eliminate_zeros()
    strong = {"soreg": {"soreg": 3}, "sorec": {"sorec": 30}, "vote": {"damping": 1, "factors": 0}}
    models = TASK.build("factors", data), TASK.build(name, data).fresh(**strong[name])
    alone, social = (errors(model.fit(data.without(hidden)), data, hidden) for model in models)
    assert social["rmse"] < alone["rmse"] - 0.03


def test_the_held_out_ratings_reach_nothing():
    data = world()[2]
    split = TASK.split(data, 0, 0)
    assert (split.train + split.validation + split.test).nnz == data.stars.nnz > data.likes.nnz
    other = np.where(entries_in(data.stars, split.train), data.stars.data, np.float32(1))
    results = [
        TASK.run(RatingRSGAN(**QUICK), x, split, refit=False)
        for x in (data, replace(data, stars=filled(data.stars, other)))
    ]
    np.testing.assert_array_equal(*(x.model.ratings(*pairs_of(split.test)) for x in results))
    assert results[0].test["mae"] < results[1].test["mae"]


def test_the_scale_does_not_matter():
    rows, pairs = world()[0], [("u0", "i1"), ("u5", "i9")]
    stars, percent = (
        [x.rating for x in RatingFactors().fit([(u, i, k * x) for u, i, x in rows]).predict(pairs)]
        for k in (1, 20)
    )
    assert percent == pytest.approx(20 * np.array(stars), rel=1e-3)


def test_predictions_keep_to_the_scale_mark_the_unknown_and_survive_saving(tmp_path):
    rows, links, _ = world()
    model = RatingRSGAN(**QUICK).fit(rows, [*links, ("linked", "u0")])
    pairs = [("u0", "i0"), ("new", "i0"), ("u0", "new"), ("new", "new"), ("linked", "i0")]
    predicted = model.predict(pairs)
    assert [row[:2] for row in predicted] == pairs
    assert [row.unknown for row in predicted] == ["", "user", "item", "user and item", "user"]
    of_item, of_user = [x for _, i, x in rows if i == "i0"], [x for u, _, x in rows if u == "u0"]
    means = [np.mean(stars) for stars in (of_item, of_user, [row[2] for row in rows])]
    assert [row.rating for row in predicted[1:4]] == pytest.approx(means, abs=0.4)
    save(model, tmp_path)
    assert load(tmp_path).predict(pairs) == predicted
    model.params["P"] *= 100
    ratings = model.ratings(*pairs_of(model.stars))
    assert (ratings.min(), ratings.max()) == (1, 5)


@pytest.mark.parametrize("rows", [[("a", "x", 2)], [("a", "x", 2), ("b", "y", 2), ("a", "y", 2)]])
def test_ratings_that_are_all_the_same_and_no_like(rows):
    assert RatingRSGAN(**QUICK).fit(rows).predict([("a", "y")])[0].rating == 2


def test_data_without_stars_is_refused():
    for data in toy(), [("a", "x"), ("b", "y")]:
        with pytest.raises(InputError, match="no star ratings"):
            RatingRSGAN().fit(data)


def test_compare_and_tune_take_the_task():
    table = compare(["mean", "factors"], world()[0], folds=2, task=TASK, workers=1)
    assert table.difference("factors", "mean", "rmse")[0] < -0.3
    tuned = tune("factors", world()[2], space={"penalty": [1000, 5]}, task=TASK, workers=1)
    assert tuned.settings == {"penalty": 5}


def test_the_commands(tmp_path, capsys):
    ratings, pairs, run = tmp_path / "ratings.csv", tmp_path / "pairs.csv", str(tmp_path / "run")
    ratings.write_text("user,item,rating\n" + "".join(f"{u},{i},{x}\n" for u, i, x in world()[0]))
    pairs.write_text("item;user\ni3;u1\ni3;=1+1\n")
    train_command.main([f"--ratings={ratings}", "--task=ratings", "--epochs=10", "--out", run])
    assert "rmse" in capsys.readouterr().out

    recommend_command.main([run, "--predict", str(pairs)])
    header, first, second = csv.reader(capsys.readouterr().out.splitlines())
    assert header[:3] == ["user", "item", "rating"]
    assert float(first[2]) == load(run).predict([("u1", "i3")])[0].rating
    assert (second[0], second[3]) == ("'=1+1", "user")
    with pytest.raises(InputError, match="ask it with --predict"):
        recommend_command.main([run, "--all"])
    with pytest.raises(InputError, match="trained with --task links"):
        recommend_command.main([run, "--all", "--suggest-friends"])
