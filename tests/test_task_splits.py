"""A split serves only its own task and data, and every measurement follows the model's task."""

import numpy as np
import pytest

from rsgan_np import (
    InputError,
    Links,
    Popular,
    Ratings,
    Split,
    as_dataset,
    build_model,
    compare,
    evaluate,
    load,
    run_protocol,
    save,
    split,
    tune,
)
from rsgan_np.data.splits import split_pairs
from rsgan_np.evaluation.task import Task

STARS = np.random.default_rng(0).integers(1, 6, (30, 30))  # square, so that every shape fits
ROWS = [(f"u{u}", f"i{i}", STARS[u, i]) for u, i in np.ndindex(STARS.shape)]
LINKS = [(f"u{u}", f"u{(u + step) % 30}") for u in range(30) for step in (1, -1, 2, 5)]
DATA = as_dataset(ROWS, LINKS, min_rating=4)
TASKS = {"items": Task(), "links": Links(), "ratings": Ratings()}
MODELS = {"items": "popular", "links": "links/adamic-adar", "ratings": "ratings/mean"}
CALLS = {"items": r"data\)", "links": r"data, task=Links", "ratings": r"data, task=Ratings"}


def stars_of(pairs):
    users, items = pairs.nonzero()
    rows = [int(DATA.user_ids[user][1:]) for user in users]
    return STARS[rows, [int(DATA.item_ids[item][1:]) for item in items]]


def errors_of_guess(guess, stars):
    misses = np.asarray(stars) - guess
    return pytest.approx({"rmse": np.sqrt(np.mean(misses**2)), "mae": np.abs(misses).mean()})


def by_hand(parts):
    return Split(parts.train, parts.validation, parts.test)


@pytest.mark.parametrize(("ours", "theirs"), [(a, b) for a in TASKS for b in TASKS if a != b])
def test_the_split_of_another_task_is_refused(ours, theirs):
    task, model = TASKS[ours], build_model(MODELS[ours])
    made = TASKS[theirs].split(DATA, 0, 0)
    message = rf"Make one with split\({CALLS[ours]}"
    for parts in made, by_hand(made):
        for measure in compare, tune, run_protocol:
            with pytest.raises(InputError, match=message):
                measure(model, DATA, parts)
        with pytest.raises(InputError, match=message):
            task.run(model, DATA, parts, False)
    with pytest.raises(InputError, match=message):
        evaluate(model.fit(DATA), made)


def test_a_split_of_other_data_with_the_same_shape_is_refused():
    for lowest in 3, 5:
        with pytest.raises(InputError, match="other data"):
            run_protocol(Popular(), DATA, split(as_dataset(ROWS, min_rating=lowest)))


def test_a_split_that_parts_a_friendship_is_refused():
    with pytest.raises(InputError, match="two directions"):
        compare("adamic-adar", DATA, split_pairs(DATA.links), task=Links())


def test_a_model_of_ratings_is_measured_on_all_ratings_with_no_task_given():
    parts, model = split(DATA, seed=3, task=Ratings()), build_model("ratings/mean")
    assert (parts.task, parts.test.nnz) == ("ratings", 180)
    expected = errors_of_guess(stars_of(parts.train).mean(), stars_of(parts.test))
    assert run_protocol(model, DATA, parts).test == expected
    table = compare(model, DATA, by_hand(parts), refit=False)
    assert {row["metric"]: row["mean"] for row in table.rows()} == expected


def test_a_model_of_links_is_measured_on_links_with_no_task_given():
    parts, model = split(DATA, fold=1, task=Links()), build_model("links/adamic-adar")
    assert (parts.train + parts.validation + parts.test != DATA.links).nnz == 0
    expected = Links().run(model, DATA, Links().split(DATA, 1, 0), True).test["ndcg@10"]
    assert run_protocol(model, DATA, parts, True).test["ndcg@10"] == expected
    assert compare(model, DATA, parts).rows()[0]["mean"] == expected


def test_models_of_two_tasks_are_not_compared():
    with pytest.raises(InputError, match="MeanRating is not for this task"):
        compare([Popular(), build_model("ratings/mean")], DATA)


def test_a_saved_model_of_ratings_repeats_the_figures_of_its_run(tmp_path):
    parts = Ratings().split(DATA, 0, 0)
    save(Ratings().run(build_model("ratings/mean"), DATA, parts, False).model, tmp_path)
    model, mean = load(tmp_path), stars_of(parts.train).mean()
    for truth in None, parts, parts.test, DATA.stars.multiply(parts.test):
        assert evaluate(model, truth) == errors_of_guess(mean, stars_of(parts.test))
    assert evaluate(model, parts.validation) == errors_of_guess(mean, stars_of(parts.validation))
    assert model.fresh().held_out_stars is None


def test_low_ratings_in_a_test_file_measure_a_model_of_ratings():
    data = as_dataset(ROWS[100:], test=ROWS[:100], min_rating=4)
    with pytest.warns(UserWarning, match="100 test pairs"):
        model = build_model("ratings/mean").fit(data)
    assert evaluate(model) == errors_of_guess(STARS.flat[100:].mean(), STARS.flat[:100])


def test_a_model_of_ratings_is_measured_on_rows_of_ids():
    model = build_model("ratings/mean").fit([("a", "x", 2), ("b", "y", 4)], values="stars")
    truth = [("a", "y", 5), ("a", "new", 2), ("b", "x", 3), ("new", "x", 4)]
    assert evaluate(model, truth) == errors_of_guess(3, [5, 2, 3, 4])
    assert evaluate(model, truth, among="a") == errors_of_guess(3, [5, 2])
    each = evaluate(model, truth, per_user=True)
    assert dict(zip(each["user"], each["mae"], strict=True)) == {"a": 1.5, "b": 0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"truth": ROWS}, "trained on 900 of the 900"),
        ({"truth": [("u0", "new")]}, "no star ratings"),
        ({"truth": DATA.likes}, "does not know the true ratings"),
        ({"truth": ROWS, "k": 5}, "leave out mask and k"),
        ({}, "no test pairs"),
    ],
)
def test_what_cannot_measure_a_model_of_ratings_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(build_model("ratings/mean").fit(DATA), **arguments)


def test_split_refuses_what_its_task_cannot_use():
    with pytest.raises(InputError, match="an instance such as"):
        split(DATA, task=Ratings)
    with pytest.raises(InputError, match="split at random"):
        split(DATA, "time", task=Links())
