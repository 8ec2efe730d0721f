"""Saved models. `python tests/test_store.py` writes the current format's files in tests/saved.

Once a format is released, its files there never change: they prove that it still opens.
"""

import json
import os
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np
import pytest

from rsgan_np import RSGAN, InputError, load, recommend_newcomer, save, user_lists
from rsgan_np.data.build import as_dataset
from rsgan_np.data.toy import toy
from rsgan_np.registry import CLASSES, MODELS
from rsgan_np.saving import store
from rsgan_np.serving.listings import friend_list

SAVED = Path(__file__).parent / "saved"
FIRST, LATEST = SAVED / "format-1.npz", SAVED / f"format-{store.FORMAT}.npz"
ANSWERS = json.loads((SAVED / "format-1" / "answers.json").read_text())  # the first release's
SECOND_ANSWERS = json.loads((SAVED / "format-2" / "answers.json").read_text())
RETIRED = {"corruption", "pretrain_rate", "zeros", "generator_users", "redraw"}


def tiny_model():
    """Two taste groups. ann lacks z, and 007 lacks r; eve has only a friend and a dislike."""
    tastes = {"ann": "xy", "bob": "xyz", "Björk": "xyz", "007": "pq", "7": "pqr", "NA": "pqr"}
    ratings = [(user, item, 5) for user, items in tastes.items() for item in items]
    links = [("ann", "bob"), ("007", "7"), ("eve", "bob")]
    data = as_dataset([*ratings, ("eve", "p", 1)], links)
    data = replace(data, item_names=[f"item {item}" for item in data.item_ids])
    return RSGAN(factors=4, hidden=4, seeds=2, negatives=1).fit(data)


def described(model):
    """Everything that a model holds, as plain lists."""
    data, G = model.data, model.generator
    matrices = {name: getattr(data, name) for name in ("likes", "links", "dislikes", "known")}
    matrices |= {"S": G.S, "log_H": G.log_H}
    return {
        "text": [data.name, data.user_ids, data.item_ids, data.item_names, list(data.report)],
        "matrices": {name: matrix.toarray().tolist() for name, matrix in matrices.items()},
        "settings": asdict(model.settings),
        "lists": {user: dict(model.recommend(user)) for user in data.user_ids},
        "friends": {
            user: {row[2]: row[3] for row in friend_list(model, user, data.m).rows}
            for user in data.user_ids
        },
    }


def rewritten(folder, header=(), arrays=(), source=FIRST):
    """A copy of a saved model, with some parts changed. An array of None is left out."""
    with np.load(source) as archive:
        parts = dict(archive)
    text = json.dumps(json.loads(parts["header"].tobytes()) | dict(header))
    parts["header"] = np.frombuffer(text.encode(), np.uint8)
    for name, change in dict(arrays).items():
        parts[name] = change(parts[name])
    np.savez(folder / "model.npz", **{k: v for k, v in parts.items() if v is not None})
    return folder


@pytest.mark.parametrize("version", range(1, store.FORMAT + 1))
def test_a_file_of_every_format_opens_whole(version):
    model = load(SAVED / f"format-{version}.npz")
    then, now = json.loads((SAVED / f"format-{version}.json").read_text()), described(model)
    assert (now["text"], now["matrices"]) == (then["text"], then["matrices"])
    for name in then["settings"].keys() - RETIRED:
        assert now["settings"][name] == then["settings"][name]
    for user in model.data.user_ids:
        assert list(now["lists"][user]) == list(then["lists"][user])
        assert now["lists"][user] == pytest.approx(then["lists"][user], abs=1e-5)
        assert now["friends"][user] == pytest.approx(then["friends"][user], abs=1e-5)
    assert [model.recommend(user, 1)[0][0] for user in ("ann", "007")] == ["z", "r"]


def in_todays_format(model, folder):
    save(model, folder)
    back = load(folder)
    assert (back.settings, back.requested) == (model.settings, model.requested)
    return back


def assert_same_list(now, then):
    assert [item for item, _ in now] == [item for item, _ in then]
    assert [score for _, score in now] == pytest.approx([score for _, score in then], abs=1e-5)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", ANSWERS)
def test_each_model_of_the_first_release_answers_as_it_did(name, saved_again, tmp_path):
    model, then = load(SAVED / "format-1" / f"{name}.npz"), ANSWERS[name]
    if saved_again:
        model = in_todays_format(model, tmp_path)
    assert model.held_out["unseen"].nnz == 6
    for user, best in then["lists"].items():
        assert_same_list(model.recommend(user, 3), best)
    if "newcomer" in then:
        assert_same_list(recommend_newcomer(model, ["i0"], ["u3"], 3), then["newcomer"])
    for user, friends in then.get("friends", {}).items():
        assert_same_list([row[2:4] for row in friend_list(model, user, 3).rows], friends)
    if "evidence" in then:
        rows = user_lists(model, model.data.user_ids, 3)
        assert [row["evidence"] for row in rows] == then["evidence"]


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", SECOND_ANSWERS)
def test_each_model_of_format_2_answers_as_it_did(name, saved_again, tmp_path):
    model, then = load(SAVED / "format-2" / f"{name}.npz"), SECOND_ANSWERS[name]
    if saved_again:
        model = in_todays_format(model, tmp_path)
    users = ["u0", "u7", "u29"]
    if name == "links":
        assert_same_list([row[2:4] for row in model.suggest_friends(users, 3)], then["suggestions"])
    elif name == "ratings":
        pairs = [(user, item) for user in users for item in ("i1", "i9", "i20")]
        assert_same_list([row[1:3] for row in model.predict(pairs)], then["predictions"])
    else:
        rows = [*user_lists(model, users, 3), *friend_list(model, users, 8)]
        for row, old in zip(rows, then["lists"] + then["friends"], strict=True):
            for column, value in old.items():
                near = value if isinstance(value, str) else pytest.approx(value, 1e-4, 1e-6)
                assert row[column] == near
        assert len(recommend_newcomer(model, ["i0"], ["u3"], 3)) == 3


def test_an_old_model_that_is_trained_again_gets_todays_defended_vote():
    model = load(SAVED / "format-2" / "rsgan.npz")
    assert model.settings.impostors == model.settings.neighbours == 0
    assert model.fresh().requested.impostors == RSGAN().requested.impostors > 0
    assert any(row["item_votes"] for row in user_lists(model.fit(model.data), "u0"))


@pytest.mark.parametrize("name", CLASSES)
def test_our_models_declare_all_their_state(name):
    options = [option.name for option in fields(CLASSES[name].Settings)]
    model = CLASSES[name](**{o: 1 for o in options if o.endswith(("epochs", "passes"))})
    model.fit(load(SAVED / "format-2" / "ratings.npz").data)
    assert model.more_state == () and "params" in model.STATE


@pytest.mark.parametrize("old", [False, True])
def test_a_loaded_model_derives_its_rules_again_and_keeps_what_was_set(old, tmp_path):
    model = load(SAVED / "format-1" / "bpr-hard.npz")  # batch=8 was set, and penalty derived
    if not old:
        save(MODELS["bpr-hard"](factors=4, batch=8).fit(model.data), tmp_path)
        model = load(tmp_path)
    pairs = [(user, item) for user in range(3) for item in range(200) if (user + item) % 3]
    expected = model.fresh(penalty=None).requested.resolved(as_dataset(pairs))
    assert model.settings.penalty != expected.penalty and expected.batch == 8
    assert model.fit(pairs).settings == expected and not model.held_out


def test_stars_times_and_held_out_pairs_come_back(tmp_path):
    data = load(FIRST).data
    times = data.known.astype(float)
    times.data = np.arange(times.nnz) * (2.0**40 + 1)  # the first is a stored zero
    model = MODELS["popular"]().fit(replace(data, stars=4.5 * data.likes, times=times))
    model.held_out = {"test": data.dislikes}
    save(model, tmp_path)
    back = load(tmp_path)
    assert back.data.times.data.tolist() == times.data.tolist()
    assert set(back.data.stars.data) == {4.5} and (back.held_out["test"] != data.dislikes).nnz == 0


def test_a_weight_that_is_nan_is_not_saved(tmp_path):
    model = load(LATEST)
    model.params["P"][1, 0] = np.nan
    with pytest.raises(InputError, match="cannot save.*NaN"):
        save(model, tmp_path / "model.npz")
    assert not [*tmp_path.iterdir()]


def test_a_home_folder_a_trailing_slash_and_a_symbolic_link(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    save(load(FIRST), "~/new/")
    (tmp_path / "link.npz").symlink_to("new/model.npz")
    save(MODELS["popular"]().fit([("a", "x")]), "~/link.npz")
    assert (tmp_path / "link.npz").is_symlink() and load("~/new").data.user_ids == ["a"]


def test_a_file_from_before_the_limits_opens(tmp_path):
    settings = asdict(load(FIRST).settings) | {"negatives": 10**6}
    assert load(rewritten(tmp_path, {"settings": settings})).settings.negatives == 10**6


def mutated(value, rng):
    """JSON with one part, at any depth, dropped or replaced."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = [*value][rng.integers(len(value))] if isinstance(value, dict) else -1
        if rng.random() < 0.15:
            del value[key]
        else:
            value[key] = mutated(value[key], rng)
        return value
    junk = [None, -1, 0, 1, 10**12, 0.5, True, "x", "os:system", [], [3, 3], {}, {"array": "idle"}]
    return junk[rng.integers(len(junk))]


ARRAY_FAULTS = [
    lambda a: np.atleast_1d(a)[:-1],
    lambda a: np.atleast_1d(a)[:0],
    lambda a: np.atleast_1d(a)[::-1],
    lambda a: a.T,
    lambda a: a[None],
    lambda a: a + 1,
    lambda a: a - 1,
    lambda a: a * 10**6,
    lambda a: a.astype(np.int64),
    lambda a: a.astype(np.float64),
    lambda a: a.astype(str),
    lambda a: None,
]


@pytest.mark.parametrize(
    "source", [FIRST, SAVED / "format-2.npz", LATEST, SAVED / "format-1" / "ease.npz"]
)
def test_a_tampered_file_is_refused_or_answers_every_question(source, tmp_path):
    """The checksums are right here. Set RSGAN_FUZZ to a number of trials for a longer search."""
    rng, outcomes = np.random.default_rng(0), set()
    with np.load(source) as archive:
        text, names = archive["header"].tobytes(), [x for x in archive if x != "header"]
    for _ in range(int(os.environ.get("RSGAN_FUZZ", 80))):
        if rng.random() < 0.5:
            key = rng.choice([*json.loads(text)])
            rewritten(tmp_path, {key: mutated(json.loads(text)[key], rng)}, source=source)
        else:
            rewritten(tmp_path, (), {rng.choice(names): rng.choice(ARRAY_FAULTS)}, source)
        try:
            model = load(tmp_path)
            users, item = model.data.user_ids, model.data.item_ids[0]
            outcomes.add("opened")
            [*user_lists(model, users)], model.similar_items(item), save(model, tmp_path)
            [*friend_list(model, users)], recommend_newcomer(model, [item], users)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"opened", "refused"}


def test_rsgan_comes_back_exactly(tmp_path):
    model = tiny_model()
    save(model, tmp_path / "new folder" / "any name")
    assert described(load(tmp_path / "new folder" / "any name")) == described(model)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_scores_the_same_after_loading(name, tmp_path):
    options = [option.name for option in fields(MODELS[name].Settings)]
    model = MODELS[name](**{o: 1 for o in options if o.endswith(("epochs", "passes"))}).fit(toy())
    save(model, tmp_path)
    loaded, users = load(tmp_path), np.arange(0, 400, 7, dtype=np.int32)
    assert type(loaded) is type(model) and loaded.settings == model.settings
    np.testing.assert_allclose(loaded.scores(users), model.scores(users), rtol=1e-4, atol=1e-7)
    assert len(loaded.recommend("u3")) == 10


def test_text_comes_back_as_typed_and_a_huge_name_is_stored_once(tmp_path):
    ids = ["a", "a\0", "a\0\0", " a ", "a\nb", "007", "7", "\ud800", "🎷", "e\u0301", "é"]
    data = as_dataset([(text, text) for text in ids])
    data = replace(data, item_names=["n" * 10**6, *data.item_ids[1:]])
    save(MODELS["popular"]().fit(data), tmp_path)
    back = load(tmp_path).data
    assert sorted(back.user_ids) == sorted(back.item_ids) == sorted(ids)
    assert (back.user_ids, back.item_names) == (data.user_ids, data.item_names)
    assert (tmp_path / "model.npz").stat().st_size < 1.1e6


def test_numpy_numbers_as_settings(tmp_path):
    save(MODELS["bpr"](epochs=np.int64(1), rate=np.float32(0.5)).fit([("a", "x")]), tmp_path)
    assert load(tmp_path).settings.rate == 0.5


def test_a_setting_that_a_file_lacks_keeps_its_behaviour(tmp_path):
    with np.load(FIRST) as archive:
        settings = json.loads(archive["header"].tobytes())["settings"]
    del settings["sharpness"], settings["batch"]  # a constant, and a rule
    loaded = load(rewritten(tmp_path, {"settings": settings}))
    assert described(loaded) == described(load(FIRST))
    assert (loaded.settings.sharpness, loaded.votes) == (0.6, False)


def test_an_old_file_of_the_papers_preset_stays_the_papers_model():
    model = load(SAVED / "format-1" / "rsgan-paper.npz")
    assert (model.requested.negatives, model.requested.circle) == (1, None)
    assert not model.fresh(epochs=2).fit(model.data).votes


@pytest.mark.parametrize(
    "header", [{"format": store.FORMAT + 1}, {"model": "future"}, {"settings": {"future": 1}}]
)
def test_a_newer_file_says_to_upgrade(header, tmp_path):
    with pytest.raises(InputError, match="newer rsgan_np.*upgrade"):
        load(rewritten(tmp_path, header))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("header", lambda a: None),
        ("params/P", lambda a: None),
        ("params/P", lambda a: a[:-1]),
        ("params/P", lambda a: a * np.nan),
        ("params/P", lambda a: a.astype(object)),  # would need pickle
        ("params/Q", lambda a: a[:-1]),
        ("params/Q", lambda a: a[:, :-1]),
        ("params/Q", lambda a: a.astype(np.float64)),
        ("generator/params/W_out", lambda a: a[:-1]),
        ("generator/S/pairs", lambda a: a + 100),
        ("generator/log_H/values", lambda a: np.r_[a, 1.0]),
        ("data/known/pairs", lambda a: a + np.int32([[0], [1]])),
        ("data/known/pairs", lambda a: a - 1),
        ("data/likes/pairs", lambda a: a + 0.5),
    ],
)
def test_arrays_that_do_not_fit_are_refused(name, change, tmp_path):
    with pytest.raises(InputError, match="is damaged"):
        load(rewritten(tmp_path, arrays={name: change}))


@pytest.mark.parametrize(
    "header",
    [{"user_ids": ["a"] * 7}, {"item_names": ["x"]}, {"item_ids": [*range(6)]}, {"format": "1"}],
)
def test_a_header_that_does_not_fit_is_refused(header, tmp_path):
    with pytest.raises(InputError, match="is damaged"):
        load(rewritten(tmp_path, header))


def test_scores_narrower_than_the_items_are_refused(tmp_path):
    model = MODELS["popular"]().fit([("a", "x"), ("a", "y")])
    model.params["counts"] = model.params["counts"][:1]
    with pytest.raises(InputError, match="cannot save.*gave shape"):
        save(model, tmp_path)


def test_a_cut_file_is_refused(tmp_path):
    whole = LATEST.read_bytes()
    for size in range(0, len(whole), 499):
        (tmp_path / "model.npz").write_bytes(whole[:size])
        with pytest.raises(InputError, match="is damaged"):
            load(tmp_path)


def test_a_flipped_bit_is_refused_or_changes_nothing(tmp_path):
    rng, truth = np.random.default_rng(0), described(load(LATEST))
    for _ in range(60):
        content = bytearray(LATEST.read_bytes())
        content[rng.integers(len(content))] ^= 1 << int(rng.integers(8))
        (tmp_path / "model.npz").write_bytes(content)
        try:
            assert described(load(tmp_path)) == truth
        except InputError as error:
            assert "is damaged" in str(error) and "\n" not in str(error)


@pytest.mark.parametrize("failure", [OSError("disk full"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_earlier_file(failure, tmp_path, monkeypatch):
    def fail_halfway(file, *arrays, **options):
        file.write(b"half")
        raise failure

    (tmp_path / "model.npz").write_bytes(b"earlier")
    monkeypatch.setattr(np.lib.format, "write_array", fail_halfway)
    with pytest.raises(type(failure)):
        save(load(FIRST), tmp_path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


def test_nothing_to_save_or_to_load(tmp_path):
    with pytest.raises(InputError, match="not trained"):
        save(RSGAN(), tmp_path)
    with pytest.raises(InputError, match="no saved model at"):
        load(tmp_path)


if __name__ == "__main__":
    trained, target = tiny_model(), SAVED / f"format-{store.FORMAT}.npz"
    save(trained, target)
    target.with_suffix(".json").write_text(json.dumps(described(trained)) + "\n")
