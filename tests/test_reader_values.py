"""Ratings that are missing, on another scale or in a grid, and ids that a model cannot match."""

import random
from pathlib import Path

import pytest
from reading import pairs, written

from rsgan_np import (
    InputError,
    Ratings,
    as_dataset,
    build_model,
    evaluate,
    load,
    read_dataset,
    split,
)
from rsgan_np import train as train_command
from rsgan_np.data.reader import text
from rsgan_np.data.reader.table import as_text

CASES = Path(__file__).parent / "cases"


def biases():
    return build_model("ratings/biases")


@pytest.mark.parametrize(
    ("name", "unrated", "count", "mean"),
    [
        ("zero_stars.csv", "none", 12, 2.1667),
        ("zero_stars.csv", "0", 8, 3.25),
        ("minus_one_unrated.csv", "-1", 8, 8.5),
        ("minus_one_unrated.csv", "none", 12, 5.3333),
    ],
)
def test_a_flag_says_whether_zero_or_less_is_a_mark(name, unrated, count, mean, tmp_path):
    command = ["--ratings", str(CASES / name), "--task", "ratings", "--model", "mean"]
    with pytest.raises(InputError, match=f"(?s)a mark, or .*It begins.*--unrated {unrated} "):
        train_command.main(command)
    train_command.main([*command, "--unrated", unrated, "--out", str(tmp_path)])
    stars = load(tmp_path).data.stars
    assert (stars.nnz, stars.data.mean()) == (count, pytest.approx(mean, abs=1e-4))


@pytest.mark.parametrize(
    ("name", "options"), [("zero_stars.csv", {}), ("minus_one_unrated.csv", {"min_rating": 8})]
)
def test_data_that_was_read_for_its_likes_asks_when_its_stars_are_needed(name, options):
    data = read_dataset(CASES / name, **options)
    for use in biases().fit, lambda data: split(data, task=Ratings()):
        with pytest.raises(InputError, match="may be marks.*unrated='none'"):
            use(data)
    assert biases().fit(read_dataset(CASES / name, unrated="none", **options)).stars.nnz == 12


def test_a_zero_that_is_a_mark_is_a_dislike():
    data = read_dataset(CASES / "zero_stars.csv", unrated="none")
    assert pairs(data, "dislikes") == written("ann:soup bob:soup,tart cat:soup dan:pie,tart")


@pytest.mark.parametrize("blank", ["", "NULL", "NA", "n/a", " "])
@pytest.mark.parametrize("header", [True, False])
def test_a_blank_is_not_rated(read, blank, header):
    lines = (CASES / "blank_rating.csv").read_text().replace(",\n", f",{blank}\n").splitlines()
    data = read("\n".join(lines[not header :]))
    assert (data.stars.nnz, data.likes.nnz, data.known.nnz) == (6, 4, 6)
    assert any(
        line.startswith("left out 2 of the 8 rows") and "not rated" in line for line in data.report
    )


@pytest.mark.parametrize("blank", ["", "NULL", "NA"])
def test_a_blank_in_a_grid_is_not_rated(read, blank):
    data = read(
        "user,x,y\nann,5,?\nbob,4,2\ncat,?,5\ndan,1,4\n".replace("?", blank), columns="grid"
    )
    assert (data.stars.nnz, data.likes.nnz, data.known.nnz) == (6, 4, 6)
    assert any(
        line.startswith("left out 2 of the 8 rows") and "not rated" in line for line in data.report
    )


def test_a_missing_rating_in_a_data_frame_is_not_rated():
    data = as_dataset(pytest.importorskip("pandas").read_csv(CASES / "blank_rating.csv"))
    assert (data.stars.nnz, data.likes.nnz) == (6, 4)


def test_an_unrated_row_needs_no_time_and_undoes_no_rating(read):
    data = read("user,item,rating,date\nann,x,5,2024-01-01\nann,x,,2024-02-01\nann,y,NULL,NULL\n")
    assert pairs(data) == written("ann:x") and data.need_times().nnz == 1


def test_a_form_is_a_grid_after_its_time_and_its_name():
    with pytest.raises(InputError, match="columns='grid'"):
        read_dataset(CASES / "form_grid.csv")
    data = read_dataset(CASES / "form_grid.csv", columns="grid")
    assert data.user_ids == ["ann", "bob", "cat", "dan"]
    assert (data.n, data.stars.nnz, data.likes.nnz) == (3, 10, 6)


@pytest.mark.parametrize(
    "table",
    [
        "ID,Start time,Completion time,Name,Heat,Time\n1,1/2/24 9:00,1/2/24 9:05,ann,5,1\n",
        "Zeitstempel,Vorname,Heat,Time\n01.02.2024 09:00:00,ann,5,1\n",
        "Timestamp,Name,Email Address,Heat,Time\n2024/02/01 9:00,ann,a@example.org,5,1\n",
        "Time,Heat,user\n1,5,ann\n",
        ",Heat,Time\nann,5,1\n",
    ],
)
def test_other_grids(read, table):
    data = read(table, columns="grid")
    assert (pairs(data), pairs(data, "dislikes")) == (written("ann:Heat"), written("ann:Time"))


def test_a_grid_with_no_header():
    data = read_dataset(CASES / "grid_no_header.csv", columns="grid", header=False)
    assert (data.m, data.stars.nnz, data.likes.nnz) == (4, 16, 8)
    assert data.item_ids == ["1", "2", "3", "4"]


def test_a_grid_whose_first_row_may_be_a_user_asks():
    with pytest.raises(InputError, match="header=False"):
        read_dataset(CASES / "grid_no_header.csv", columns="grid")


def test_zeros_in_a_grid(read):
    table = "user,x,y\nann,5,0\nbob,0,4\n"
    assert read(table, columns="grid").known.nnz == 2
    assert read(table, columns="grid", unrated="none").dislikes.nnz == 2
    with pytest.raises(InputError, match="may be marks"):
        biases().fit(read(table, columns="grid"))


@pytest.mark.parametrize(
    ("header", "top"), [("user,item,note", 20), ("user,item,percent", 100), ("", 100), ("", 20)]
)
def test_grades_are_never_taken_for_likes(read, header, top):
    table = header + "\n" + "".join(f"u{k % 7},i{k},{k}\n" for k in range(1, top + 1))
    with pytest.raises(InputError, match="It begins"):
        read(table)
    assert read(table, max_rating=top).likes.nnz == top // 4 + 1


@pytest.mark.parametrize(
    "marks", [["A", "B+", "F"], ["85%", "12%", "99%"], ["4/5", "1/5", "2/5"], ["x", "", "x"]]
)
def test_grades_that_are_no_numbers_ask_too(read, marks):
    with pytest.raises(InputError, match="'Urteil' may be the rating"):
        read("user,item,Urteil\n" + "".join(f"ann,i{k},{x}\n" for k, x in enumerate(marks)))


@pytest.mark.parametrize(
    "heading", ["Rating (1-20)", "stars out of 20", "Score/20", "grade 0 to 20"]
)
def test_a_heading_that_states_another_top_asks(read, heading):
    table = f"user,item,{heading}\nann,x,5\nann,y,15\n"
    for rows in table, table.replace(",15", ",4"):
        with pytest.raises(InputError, match="max_rating=TOP"):
            read(rows)
    assert pairs(read(table + "bob,x,21\n", max_rating=20)) == written("ann:y")


def test_a_question_offers_a_pattern_and_no_guess(read):
    with pytest.raises(InputError) as error:
        read("Viewer_Rating,Movie_Title,Watcher\n5,Up,ann\n1,Her,bob\n")
    offered = [line.split()[0] for line in str(error.value).split("with:\n")[1].splitlines()]
    assert offered[:2] == ["columns='USER,ITEM,RATING,TIME'", "yes='WORD'"]
    assert offered[2:] == ["columns='lists'", "columns='grid'"]
    assert pairs(read("Viewer_Rating,Movie_Title,Viewer\n5,Up,ann\n1,Her,bob\n")) == {("ann", "Up")}


def test_pairs_to_predict_must_have_the_models_ids(tmp_path):
    model = biases().fit(read_dataset(CASES / "float_pairs_train.csv"))
    for table, message in [
        ((CASES / "float_pairs.csv").read_text(), "No id in .* matches a user.*'1.0'.*'1'"),
        ("user,item\n1,14.0\n2,13.0\n", "No id in .* matches an item.*'13.0'.*'13'"),
        ("14,1\n13,2\n", "No id in .* matches a user"),
    ]:
        (tmp_path / "pairs.csv").write_text(table)
        with pytest.raises(InputError, match=message):
            model.predict(tmp_path / "pairs.csv")
    (tmp_path / "pairs.csv").write_text("user,item\nsomeone new,14\n")
    assert model.predict(tmp_path / "pairs.csv")[0].unknown == "user"


def test_true_ratings_on_the_datas_own_scale_need_no_flag():
    rows = [(u, i, 10 * ((u + i) % 11)) for u in range(9) for i in range(9) if u != i]
    model = build_model("popular").fit(as_dataset(rows, max_rating=100))
    result = evaluate(model, [(0, 0, 0), (1, 1, 70), (2, 2, 80)], per_user=True)
    assert result["user"] == ["2"]


@pytest.mark.parametrize("seed", range(4))
def test_numpy_and_the_csv_module_read_the_same_cells(seed):
    rng, compared = random.Random(seed), 0
    cells = ["a", "7", "é b", " x ", "", '"q"', '"a,b"', '"a\nb"', '"', '"W" Al', "#", "y" * 60]
    for _ in range(500):
        separator, usual = rng.choice(",\t "), rng.sample(cells, 3)
        lines = (separator.join([rng.choice("uv"), *rng.choices(usual, k=2)]) for _ in range(3))
        whole = "\n".join(lines) + "\n"
        if (grid := text._rectangular_cells(whole, separator)) is not None:
            quick = [[as_text(cell).strip() for cell in row] for row in grid]
            rows = text._rows("file", whole, separator)
            assert quick == [[cell.strip() for cell in row] for _, row in rows], whole
            compared += 1
    assert compared > 50


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("critic,movie_id,name,rating\nann,1,Up,5\nbob,1,Up,2\n", {}),
        ("user,hotel,title,rating\nann,Ritz,Lovely,5\nbob,Ritz,Awful,1\n", {}),
        ("user,item,Your Rating,Movie Rating\nann,x,5,1\nbob,x,2,5\n", {}),
        ("user,artist,title\nann,Abba,SOS\nbob,Blur,Tender\n", {}),
        ("user,value,review,Ware\nann,5,good,x\nbob,1,bad,y\n", {}),
        ("0,ann,323\n1,bob,397\n2,bob,101\n", {}),
        ("user,item,valid\nann,x,1\nbob,x,0\n", {}),
        ("user,item,status_id\nann,x,1\nbob,x,2\n", {}),
        ("user,item,Urteil\n" + "".join(f"u{k},x,gut\n" for k in range(1200)) + "ann,x,mies\n", {}),
        ("a,v,1\na,w,5\na,x,4\nb,x,998\nb,y,999\n", {}),
        ("a,v,1\na,w,5\na,x,4\nb,x,99\nb,y,99\n", {"need_likes": False}),
        ("a,v,10\na,w,55\na,x,40\nb,x,9999\n", {"need_likes": False}),
        ("user,item,rating\na,x,5\nb,y,2\n", {"test": "user,item,liked\na,y,yes\n"}),
        ("user,item,plays\na,x,5\nb,y,2\n", {"test": "user,item,rating\na,y,1\n"}),
        ("Name,Up,Jaws\nann,ja,nein\nbob,ja,ja\n", {"columns": "grid"}),
    ],
    ids=lambda given: str(given)[:30],
)
def test_a_table_that_could_mean_two_things_asks(read, table, options):
    with pytest.raises(InputError, match="Answer with"):
        read(table, **options)


@pytest.mark.parametrize(
    "table",
    [
        "rating_id,user_id,item_id,rating,views\n1,ann,x,5,9\n2,ann,y,1,9\n",
        "# Our books\n# item user rating\nx ann 5\ny ann 1\n",
        "rating,review,title,year,user\n5,good,x,1999,ann\n1,bad,y,2001,ann\n",
        "user,item,tagID,Remarks\nann,x,3,checked\n",
        "user,show,Remarks\nann,x,checked\n",
    ],
)
def test_further_headings_and_comments_do_no_harm(read, table):
    assert pairs(read(table)) == written("ann:x")


def test_a_slip_makes_no_dislikes_where_a_flag_sets_the_cut(read):
    data = read("user,item,rating\na,x,3\na,y,5\nb,x,3\nc,x,55\nc,y,1\n", min_rating=4)
    assert pairs(data, "dislikes") == written("c:y")


def test_a_grid_never_takes_ratings_for_its_users(read):
    form = "ID,Email,Name,Up\n1,anonymous,ann,5\n2,anonymous,bob,4\n"
    assert read(form, columns="grid").user_ids == ["ann", "bob"]
    form = "Timestamp,Up,Jaws\n2024-01-02 10:00,5,4\n2024-01-02 10:05,5,1\n"
    assert read(form, columns="grid").item_ids == ["Jaws", "Up"]
    frame = pytest.importorskip("pandas").DataFrame({"Up": [5, 4], "It": [1, 5]}, ["ann", "bob"])
    with pytest.raises(InputError, match="'Up' seems to hold ratings"):
        as_dataset(frame, columns="grid")


def test_the_nested_headings_of_a_data_frame_ask():
    frame = pytest.importorskip("pandas").read_csv(CASES / "blank_rating.csv")
    with pytest.raises(InputError, match="which columns"):
        as_dataset(frame.groupby(["user", "item"]).agg({"rating": ["mean"]}))
