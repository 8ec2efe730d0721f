"""What every model shares: checks at the door, whole fits, queries, and a class of your own."""

import subprocess
import sys
import warnings
from dataclasses import dataclass, fields, replace

import numpy as np
import pytest
from scipy import sparse

import rsgan_np
from rsgan_np import (
    BPR,
    EASE,
    RSGAN,
    BaseSettings,
    Generator,
    InputError,
    Progress,
    Recommender,
    RSGANSettings,
    as_dataset,
    build_model,
    friend_list,
    load,
    save,
    setting,
    user_lists,
)
from rsgan_np.data.toy import toy
from rsgan_np.registry import MODELS, NAMES

TOY = toy()
TASTES = [(u, i) for us, items in (("abcd", "xy"), ("efgh", "pq")) for u in us for i in items]
LINKS = [("a", "b"), ("e", "f"), ("new", "a"), ("e", "other")]


@pytest.fixture(scope="module")
def bpr():
    return BPR(epochs=20).fit(TOY)


@pytest.fixture(scope="module")
def numbered():
    """The user "1" is in row 0."""
    return RSGAN(epochs=2).fit([(1, "x"), (2, "y"), (3, "x"), (3, "y")], [(1, 3)])


def test_every_model_imports_from_the_top_and_every_name_builds():
    assert all(getattr(rsgan_np, kind.__name__) is kind for kind in MODELS.values())
    assert all(isinstance(build_model(name), Recommender) for name in NAMES)
    with pytest.raises(InputError, match="did you mean 'rsgan-paper'"):
        build_model("rsgan_paper")


def test_importing_the_commands_loads_nothing_heavy():
    code = "import sys, rsgan_np.recommend, rsgan_np.train; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "scipy.linalg", "scipy.stats", "pandas"} & {*loaded}


def test_a_rule_follows_what_was_set():
    @dataclass(frozen=True)
    class Chained(BaseSettings):
        first: int = setting(lambda data, s: data.m, "")
        second: int = setting(lambda data, s: 2 * s.first, "")

    assert [Chained(first=x).resolved(TOY).second for x in (None, 3)] == [800, 6]


@pytest.mark.parametrize("name", MODELS)
def test_every_width_has_a_limit(name):
    widths = {"factors", "negatives", "hidden"} & {x.name for x in fields(MODELS[name].Settings)}
    for width in widths | {"seed"}:
        with pytest.raises(InputError, match=f"{width} must be at most"):
            build_model(name, **{width: 10**40 if width == "seed" else 10**8})


@pytest.mark.parametrize("field", ["likes", "links", "dislikes", "known"])
def test_a_matrix_that_does_not_fit_the_ids_is_refused(field):
    with pytest.raises(InputError, match=f"{field} has shape"):
        RSGAN().fit(replace(TOY, **{field: getattr(TOY, field)[:300]}))


def with_int64(matrix):
    matrix = matrix.copy()
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


@pytest.mark.parametrize(
    "form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, with_int64]
)
def test_any_sparse_format_gives_the_same(form, bpr):
    again = BPR(epochs=20).fit(replace(TOY, likes=form(TOY.likes)))
    lists = again.top_items(range(TOY.m), 5, form(TOY.likes))
    np.testing.assert_array_equal(lists, bpr.top_items(range(TOY.m), 5, TOY.likes))


@pytest.mark.parametrize(
    ("users", "k", "mask", "message"),
    [
        ([0], 0, TOY.likes, "k must"),
        ([0], 2.5, TOY.likes, "k must"),
        ([0], 10**12, TOY.likes, "k must"),
        ([400], 1, TOY.likes, "no user in row 400"),
        ([-1], 1, TOY.likes, "no user in row -1"),
        ([0.5], 1, TOY.likes, "row numbers"),
        ([[0]], 1, TOY.likes, "row numbers"),
        ([True], 1, TOY.likes, "row numbers"),
        ([399], 1, TOY.likes[:300], "mask has shape"),
        ([0], 1, None, "mask must be"),
    ],
)
def test_top_items_checks_its_arguments(users, k, mask, message, bpr):
    with pytest.raises(InputError, match=message):
        bpr.top_items(users, k, mask)


def test_top_items_takes_ids_and_fills_out_its_lists(numbered):
    assert numbered.top_items(["1"], 3, numbered.data.likes).tolist() == [[1, -1, -1]]
    assert numbered.top_items([], 3, numbered.data.likes).shape == (0, 3)


@pytest.mark.parametrize("ask", [user_lists, friend_list])
def test_listings_take_ids_and_check_k_at_once(ask, numbered):
    for one in ["1"], [1], "1", 1, np.array([1.0]):
        assert [row["user"] for row in ask(numbered, one, 1)] == ["1"]
    with pytest.raises(InputError, match="k must"):
        ask(numbered, ["1"], 0)
    with pytest.raises(InputError, match="not trained"):
        ask(RSGAN(), ["1"], 1)
    with pytest.raises(InputError, match="must be a model"):
        ask("runs/toy", ["1"], 1)
    with pytest.raises(InputError, match="no user"):
        ask(numbered, b"\x01", 1)  # bytes iterate as numbers, which are not ids


def test_many_users_among_some_items(bpr):
    among = [f"i{item}" for item in range(0, 500, 7)]
    rows = bpr.recommend(TOY.user_ids[::-1], 3, among)
    assert [row.user for row in rows[::3]] == TOY.user_ids[::-1]
    scores = bpr.params["Q"] @ bpr.params["P"][399]
    best = [i for i in np.argsort(-scores) if i % 7 == 0 and not TOY.likes[399, i]][:3]
    assert [(row.rank, row.item) for row in rows[:3]] == [(k + 1, f"i{best[k]}") for k in range(3)]
    assert [row.score for row in rows[:3]] == pytest.approx(scores[best], abs=1e-6)
    assert bpr.recommend([]) == bpr.recommend("u0", among=[]) == []


def test_rows_drop_into_a_data_frame(bpr):
    pd = pytest.importorskip("pandas")
    users = pd.Series(["u3", "u1"], index=[5, 9])
    listing = user_lists(bpr, users, 2)
    assert pd.DataFrame(bpr.recommend(users, 2)).equals(pd.DataFrame(listing))
    assert [*pd.DataFrame(listing)] == ["user", "rank", "item", "score", "name"]


def test_vectors_give_the_scores_and_the_similar_items(bpr):
    (users, P), (items, Q) = bpr.user_vectors(), bpr.item_vectors()
    [(item, score)] = bpr.recommend("u5", 1)
    assert P[users.index("u5")] @ Q[items.index(item)] == pytest.approx(score, abs=1e-6)
    Q /= np.linalg.norm(Q, axis=1, keepdims=True)  # a copy: the model is as it was
    cosines = np.where(TOY.likes.sum(axis=0) > 0, Q @ Q[3], -2)
    nearest = {items[i]: cosines[i] for i in np.argsort(-cosines)[1:5]}
    assert dict(bpr.similar_items("i3", 4)) == pytest.approx(nearest, abs=1e-6)
    assert bpr.recommend("u5", 1) == [(item, score)]


def test_without_vectors_items_are_similar_by_their_fans():
    model = EASE().fit([("a", "x"), ("a", "y"), ("b", "x"), ("c", "z")])
    assert dict(model.similar_items("x")) == pytest.approx({"y": 0.5**0.5, "z": 0})
    with pytest.raises(InputError, match="EASE has no vectors"):
        model.user_vectors()


@pytest.mark.parametrize("name", [name for name in MODELS if name != "popular"])
def test_a_user_with_only_links_gets_what_their_friend_would(name):
    model = build_model(name).fit(TASTES, LINKS)
    for user, friend in {"new": "a", "other": "e"}.items():
        scores = model.scores(np.int32([model.data.find_user(friend)]))[0]
        best = {model.data.item_ids[item] for item in np.argsort(-scores)[:2]}
        assert dict(model.recommend(user, 2)).keys() == best


class Fragile(BPR):
    def learn(self, data, rng):
        yield from super().learn(data, rng)
        if data.m > 2:
            raise KeyboardInterrupt


def test_an_interrupted_fit_leaves_no_model(tmp_path):
    model = Fragile(epochs=2).fit([("a", "x"), ("b", "y")])
    with pytest.raises(InputError):
        model.fit([])
    assert model.recommend("a")  # input that is refused costs nothing
    with pytest.raises(KeyboardInterrupt):
        model.fit(TASTES)
    assert not hasattr(model, "params") and not hasattr(model, "data")
    for ask in model.recommend, model.similar_items, lambda _: save(model, tmp_path):
        with pytest.raises(InputError, match="not trained"):
            ask("a")


def test_weights_that_the_constructor_made_room_for_are_filled_in():
    class Counts(Recommender):
        def __init__(self):
            self.params = {}

        def learn(self, data, rng):
            self.params["counts"] = data.likes.sum(axis=0)

        def scores(self, users):
            return np.broadcast_to(self.params["counts"], (len(users), self.data.n))

    assert Counts().fit(TASTES).fit(TASTES[1:]).recommend("a", 1) == [("p", 4.0)]


def test_a_model_answers_only_after_an_epoch_of_training():
    model = RSGAN(epochs=2).fit([("a", "x"), ("b", "y")])
    seen = {(progress.stage, model.fitted) for progress in model.train(as_dataset(TASTES, LINKS))}
    assert seen == {("pretrain", False), ("train", True)}


def test_fit_takes_the_readers_arguments_and_says_what_it_leaves_out():
    stars = [("a", "x", 5), ("a", "y", 1), ("b", "x", 4), ("b", "z", 2), ("c", "y", 5)]
    with pytest.warns(UserWarning, match="2 of 5 pairs are not likes"):
        assert EASE().fit(stars).data.likes.nnz == 3
    with warnings.catch_warnings(action="error"):
        assert EASE().fit(stars, min_rating=1).data.likes.nnz == 5


def test_fit_leaves_out_test_pairs_and_says_so():
    data = as_dataset(TASTES)
    test = sparse.csr_array(data.likes.multiply(np.eye(8, 4, 2)))
    test.eliminate_zeros()
    with pytest.warns(UserWarning, match="left out the 2 test pairs"):
        model = EASE().fit(replace(data, given={"test": test}))
    assert model.data.known.nnz == 14 and model.held_out["test"].nnz == 2


@dataclass(frozen=True)
class BoldSettings(RSGANSettings):
    boldness: float = 2.0
    shape: tuple = (1, 2)


class BoldGenerator(Generator):
    pass


class Bold(RSGAN):
    Settings = BoldSettings

    def reward(self, margin):
        return super().reward(self.settings.boldness * margin)

    def make_generator(self, *args):
        generator = super().make_generator(*args)
        generator.__class__ = BoldGenerator
        return generator


class Together(Recommender):
    """As a newcomer to the package would write it: no settings, no epochs, no `params`."""

    def __init__(self, power):
        self.power = power

    def learn(self, data, rng):
        self.counts = sparse.csc_matrix(data.likes.T @ data.likes, dtype=float)

    def scores(self, users):
        return (self.data.likes[users] @ self.counts).toarray() ** self.power


@pytest.mark.parametrize("model", [Bold(boldness=3, epochs=2), Together(0.5)])
def test_a_callers_own_model_is_saved_and_loaded(model, tmp_path):
    save(model.fit(TASTES[1:], LINKS), tmp_path)
    back = load(tmp_path)
    assert type(back) is type(model) and back.requested == model.requested
    assert {x: type(value) for x, value in vars(back).items()} == {
        x: type(value) for x, value in vars(model).items()
    }
    assert back.recommend([*"abe"]) == model.recommend([*"abe"])
    assert back.fit(TASTES).recommend("a") == model.fresh().fit(TASTES).recommend("a")


def test_a_file_never_causes_an_import(tmp_path):
    elsewhere = type("Elsewhere", (BPR,), {"__module__": "this"})
    save(elsewhere(epochs=1).fit(TASTES), tmp_path)
    elsewhere.__qualname__ = "Renamed"
    with pytest.raises(InputError, match="needs the class 'this:Elsewhere'"):
        load(tmp_path)
    assert "this" not in sys.modules and type(load(tmp_path, elsewhere)) is elsewhere


def test_a_model_that_would_not_come_back_is_not_saved(tmp_path):
    class Closure(Recommender):
        def learn(self, data, rng):
            self.score = lambda users: np.ones((len(users), data.n))
            yield Progress("train", 1, 1)

        def scores(self, users):
            return self.score(users)

    with pytest.raises(InputError, match="cannot save this Closure.*score is a function"):
        save(Closure().fit(TASTES), tmp_path)


@pytest.mark.parametrize(("scores", "message"), [([[1.0]], "shape"), ([[np.nan] * 4], "NaN")])
def test_scores_that_a_kernel_could_not_rank_are_refused(scores, message):
    model = Together(1).fit(TASTES)
    model.scores = lambda users: scores
    with pytest.raises(InputError, match=f"Together.scores gave {message}"):
        model.recommend("a")


@pytest.mark.parametrize("name", [*MODELS, "links/rsgan", "ratings/rsgan"])
def test_no_setting_can_be_assigned(name):
    model = build_model(name)
    for option, value in vars(model.settings).items():
        with pytest.raises(InputError, match=rf"model\.fresh\({option}="):
            setattr(model, option, value)
    for holder in "settings", "requested", "preset":
        with pytest.raises(InputError, match="fresh"):
            setattr(model, holder, replace(model.settings, seed=5))
    assert model.requested == model.settings == build_model(name).settings


def test_a_setting_cannot_be_set_in_the_body_of_a_class():
    with pytest.raises(InputError, match=r"Short\(epochs=3\)"):

        class Short(RSGAN):
            epochs = 3


def test_a_variant_may_keep_attributes_that_are_named_like_settings(tmp_path):
    class Keeps(RSGAN):
        def find_seeds(self, data, rng):
            self.seeds = super().find_seeds(data, rng)
            return self.seeds

    save(Keeps(epochs=2).fit(TASTES, LINKS), tmp_path)
    model = load(tmp_path)
    assert (model.seeds != model.generator.S).nnz == 0
    with pytest.raises(InputError, match=r"fresh\(epochs=3\)"):
        model.epochs = 3
    assert [*model.fresh(epochs=3).train(model.data)][-1].epoch == 3
