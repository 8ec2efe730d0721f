"""Tables as different people would head them: each loads right, or asks and then loads right."""

import io
import random

import numpy as np
import pytest
from reading import pairs, written
from scipy.io import savemat
from scipy.sparse import csr_array

from rsgan_np import InputError, as_dataset, read_dataset

USERS = ["ann", "bob", "cat", "dan", "eve", "fay"]
FILMS = ["Heat", "Alien", "Up", "Jaws", "Fargo", "Her", "Big", "Ran"]
PAIRS = sorted(random.Random(0).sample([(user, film) for user in USERS for film in FILMS], 30))
STARS = [5, 1, 4, 4, 3, 5] * 5
LIKED = {pair for pair, stars in zip(PAIRS, STARS, strict=True) if stars >= 4}
COLUMNS = {
    "u": [user for user, _ in PAIRS],
    "i": [film for _, film in PAIRS],
    "s": STARS,
    "p": [1, 2, 1, 190, 3, 17, 1, 250, 31, 6] * 3,  # plays
    "j": ["ja" if stars >= 4 else "nein" for stars in STARS],
    "g": [["drama", "farce"][len(film) % 2] for _, film in PAIRS],
    "d": [f"2024-03-{day:02}" for day in range(1, 31)],
    "w": [f"remark number {k}" for k in range(30)],
    "#": range(1, 31),
}


def table(header, order):
    rows = zip(*(COLUMNS[letter] for letter in order), strict=True)
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("Timestamp,Name,Movie,Rating 1-5", "duis"),
        ("id,user_id,venue_id,rating", "#uis"),
        ("user_id,anime_id,date,rating,comment", "uidsw"),
        ("show,user,score", "ius"),
        ("userId,movieId,rating,title,genres", "uiswg"),
        ("user,item,times_played", "uip"),
        ("user,item,genre", "uig"),
        ("user,item,Bemerkung", "uiw"),
        ("user,show,rating,Datum", "uisd"),
        ("", "uisw"),
    ],
)
def test_loads_with_no_flag(read, header, order):
    assert pairs(read(table(header, order))) == (LIKED if "s" in order else {*PAIRS})


@pytest.mark.parametrize(
    ("header", "order", "answer"),
    [
        ("user,item,mag", "uij", {"columns": "user,item,mag", "yes": "ja"}),
        ("user,item,liked", "uij", {"yes": "ja"}),
        ("", "uij", {"columns": "1,2,3", "yes": "ja"}),
        ("user,item,Note", "uis", {"columns": "user,item,Note"}),
        ("user,item,Gattung", "uig", {"columns": "user,item,-"}),
        ("user,show,Note", "uis", {"columns": "user,show,Note"}),
        ("movie,who,score", "ius", {"columns": "who,movie"}),
        ("usuario,pelicula,nota,fecha", "uisd", {"header": True}),
    ],
)
def test_asks_and_the_answer_settles_it(read, header, order, answer):
    with pytest.raises(InputError, match=f"(?s)Answer with.*{next(iter(answer))}="):
        read(table(header, order))
    assert pairs(read(table(header, order), **answer)) == ({*PAIRS} if "g" in order else LIKED)


def test_an_unfamiliar_item_is_not_picked_from_two(read):
    with pytest.raises(InputError, match="which columns"):
        read(table("user_id,category_id,venue,rating", "ugis"))


def test_two_words_in_a_tiny_file_may_be_yes_and_no(read):
    with pytest.raises(InputError, match="'aime' may be the rating"):
        read("user,item,aime\nann,x,oui\nann,y,non\nbob,z,oui\n")


def test_status_codes_and_a_yes_that_is_misspelt(read):
    files = "ann,x\nbob,x\ncat,x\n", "user,friend,status\nann,bob,2\nann,cat,3\n"
    with pytest.raises(InputError, match="friend_yes='WORD'"):
        read(*files)
    assert pairs(read(*files, friend_yes="2"), "links") == written("ann:bob")
    with pytest.raises(InputError, match="friend_yes='two'"):
        read(*files, friend_yes="two")


@pytest.mark.parametrize("header", ["user,item,plays", ""])
def test_a_total_among_counts(read, header):
    text = table(header, "uip") + f"Summe,alle,{sum(COLUMNS['p'])}\n"
    with pytest.raises(InputError, match="line 32: .* a total"):
        read(text)
    assert pairs(read(text, values="counts", max_rating=250), "known") == {*PAIRS}
    assert read(text, values="counts").likes.nnz == 31


def test_a_header_that_only_its_rarity_sets_apart(read):
    text = table("Wer,Was", "ui").title()
    with pytest.raises(InputError, match="'Wer' a header"):
        read(text)
    assert read(text, header=True).likes.nnz == 30


def test_stars_that_are_half_ones():
    assert as_dataset(csr_array(np.tile([[1, 5]], (300, 1)))).dislikes.nnz == 300


def test_a_damaged_matlab_file_never_ends_the_process(tmp_path):
    savemat(saved := io.BytesIO(), {"R": np.eye(3)})
    damaged = bytearray(saved.getvalue())
    damaged[176] = 200  # the type of the numbers, which SciPy uses as an index unchecked
    (path := tmp_path / "r.mat").write_bytes(damaged)
    with pytest.raises(InputError, match="r.mat: cannot be read: it is damaged"):
        read_dataset(path)


def test_ratings_that_are_passed_as_the_friends(read):
    with pytest.raises(InputError, match="which columns hold the user, friend"):
        read("user,friend\nann,bob\n", "user,item\nann,x\n")


def test_other_python_forms():
    frame = pytest.importorskip("pandas").read_csv(io.StringIO(table("user,item,stars", "uis")))
    data = as_dataset(frame.groupby(["user", "item"])["stars"].max(), names={"Up": "Oben"})
    assert pairs(data) == LIKED and "Oben" in data.item_names
    with pytest.raises(InputError, match="whole columns in zip"):
        as_dataset((COLUMNS["u"], COLUMNS["i"]))
    with pytest.raises(InputError, match="highest value is 0.5"):
        as_dataset(csr_array(np.full((9, 9), 0.5)))


def test_a_matrix_file_with_a_row_for_each_item(read):
    text = "%%MatrixMarket matrix coordinate pattern general\n3 2 2\n3 1\n2 2\n"
    assert pairs(read(text, columns="2,1")) == written("1:3 2:2")
    with pytest.raises(InputError, match="is a matrix"):
        read(text, columns="lists")
