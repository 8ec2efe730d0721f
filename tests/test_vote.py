"""The vote: its gradients, its candidates and features, and what it learns."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from rsgan_np import RSGAN, Popular, backend, run_protocol, split
from rsgan_np.arrays import binary, binary_matrix, pairs_of, row_sizes
from rsgan_np.data.build import as_dataset
from rsgan_np.data.toy import toy
from rsgan_np.layers.gradcheck import numeric_gradient, relative_error
from rsgan_np.layers.optimisers import newton
from rsgan_np.layers.vote import vote_forward
from rsgan_np.model import seeds
from rsgan_np.model.candidates import Community
from rsgan_np.model.vote import Shortlists, hold_back, vote_loss

QUICK = {"epochs": 6, "pretrain_epochs": 2, "generator_start": 2}


def ints(*values):
    return np.array(values, np.int32)


def test_a_vote_worked_on_paper():
    # Friends of weight 2 and 3. Both like item 0, whose fame halves its vote; the second likes 2.
    R = binary_matrix([0, 1, 1], [0, 0, 2], (2, 3))
    ballots = backend.ballots(ints([0, 1]), ints([0, 1, 2]), R)
    votes, _ = vote_forward(np.log([[2, 3]]), -1, np.log([[2, 1, 1]]), ballots)
    assert votes[0] == pytest.approx([2.5, 0, 3])


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_of_the_vote_reaches_every_weight(seed):
    rng, (F, B, K, L) = np.random.default_rng(seed), (4, 3, 5, 6)
    R = binary(rng.random((8, 9)) < 0.5)
    friends, items = (np.argsort(rng.random((B, n))).astype(np.int32) for n in R.shape)
    friends, items = friends[:, :K].copy(), items[:, :L].copy()
    friends[0, -1] = items[1, -1] = -1
    y = rng.random((B, L)) * (items >= 0)
    arrays = (rng.normal(0, 0.5, shape) for shape in [(F, B, K), (B, K), (B, L), (B, L)])
    unused = np.where(items >= 0, 0, -np.inf)
    lists = Shortlists(*arrays, backend.ballots(friends, items, R), y, unused)
    weights = {name: np.array(rng.normal()) for name in ("sharpness", "alpha", "gamma")}
    weights["theta"] = rng.normal(0, 0.5, F)
    assert (gradients := vote_loss(weights, lists)[1]).keys() == weights.keys()
    for name, by_user in gradients.items():
        numeric = numeric_gradient(lambda: vote_loss(weights, lists)[0], weights[name])
        assert relative_error(by_user.sum(axis=0), numeric) < 1e-6, name


def test_newton_finds_a_coins_log_odds_from_far_away():
    heads, params = np.arange(1000) < 800, {"x": np.array(-6.0)}

    def losses():
        x = params["x"]
        return [(np.sum(np.logaddexp(0, x) - heads * x), {"x": 1 / (1 + np.exp(-x)) - heads})]

    newton(params, losses, {"x": np.array(0.0)}, 1e-6, 20)
    assert params["x"] == pytest.approx(np.log(4), abs=1e-3)


def test_candidates_are_ties_seeds_co_fans_and_friends_of_friends_who_have_likes():
    # User 0 follows 1 and 7, is followed by 2, has the seed 3, and shares item 0 with 4.
    # 5 is a friend of 1, 6 is a stranger, and 7 likes nothing.
    R = binary_matrix(range(7), [0, 1, 2, 3, 0, 5, 6], (8, 7))
    links, S = binary_matrix([0, 0, 2, 1], [1, 7, 0, 5], (8, 8)), binary_matrix([0], [3], (8, 8))
    community = Community(R, links, S)
    people = community.people(ints(0))
    assert sorted(community.candidates(people, 7)[0]) == [-1, -1, 1, 2, 3, 4, 5]

    f = dict(zip(community.FEATURES, community.features(people, ints([1, 2, 3, 4])), strict=True))
    assert f["followed"].tolist() == [[1, 0, 0, 0]]
    assert f["seeded"].tolist() == [[0, 0, 1, 0]]
    assert f["shared likes"][0] == pytest.approx([0, 0, 0, np.log(1 + 30 / 3**0.5 / 2**0.5)])
    assert f["friend's links"][0] == pytest.approx(np.log([3, 2, 1, 1]) - 3)
    assert f["user's links"][0] == pytest.approx([np.log(4) - 3] * 4)


def test_a_friend_who_repeats_the_others_has_the_louder_echo():
    # All three share item 0 with user 0. Users 1 and 2 both add item 1, and user 3 adds item 2.
    R = binary_matrix([0, 1, 1, 2, 2, 3, 3], [0, 0, 1, 0, 1, 0, 2], (4, 3))
    nobody = binary_matrix([], [], (4, 4))
    community = Community(R, nobody, nobody)
    f = community.features(community.people(ints(0)), ints([1, 2, 3]))
    expected = 5**-0.5 + np.array([2 * 3**-0.5, 2 * 3**-0.5, 2**-0.5]) / 3
    assert f[[*community.FEATURES].index("echo"), 0] == pytest.approx(np.log(0.01 + expected), 1e-4)


def test_likes_are_held_back_only_where_there_are_enough():
    R, rng = toy().likes, np.random.default_rng(0)
    kept, held = hold_back(R, 0.1, rng)
    assert (kept + held != R).nnz == 0
    assert held.nnz == pytest.approx(0.1 * R.nnz, rel=0.2)
    assert hold_back(R[:100], 0.1, rng)[1].nnz == 0


def test_the_score_is_the_factors_plus_the_vote_on_all_the_likes():
    data = toy()
    model = RSGAN(**QUICK).fit(data)
    G, users = model.generator, ints(0, 77, 399)
    w = np.zeros((3, data.m + 1))
    np.put_along_axis(w, G.candidates(users), np.exp(G.friend_logits(users)[0]), axis=1)
    w, boost = w[:, :-1], ((1 + data.likes.sum(axis=0)) / np.e**2) ** G.weights["gamma"]
    factors = G.weights["alpha"] * model.params["P"][users] @ model.params["Q"].T
    assert model.scores(users) == pytest.approx(factors + boost * (w @ data.likes), abs=1e-4)
    assert G.friend_probabilities(users) == pytest.approx(w / w.sum(1, keepdims=True), abs=1e-6)
    assert (data.likes != G.R).nnz == 0


def test_the_weights_learn_whether_links_say_anything():
    # In pairs of users, each has half of their likes from the other. Links join pairs, or anyone.
    rng, m, n = np.random.default_rng(0), 600, 300
    pool = rng.integers(n, size=(m // 2, 16)).repeat(2, axis=0)
    R = binary_matrix(np.arange(m).repeat(8), rng.permuted(pool, axis=1)[:, :8].ravel(), (m, n))
    weight = []
    for partner in np.arange(m) ^ 1, (np.arange(m) + 2) % m:
        model = RSGAN(**QUICK, held_back=0.2).fit(R, binary_matrix(range(m), partner, (m, m)))
        weight.append(model.generator.weights["theta"][[*Community.FEATURES].index("followed")])
    assert weight[0] > Community.FEATURES["followed"] > weight[1]


@pytest.mark.parametrize(("m", "groups"), [(12, 2), (12, 3), (24, 3), (36, 4), (60, 5)])
def test_in_a_small_club_the_top_friends_share_the_taste(m, groups):
    taste, right = np.arange(m) % groups, []
    for seed in range(3):  # each likes 6 of their group's 12 items, and follows any 3 members
        rng = np.random.default_rng(seed)
        items = 12 * taste[:, None] + np.argsort(rng.random((m, 12)))[:, :6]
        R = binary_matrix(np.arange(m).repeat(6), items.ravel(), (m, 12 * groups))
        others = (np.arange(m).repeat(3) + rng.integers(1, m, 3 * m)) % m
        model = RSGAN(epochs=12).fit(R, binary_matrix(np.arange(m).repeat(3), others, (m, m)))
        top = model.generator.likeliest(np.arange(m, dtype=np.int32), 3)[0]
        right.append(np.mean((top >= 0) & (taste[top] == taste[:, None])))
    assert np.mean(right) >= 0.9


def test_with_no_seeds_the_vote_still_beats_popularity():
    data = toy()
    models = RSGAN(**QUICK, seeds=0), Popular()
    ours, popular = (run_protocol(model, data, split(data)) for model in models)
    assert ours.model.generator.S.nnz == 0
    assert ours.test["ndcg@10"] > 1.5 * popular.test["ndcg@10"]


def test_frozen_and_no_cdae_are_what_they_say():
    data = toy()
    frozen, idle = (
        RSGAN(**QUICK | x).fit(data) for x in ({"frozen": True}, {"generator_start": 9})
    )
    assert np.array_equal(frozen.params["P"], idle.params["P"])
    assert frozen.generator.log_H.nnz == 0
    assert RSGAN(**QUICK, sharpness=0).fit(data).generator.weights["sharpness"] == 0


def test_rules_follow_the_values_that_the_user_set():
    data = toy()
    few, many = (RSGAN(negatives=k, candidates=4 * k).requested.resolved(data) for k in (2, 8))
    assert (many.weight_iz, many.circle) == (4 * few.weight_iz, 4 * few.circle)


def test_seeds_are_still_near_when_the_users_are_searched_in_groups(monkeypatch):
    monkeypatch.setattr(seeds, "LARGEST_GROUP", 100)
    rng, cluster = np.random.default_rng(0), np.arange(400) % 20
    Z = (rng.normal(size=(20, 8))[cluster] + rng.normal(0, 0.05, (400, 8))).astype(np.float32)
    S = seeds.nearest(Z / np.linalg.norm(Z, axis=1, keepdims=True), 3)
    assert row_sizes(S).min() == 3
    assert np.equal(*cluster[np.array(pairs_of(S))]).mean() > 0.97


def test_too_many_users_are_refused_at_once():
    data = as_dataset(csr_array(([1], ([0], [0])), (50_001, 2)))
    with pytest.raises(ValueError, match="50,000 with candidates=0"):
        RSGAN("paper").fit(data)
