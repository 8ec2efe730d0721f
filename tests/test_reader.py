"""Files as people save them give the clean file's Dataset, or an error that names the cause."""

import csv
import io
import random

import pytest
from reading import pairs

from rsgan_np.data.reader import read_dataset
from rsgan_np.errors import InputError

RATINGS = "ann,x,5\nann,y,4.5\nbob,y,4\nbob,z,1\ncy,x,3\n"
FRIENDS = "ann,bob\ncy,ann\n"


def content(data):
    matrices = [pairs(data, field) for field in ("likes", "dislikes", "known", "links")]
    return data.user_ids, data.item_ids, data.item_names, matrices


def report(data):
    return "\n".join(data.report)


def test_two_columns(read):
    data = read("a,x\na,y\nb,y\nb,z\nc,x\n", "a,b\n")
    assert pairs(data) == {("a", "x"), ("a", "y"), ("b", "y"), ("b", "z"), ("c", "x")}
    assert pairs(data, "links") == {("a", "b")}
    assert "every pair is a like" in report(data)


def test_stars(read):
    data = read(RATINGS)
    assert pairs(data) == {("ann", "x"), ("ann", "y"), ("bob", "y")}
    assert pairs(data, "dislikes") == {("bob", "z")}
    assert data.known.nnz == 5 and data.user_ids == ["ann", "bob", "cy"]
    assert "4 or more of 5 is a like" in report(data)
    assert ("cy", "x") in pairs(read(RATINGS, min_rating=3))


SAVED_AS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n,,\n"),
    "title": lambda text: "Our class survey\n\n" + text,
    "title with a number, over spaces": lambda text: "Made on 1 May\n" + text.replace(",", " "),
    "padded title": lambda text: "Survey,,\n" + text,
    "comments": lambda text: "# Made in May, by Di\n" + text + "# the end\n",
    "spaces around cells": lambda text: text.replace(",", " , ").replace("\n", " \n "),
    "quoted": lambda text: '"' + text.replace(",", '" , "').replace("\n", '"\n"')[:-1],
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "spaces": lambda text: text.replace(",", " "),
    "spaces, decimal commas": lambda text: text.replace(",", " ").replace(".", ","),
    "runs of spaces": lambda text: " " + text.replace(",", "   "),
    "double colons": lambda text: text.replace(",", "::"),
    "bars": lambda text: text.replace(",", "|"),
    "empty first column": lambda text: "," + text.replace("\n", "\n,"),
    "twice over": lambda text: text + text,
}


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("how", SAVED_AS)
def test_as_the_clean_file(read, how, header):
    clean, save = content(read(RATINGS, FRIENDS)), SAVED_AS[how]
    assert content(read(save("user,item,rating\n" * header + RATINGS), FRIENDS)) == clean
    assert content(read(RATINGS, save("user,friend\n" * header + FRIENDS))) == clean


@pytest.mark.parametrize(
    "top",
    [
        "userID,artistID,weight",
        "Customer number,Movie seen,Rating (1-5)",
        "person,thing,like",
        "Exported on 1 May, by Di\nuser,item,rating",
        "Users, items, ratings\nuser_id,item_id,user_rating",
        "sep=,\nuser,item,stars",
    ],
)
def test_a_header_is_never_a_user(read, top):
    assert content(read(f"{top}\n{RATINGS}")) == content(read(RATINGS))


@pytest.mark.parametrize("top", ["Nutzer,Artikel,Bewertung", "用户,电影,评分", "Ware,Kunde,Note"])
def test_unfamiliar_headings_may_be_in_any_order_so_they_ask(read, top):
    with pytest.raises(InputError, match="header=True"):
        read(f"{top}\n{RATINGS}")
    for answer in {"header": True}, {"columns": top}:
        assert content(read(f"{top}\n{RATINGS}", **answer)) == content(read(RATINGS))


@pytest.mark.parametrize(
    "top", ["user1,user2", "from,to", "Source,Target", "trustor,trustee", "student,buddy"]
)
def test_friends_headers(read, top):
    assert content(read(RATINGS, f"{top}\n{FRIENDS}")) == content(read(RATINGS, FRIENDS))


@pytest.mark.parametrize(
    "text",
    [
        "user1,item1\nuser2,item2\n",
        "User A,Book A\nUser B,Book B\n",
        "user_ann,The Lego Movie\nuser_bob,Up\n",
        "user,x\nann,x\n",
        "user,item,5\nann,x,4\n",
        "NA,x\n7,y\n007,z\n",
        "ann,x\nbob,y\nThe Player,The Game\n",
        "ann,The Player\nbob,Up\n",
        "ann,Stars\nbob,Yes\n",
        "#1 fan,x\nann,x\n",
    ],
)
def test_a_user_is_never_a_header(read, text):
    assert pairs(read(text)) == {tuple(line.split(",")[:2]) for line in text.splitlines()}


def test_friends_who_sound_like_a_header(read):
    assert read("user1,x\nuser2,x\n", "user1,user2\n").links.nnz == 1
    assert read("ann,x\nuser,x\nfriend,x\n", "user,friend\n").links.nnz == 1


@pytest.mark.parametrize(
    "text",
    [
        "rating,item,user\n5,x,ann\n1,y,bob\n",
        ",userId,movieId,rating,timestamp\n0,ann,x,5,964982703\n1,bob,y,1,964981247\n",
        "id,user_name,user_id,date,item,stars\n1,A,ann,2020-01-02,x,5\n2,B,bob,2020-01-03,y,1\n",
        'user,item,rating,review\nann,x,5,"Good,\nvery ""good"""\nbob,y,1\n',
        "# item user rating\nx ann 5\ny bob 1\n",
        "0,1,2\nann,x,5\nbob,y,1\n",
        "ann,x,5,2020-01-02\nbob,y,1,2020-01-03\n",
    ],
)
def test_other_orders_and_extra_columns(read, text):
    assert content(read(text)) == content(read("ann,x,5\nbob,y,1\n"))


@pytest.mark.parametrize(
    "text",
    [
        "user,item,timestamp\nann,x,3\nbob,y,9\n",
        "ann,x,2020-01-02\nbob,y,2020-01-03\n",
        "name,item,source\nann,x,web\nbob,y,web\n",
    ],
)
def test_a_third_column_that_is_no_rating(read, text):
    assert content(read(text)) == content(read("ann,x\nbob,y\n"))


@pytest.mark.parametrize("top", ["", "name,likes,source\n"])
def test_words_beside_ids_that_no_heading_names_ask(read, top):
    text = top + "ann,x,web\nbob,y,web\n"
    with pytest.raises(InputError, match="which columns"):
        read(text)
    assert content(read(text, columns="1,2")) == content(read("ann,x\nbob,y\n"))


def test_link_direction_follows_the_header(read):
    for text in ("friend,user\nbob,ann\n", "user,follower\nbob,ann\n", "to,from\nbob,ann\n"):
        assert pairs(read(RATINGS, text), "links") == {("ann", "bob")}


def test_ids_stay_whole_and_as_typed(read):
    data = read('ann,Blink 182,4\nbob,"Earth, Wind & Fire",5\n')
    assert data.item_ids == ["Blink 182", "Earth, Wind & Fire"]
    assert read("ann   Blink 182   4\nbob   Yes   5\n").item_ids == ["Blink 182", "Yes"]
    data = read("007,1\n7,1\nNA,1\nBjörk,1\n1,1\n")
    assert (data.user_ids, data.item_ids) == (["1", "7", "007", "Björk", "NA"], ["1"])


def test_look_alike_ids(read):
    assert read("Björk B,x\nBjo\u0308rk\xa0B,y\n").user_ids == ["Björk B"]
    data = read("ann,x\nAnn,x\n")
    assert data.m == 2 and "look alike but stay distinct: 'Ann', 'ann'" in report(data)


def test_repeats_are_merged_and_keep_their_highest_rating(read):
    data = read("".join(f"u{k},i{k}\n" for k in range(10)) * 2)
    assert data.likes.nnz == 10 and "20 rows read, 10 repeats merged" in report(data)
    data = read("a,x,1\na,x,5\nb,x,3\nb,x,1\n")
    assert pairs(data) == {("a", "x")} and data.dislikes.nnz == 0


def test_links(read):
    friends = "ann,bob,1\nann,bob,1\nann,ann,1\nzoe,ann,1\ncy,bob,-1\n"
    data = read(RATINGS, friends)
    assert pairs(data, "links") == {("ann", "bob"), ("zoe", "ann")}
    assert "1 self-links dropped, 1 repeats merged, 1 dropped for a value of 0" in report(data)
    assert "1 of 2 join two users with ratings; users with links only, kept: 1" in report(data)
    mirrored = read(RATINGS, friends, undirected=True).links
    assert mirrored.nnz == 4 and (mirrored != mirrored.T).nnz == 0


def test_the_heading_says_whether_small_numbers_are_counts(read):
    rows = "a,x,1\na,y,1\nb,x,5\n"
    assert read("user,item,plays\n" + rows).likes.nnz == 3
    assert read("user,item,rating\n" + rows).likes.nnz == 1


def test_names(read):
    names = 'id\tname\turl\nx\t"Weird" Al\tu\ny\t+44, 5\'9"\t\nq\tUnrated\tu\n'
    assert read(RATINGS, names=names).item_names == ['"Weird" Al', "+44, 5'9\"", "z"]
    assert read(RATINGS, names="title,movieId\nUp,x\n,y\n").item_names == ["Up", "y", "z"]
    assert read(RATINGS, names="x,Name\ny,Title\n").item_names == ["Name", "Title", "z"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a,x,4\nb,y,NaN\n"], r"ratings.csv, line 2: .*'NaN' is not a number"),
        (["a,x,five\na,y,4\n"], r"line 1: .*'five' is not a number"),
        (["user,item,rating\n\na,x,4\nb,y\n"], r"line 4: the rating is missing"),
        (["a\na,y\nb,y\n"], r"line 1: the item is missing"),
        (["a,x\n,y\n"], r"line 2: the user is missing"),
        (["a,x\nb,Earth, Wind\na,y\n"], r"line 2: 3 cells, not 2"),
        (["a,x,4\nb,y,4,5\na,y,1\n"], r"line 2: 4 cells, not 3"),
        (['a,x,4\nb,"y,5\nc,z",3\n'], r"line 2: .* unclosed quote"),
        (["a;x;12\nb;y;1,500\n"], r"line 2: .*'1,500' may be thousands"),
        (["a;x;12\nb;y;1.500\n"], r"line 2: .*'1.500' may be thousands"),
        ([""], r"ratings.csv has no \(user, item\) pairs"),
        (["user,item\n"], r"ratings.csv has no \(user, item\) pairs"),
        ([RATINGS, "u1,u2\n"], r"friends.csv matches a user.*'u2'.*'ann'"),
        ([RATINGS, "ann,bob\ncy\n"], r"friends.csv, line 2: the friend is missing"),
        ([RATINGS, None, "1,Up\n"], r"names.csv matches an item.*'1'.*'x'"),
        ([RATINGS, None, "x,Up\nx,Down\n"], r"names.csv: it gives item 'x' two names"),
        (["a,x\nBjörk,y\n".encode("cp1252")], r"ratings.csv, line 2: .*encoding='cp1252'"),
        (["a,x\n".encode("utf-16-le")], r"ratings.csv: .*encoding='utf-16'"),
    ],
)
def test_bad_input_gets_one_line(read, files, message):
    with pytest.raises(InputError, match=message) as error:
        read(*files)
    assert "\n" not in str(error.value)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match="nothing.csv: No such file"):
        read_dataset(tmp_path / "nothing.csv")


def test_encoding(read):
    for encoding in ("cp1252", "utf-16", "utf-8"):
        assert read("Björk,x\n".encode(encoding), encoding=encoding).user_ids == ["Björk"]
    with pytest.raises(InputError, match="encoding='klingon'"):
        read(RATINGS, encoding="klingon")


def test_every_row_a_new_user_and_a_new_item(read):
    data = read("".join(f"user{k},item{k}\n" for k in range(100_000)))
    assert data.likes.shape == (100_000, 100_000) and data.likes.nnz == 100_000


@pytest.mark.parametrize("seed", range(100))
def test_any_dialect_and_row_order_reads_back(read, seed):
    rng = random.Random(seed)
    users = ["7", "007", "Ann Lee", "Björk", "NA", "O'Neil", "user1"]  # in their final order
    items = ["1", "Blink 182", "Earth, Wind", '"Weird" Al', "a;b", "=1+1", "x|y", "5'9\""]
    table = {(rng.choice(users), rng.choice(items)): rng.randint(2, 10) / 2 for _ in range(20)}
    table["7", "1"] = 5.0
    separator = rng.choice(",;\t| ")
    point = rng.choice(".,")
    rows = [[*pair, str(value).replace(".", point)] for pair, value in table.items()]
    rng.shuffle(rows)
    if rng.random() < 0.5:
        order = rng.sample(range(3), 3)
        rows = [[row[k] for k in order] for row in [["User ID", "item", "stars"], *rows]]
    text = io.StringIO()
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(rows)

    data = read(text.getvalue(), max_rating=5)
    assert pairs(data, "known") == set(table)
    assert pairs(data) == {pair for pair, value in table.items() if value >= 4}
    assert pairs(data, "dislikes") == {pair for pair, value in table.items() if value <= 2}
    assert data.user_ids == [user for user in users if user in data.user_ids]
