"""The recommend command, its evidence and its formats."""

import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from rsgan_np import RSGAN, InputError, load, recommend, save, train
from rsgan_np.data.build import as_dataset
from rsgan_np.data.toy import toy
from rsgan_np.output.formats import csv_cell
from rsgan_np.registry import MODELS
from rsgan_np.serving import listings

TOY = toy()
NAMES = ["=1+1", 'a, "b"', "\x1b[2Jx\ry\nz\x9b\u202e\0", "Björk 坂本", "Twin", "Twin", "TWIN", "0"]


def liked(matrix, row):
    return set(np.flatnonzero(matrix.toarray()[row]))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """RSGAN on toy, with pairs held out."""
    out = tmp_path_factory.mktemp("run")
    train.main(["toy", "--epochs", "10", "--pretrain-epochs", "5", "--out", str(out)])
    return out


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """Items 0 to 7 with awkward names, none of them known to the user 007."""
    data = as_dataset([("@bob", k) for k in range(len(NAMES))] + [("007", "é")])
    out = tmp_path_factory.mktemp("odd")
    save(MODELS["bpr"](epochs=2).fit(replace(data, item_names=[*NAMES, "é"])), out)
    return out


@pytest.fixture
def ask(capsys):
    def ask(*words):
        capsys.readouterr()
        recommend.main([*map(str, words)])
        return capsys.readouterr()

    return ask


@pytest.fixture
def rows(ask):
    return lambda *words: json.loads(ask(*words, "--format", "json").out)


def by_the_formula(model, user):
    """The factors' part (n,) of a user's scores, each friend's share (m, n), each like's (n, n)."""
    G, R, weights = model.generator, model.data.likes.toarray(), model.tally.weights
    w = G.friend_probabilities(np.array([user]))[0] * np.exp(G.prior[user]).sum()
    friends = w[:, None] * R * np.exp(weights["gamma"] * (np.log1p(R.sum(axis=0)) - 3))
    s = model.tally.choices[TOY.m :].toarray()
    likes = R[user][:, None] * s * np.exp(weights["delta"] * (np.log1p(R[user].sum()) - 3))
    V = np.maximum(friends.sum(axis=0) + likes.sum(axis=0), 1e-30)
    kept = 2 * np.log1p(V / 2) / V
    return (
        weights["alpha"] * model.params["Q"] @ model.params["P"][user],
        friends * kept,
        likes * kept,
    )


def total(row):
    return row["factor_score"] + sum(row["votes"].values()) + sum(row["item_votes"].values())


def test_each_voters_share_is_exact(run, rows):
    got = rows(run, "--all", "-k", 3)
    for r in got:
        assert total(r) == pytest.approx(r["score"], abs=1e-5)
        for shares in r["votes"], r["item_votes"]:
            assert [*shares.values()] == sorted(shares.values(), reverse=True)
    assert any(r["votes"] for r in got[900:903]) and any(r["item_votes"] for r in got[900:903])
    factors, *shares = by_the_formula(load(run), 300)  # in a later block
    for r in got[900:903]:
        item = int(r["item"][1:])
        for column, letter, part in zip(["votes", "item_votes"], "ui", shares, strict=True):
            expected = {f"{letter}{v}": part[v, item] for v in np.flatnonzero(part[:, item])}
            assert r[column] == pytest.approx(expected, rel=1e-4)
        assert r["factor_score"] == pytest.approx(factors[item], abs=1e-5)


def test_every_reason_names_the_likes_and_friends_that_voted(run, ask, rows):
    got = rows(run, "--all")
    lines = [*csv.DictReader(io.StringIO(ask(run, "--all", "--format", "csv").out))]
    assert [line["reason"] for line in lines] == [r["reason"] for r in got]
    for r in got:
        assert r["reason"] and r["evidence"] == [*r["votes"]][: listings.FRIENDS]
        names = [TOY.item_names[int(item[1:])] for item in r["item_votes"]]
        assert (f"because you liked {', '.join(names[:3])}" in r["reason"]) == bool(names)
        assert (f"liked by {', '.join(r['evidence'][:3])}" in r["reason"]) == bool(r["votes"])
    assert got[0]["reason"] in ask(run, "--user", "u0").out


def test_without_a_vote_friends_are_only_evidence(tmp_path, ask, rows):
    save(RSGAN("paper", epochs=2, pretrain_epochs=1, seed_passes=1).fit(TOY), tmp_path)
    assert len(listed := rows(tmp_path, "--all")) == 10 * TOY.m
    assert all(r["factor_score"] == r["score"] and not r["votes"] for r in listed)
    assert "evidence for the item, not a decomposition" in ask(tmp_path, "--user", "u3").out
    friends = [r["friend"] for r in rows(tmp_path, "--user", "u3", "--show-friends", "-k", 1000)]
    assert len(friends) == sum(not liked(TOY.likes, v) <= liked(TOY.likes, 3) for v in range(TOY.m))
    for r in listed[30:40]:
        fans = liked(TOY.likes.T, int(r["item"][1:]))
        assert r["evidence"] == [v for v in friends[: listings.FRIENDS] if int(v[1:]) in fans]


def test_a_variant_with_its_own_score_claims_no_shares():
    class Doubled(RSGAN):
        def scores(self, users):
            return 2 * super().scores(users)

    model = Doubled(epochs=1).fit([("a", "x"), ("b", "x"), ("b", "y")])
    assert "votes" not in listings.user_lists(model, "a").columns


def test_a_list_is_the_best_scores_with_names(run, rows):
    factors, friends, likes = by_the_formula(load(run), 5)
    scores = factors + friends.sum(axis=0) + likes.sum(axis=0)
    best = [item for item in np.argsort(-scores) if item not in liked(TOY.likes, 5)][:4]
    got = rows(run, "--user", "u5", "-k", 4)
    assert [(r["user"], r["rank"], r["item"], r["name"]) for r in got] == [
        ("u5", rank, f"i{item}", TOY.item_names[item]) for rank, item in enumerate(best, 1)
    ]
    assert [r["score"] for r in got] == pytest.approx(scores[best], abs=1e-5)


def test_held_out_pairs_are_never_recommended(run, rows):
    trained = load(run).data.likes
    user = next(u for u in range(TOY.m) if liked(trained, u) != liked(TOY.likes, u))
    listed = [int(r["item"][1:]) for r in rows(run, "--user", f"u{user}", "-k", 10**12)]
    assert sorted(listed) == sorted(set(range(TOY.n)) - liked(TOY.likes, user))


def test_show_friends(run, rows):
    model, got = load(run), rows(run, "--user", "u5", "--show-friends", "-k", 1000)
    found, mine = model.generator.friends[5].tolist(), liked(TOY.likes, 5)
    candidates = {v for v in found if v >= 0 and liked(model.data.likes, v) - mine}
    assert sorted(int(r["friend"][1:]) for r in got) == sorted(candidates)
    chances, weights = ([r[column] for r in got] for column in ("probability", "weight"))
    assert chances == sorted(chances, reverse=True) and 0.9 < sum(chances) < 1.0001
    assert weights == pytest.approx(
        np.exp(model.generator.prior[5]).sum() * np.array(chances), 1e-4
    )
    explicit, seeded = liked(TOY.links, 5), liked(model.generator.S, 5)
    for origin, users in {"explicit": explicit, "seeded": seeded - explicit}.items():
        assert (
            {int(r["friend"][1:]) for r in got if r["origin"] == origin}
            == users & candidates
            != set()
        )
    R = model.data.likes.toarray()
    for r in got:
        shared = np.flatnonzero(R[5] * R[int(r["friend"][1:])])
        assert r["shared_items"] == [TOY.item_names[item] for item in shared]


def test_without_hidden_units_the_causes_add_up_to_the_weight():
    got = [*listings.friend_list(RSGAN(epochs=3, network=0).fit(TOY), "u5", 1000)]
    logs = np.log([r["weight"] for r in got])
    assert [sum(r["why"].values()) for r in got] == pytest.approx(logs - logs.mean(), abs=1e-4)


def test_all_as_csv_and_json_agree(run, ask, rows):
    header, *lines = csv.reader(io.StringIO(ask(run, "--all", "-k", 2, "--format", "csv").out))
    assert header == ["user", "rank", "item", "score", "name", "evidence", "reason"]
    assert [line[:2] for line in lines] == [[user, k] for user in TOY.user_ids for k in "12"]
    exact = [(r["item"], r["score"]) for r in rows(run, "--all", "-k", 2)]
    assert [(line[2], float(line[3])) for line in lines] == exact


def test_several_users_some_items_and_everyones_friends(run, rows):
    both = rows(run, "--user", "u7", "--user", "u2", "-k", 2)
    assert [r["user"] for r in both] == ["u7", "u7", "u2", "u2"]
    wanted = both[1]["item"], both[0]["name"]
    assert [r["item"] for r in rows(run, "--user", "u7", "--among", *wanted)] == [
        r["item"] for r in both[:2]
    ]
    everyone = rows(run, "--all", "--show-friends", "-k", 1)
    assert [r["user"] for r in everyone] == TOY.user_ids
    assert everyone[9]["friend"] == rows(run, "--user", "u9", "--show-friends")[0]["friend"]


def test_similar_items(run, rows):
    got = rows(run, "--similar", "blues 3", "-k", 3)
    assert [(r["item"], r["score"]) for r in got] == load(run).similar_items("i3", 3)
    assert {r["similar_to"] for r in got} == {"i3"}


def test_a_file_for_excel_never_replaces_another_unasked(odd, ask, tmp_path):
    out = tmp_path / "lists.csv"
    printed = ask(odd, "--all", "--format", "csv").out
    ask(odd, "--all", "--out", out)
    assert out.read_bytes() == b"\xef\xbb\xbf" + printed.encode() and "Björk" in printed
    with pytest.raises(InputError, match="--overwrite"):
        ask(odd, "--user", "@bob", "--out", out)
    ask(odd, "--user", "@bob", "--out", out, "--overwrite")
    assert "Björk" not in out.read_text("utf-8")
    ask(odd, "--all", "--out", tmp_path / "lists.json")
    assert len(json.loads((tmp_path / "lists.json").read_text())) == len(NAMES) + 1


def test_all_streams_in_blocks(run):
    model, scored = load(run), []
    scores = model.scores
    model.scores = lambda users: scored.extend(users) or scores(users)
    next(listings.user_lists(model, TOY.user_ids * 10, 1).rows)
    assert 0 < len(scored) < 10 * TOY.m


def test_the_warning_is_one_line_and_only_when_pairs_were_left_out(run, odd, ask):
    pairs = json.loads((run / "metrics.json").read_text())["pairs"]
    [line] = ask(run, "--user", "u0").err.splitlines()
    assert f"{pairs['test'] + pairs['validation']:,} of {TOY.likes.nnz:,} likes" in line
    assert "--test-share 0 --refit" in line
    assert ask(odd, "--all").err == ""


def test_a_newcomer_by_id_or_by_name(run, rows):
    common = run, "-k", TOY.n, "--knows", "u1", "u2"
    got = rows(*common, "--likes", "i0", "i1")
    assert got == rows(*common, "--likes", "BLUES 0", "--likes", "blues 1")
    R = load(run).data.likes.toarray()
    assert any(r["evidence"] for r in got)
    for r in got:
        assert r["item"] not in ("i0", "i1")
        assert total(r) == pytest.approx(r["score"], abs=1e-5)
        assert r["votes"].keys() >= {*r["evidence"]}
        assert r["evidence"] == [f"u{v}" for v in (1, 2) if R[v, int(r["item"][1:])]]


def test_finding_items(odd):
    data = load(odd).data
    found = [data.find_item(text) for text in ("0", "TWIN", "bjo\u0308rk 坂本", "e\u0301")]
    assert found == [0, 6, 3, 8]  # an id beats a name, and a name as typed beats another case
    with pytest.raises(InputError, match="2 items are named 'Twin'; give an id: '4', '5'"):
        data.find_item("Twin")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--user", "U17"], "no user 'U17'; did you mean 'u17'"),
        (["--likes", "jaz 12"], "no item 'jaz 12'; did you mean 'jazz 12'"),
        (["--knows", "nobody"], "no user 'nobody'; some that exist"),
        (["--user", ""], "no user ''"),
        ([], "give one of"),
        (["--all", "--user", "u1"], "give one of"),
        (["--user", "u1", "--likes", "i1"], "give one of"),
        (["--likes", "i1", "--show-friends"], "needs --user"),
        (["--similar", "i1", "--among", "i2"], "--among"),
        (["--user", "u1", "--user", "nobody"], "no user 'nobody'"),
        (["--all", "--out", "lists.xlsx"], "name a .csv"),
        (["--all", "-k", "0"], "-k must be a whole number, 1 or more"),
        (["--all", "--fromat", "csv"], "--fromat"),
    ],
)
def test_errors_come_before_any_output(run, words, message, ask, capsys):
    with pytest.raises(InputError, match=message):
        ask(run, *words)
    assert tuple(capsys.readouterr()) == ("", "")


def test_a_model_with_no_generator_lists_items_and_says_what_it_lacks(tmp_path, ask):
    save(MODELS["popular"]().fit([("a", "x"), ("b", "x"), ("b", "y")]), tmp_path)
    assert ask(tmp_path, "--all", "--format", "csv").out == (
        "user,rank,item,score,name\na,1,y,1.0,y\n"  # b has every item
    )
    with pytest.raises(InputError, match="Popular has no generator"):
        ask(tmp_path, "--user", "a", "--show-friends")
    with pytest.raises(InputError, match="a newcomer needs"):
        ask(tmp_path, "--likes", "x")


def test_a_lone_user_with_every_item_gets_empty_lists(tmp_path, ask, rows):
    save(RSGAN(epochs=1, pretrain_epochs=1).fit([("a", "x")]), tmp_path)
    for words in ["--all"], ["--user", "a", "--show-friends"], ["--likes", "x", "--knows", "a"]:
        assert rows(tmp_path, *words) == []
        assert "nothing to list" in ask(tmp_path, *words).out


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "-A1"])
def test_a_formula_stays_text(text):
    assert csv_cell(text) == csv_cell([text]) == "'" + text


@pytest.mark.parametrize("text", ["007", "NA", "-5", "+44", "-0.5", "a=b", "a-ha", "me@home"])
def test_ordinary_ids_are_as_typed(text):
    assert csv_cell(text) == text


def test_awkward_names_in_every_format(odd, ask, rows):
    assert {r["item"]: r["name"] for r in rows(odd, "--user", "007")} == {
        str(item): name for item, name in enumerate(NAMES)
    }
    lines = list(csv.reader(io.StringIO(ask(odd, "--all", "--format", "csv").out)))
    assert {line[0] for line in lines} == {"user", "007", "'@bob"}
    assert {line[4] for line in lines} >= {"'=1+1", 'a, "b"', "Björk 坂本"}
    for words in ["--all"], ["--likes", "2"]:
        for form in "table", "csv", "json":
            assert ask(odd, *words, "--format", form).out.replace("\n", "").isprintable()


def test_a_new_process_with_no_input_files_and_an_ascii_terminal(tmp_path):
    ratings = tmp_path / "ratings.csv"
    ratings.write_text("007,x\n007,y\n7,y\n7,Björk\nNA,x\n", encoding="utf-8")
    train.main(["--ratings", str(ratings), "--epochs", "5", "--out", str(tmp_path)])
    ratings.unlink()
    done = subprocess.run(
        [sys.executable, "-m", "rsgan_np.recommend", tmp_path, "--user", "007"],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
        check=True,
    )
    [(_, score)] = load(tmp_path).recommend("007")
    assert done.stdout.splitlines()[1].split()[:4] == ["007", "1", "Bj\\xf6rk", f"{score:.4f}"]
