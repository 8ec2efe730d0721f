"""Users with no training pairs, and users whom the model never saw."""

from copy import deepcopy

import numpy as np
import pytest

from rsgan_np import RSGAN, InputError, newcomer_list, recommend_newcomer
from rsgan_np.arrays import binary_matrix
from rsgan_np.data.build import as_dataset
from rsgan_np.data.toy import toy
from rsgan_np.interface.idle import serve_idle_users
from rsgan_np.registry import MODELS
from rsgan_np.serving import newcomers


@pytest.fixture(scope="module", params=range(3))
def groups(request):
    """a, b and c like x and y; d, e and f like p and q."""
    likes = [(u, i) for us, items in (("abc", "xy"), ("def", "pq")) for u in us for i in items]
    return RSGAN(seed=request.param).fit(likes, [("a", "b"), ("d", "e")])


def items(model, **newcomer):
    return [item for item, _ in recommend_newcomer(model, **newcomer)]


def test_one_like_leads_to_the_rest_of_its_group(groups):
    assert [items(groups, likes=[item])[0] for item in "xypq"] == [*"yxqp"]


def test_one_friend_leads_to_their_group(groups):
    assert set(items(groups, knows=["a"])[:2]) == {"x", "y"}
    assert set(items(groups, knows=["f"])[:2]) == {"p", "q"}


def test_likes_are_never_listed(groups):
    assert sorted(items(groups, likes=["x"], knows=["a"])) == ["p", "q", "y"]
    assert items(groups, likes=[*"xypq"]) == []


def test_order_and_repeats_do_not_matter_and_the_model_is_untouched(groups):
    before = deepcopy(groups.params)
    first = recommend_newcomer(groups, ["x", "p"], ["a", "d"])
    assert recommend_newcomer(groups, ["p", "x", "p"], ["d", "a", "a"]) == first
    np.testing.assert_equal(groups.params, before)


def test_a_friends_own_item_gets_the_largest_vote():
    """Thirty people each like one item that no one else does, and all of them like the hit."""
    model = RSGAN(epochs=1).fit([(u, item) for u in range(30) for item in (f"own {u}", "hit")])
    for u in range(30):
        rows = newcomer_list(model, ["hit"], [u], 30)
        assert max(rows, key=lambda row: sum(row["votes"].values()))["item"] == f"own {u}"


def test_a_step_worked_on_paper(monkeypatch):
    """i = x, j = y, and z = x too. From p = (1, 1) both margins are 0, so both slopes are -1/2."""
    model = MODELS["bpr"]()
    model.data = as_dataset([("a", "x"), ("b", "y")])
    model.params = {"P": np.float32([[1, 1], [9, 9]]), "Q": np.eye(2, dtype=np.float32)}
    monkeypatch.setattr(newcomers, "STEPS", 1)
    first = newcomers.one_row([0], 2)
    p = newcomers.fold_in(model, first, first, rate=2, friend_weight=0.5)
    np.testing.assert_allclose(p, [1 + 1.5, 1 - 1.5])


def test_idle_users_get_the_mean_of_their_active_friends_or_of_everyone():
    P = np.float32([[1], [3], [8], [50], [60]])
    R = binary_matrix([0, 1, 2], [0, 0, 0], (5, 1))
    links = binary_matrix([3, 1, 3], [0, 3, 4], (5, 5))  # 3 follows 0 and 4, and 1 follows 3
    serve_idle_users(P, R, links)
    assert P.ravel().tolist() == [1, 3, 8, 2, 4]


def test_newcomers_find_their_taste_in_the_toy_world():
    model = MODELS["bpr"](epochs=40).fit(toy())
    for taste in range(10):
        by_likes = items(model, likes=[f"i{50 * taste + k}" for k in range(3)])
        by_friends = items(model, knows=[f"u{40 * taste + k}" for k in range(5)])
        for found in by_likes, by_friends:  # chance would give 1 of 10
            assert sum(int(item[1:]) // 50 == taste for item in found) >= 5


@pytest.mark.parametrize(
    ("newcomer", "message"),
    [({"likes": "xy"}, "lists"), ({"k": 0}, "k must"), ({"knows": ["A"]}, "did you mean 'a'")],
)
def test_bad_requests(groups, newcomer, message):
    with pytest.raises(InputError, match=message):
        recommend_newcomer(groups, **newcomer)
