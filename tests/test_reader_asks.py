"""Files that could be misread: each loads right, or asks and then loads right with the answer."""

import argparse
import random
import re
import shlex
from collections import Counter
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from reading import pairs, written

from rsgan_np.commands import cli
from rsgan_np.commands.data_flags import add_data_flags, load_data
from rsgan_np.data.build import as_dataset
from rsgan_np.errors import InputError

CASES = Path(__file__).parent / "cases"
FRIENDS, NAMES = "base.csv --friends", "base_books.csv --names"
EMAILS = "ann@example.org:{} bob@example.org:{}"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.chdir(CASES)
    parser = argparse.ArgumentParser()
    add_data_flags(parser)
    return cli.command(lambda line: load_data(parser.parse_args(shlex.split(f"--ratings {line}"))))


def outcome(line, data):
    if "--names" in line:
        return set(zip(data.item_ids, data.item_names, strict=True))
    return pairs(data, "links" if "--friends" in line else "likes")


@pytest.mark.parametrize(
    ("line", "right"),
    [
        ("adjacency.txt", "0:1,2,3 1:4,5 2:1,5,6,7,8 3:2,9"),
        ("avg.csv", "ann:y"),
        ("blank_heading.csv", "ann:x,y bob:x,z cat:y"),
        ("blank_rating.csv", "ann:x bob:x cat:y dan:y"),
        ("cat_first.csv", "ann:Dune bob:SOS"),
        ("count_rating.csv", "ann:y"),
        ("email.csv", EMAILS.format("A-1", "B-2") + " cat@example.org:A-1"),
        ("konect_bip.txt", "1:1,2 2:2 3:1"),
        ("label_first.csv", "a:x b:y"),
        ("mm_ratings.mtx", "1:2,3 2:1,2 3:1"),
        ("order.csv", EMAILS.format("A1,B2", "A1")),
        ("qty.csv", "ann:x,y bob:x,z cat:y,z"),
        ("rerated.csv", "bob:y"),
        ("tf.csv", "ann:x"),
        ("thumbs.csv", "ann:x"),
        ("unrated_zeros.csv", "1:0000000020 2:000000001X"),
        ("usercountry.csv", "ann:x bob:y cat:x"),
        ("yn.csv", "ann:x"),
        (f"{FRIENDS} f_status.csv", "ann:bob"),
        ("mm_ratings.mtx --friends f_symmetric.mtx", "1:2 2:1,3 3:2"),
        (f"{NAMES} n_title.csv", "1:Emma 2:Persuasion 3:Dune"),
        (f"{NAMES} n_two_ids.csv", "3:Emma 1:Dune 2:Ulysses"),
    ],
)
def test_loads_with_no_flag(load, line, right):
    assert outcome(line, load(line)) == written(right)


ROLES = "--columns USER,ITEM,RATING,TIME"
# The answer to a question, where the question offers a pattern.
PATTERNS = {
    r"--max-rating \d+": "--max-rating TOP",
    r"--columns .*,.*": ROLES,
    "--friend-columns req.*": "--friend-columns USER,FRIEND,TRUST,TIME",
    "--name-columns .*": "--name-columns ITEM,NAME",
}


@pytest.mark.parametrize(
    ("line", "cause", "answer", "right"),
    [
        ("total.csv", "line 5: .* is 10", "--max-rating 5", "ann:x bob:x"),
        ("typo10.csv", "line 5: .* is 10", "--max-rating 5", "ann:x bob:x cat:y"),
        ("typo55.csv", "line 4: .* is 55", "--max-rating 5", "ann:x bob:x"),
        ("no5.csv", "highest value is 4", "--max-rating 5", "ann:x"),
        ("weights.csv", "highest value is 1", "--values none", "a:x,y b:x,z"),
        ("price.csv", "'price'", "--columns customer,product,-", "ann:x,y bob:x,z cat:y"),
        ("rank.csv", "'rank'", "--columns user,item,-", "ann:x,y,z bob:y,z,w"),
        ("priced.inter", "price", "--columns user_id:token,item_id:token,-", "1:1,2 2:1,3"),
        ("tagged_day.dat", "'day'", "--columns userID,artistID,-", "1:5,6 2:5"),
        ("ciao5.txt", "which columns", "--columns 1,2,4", "1:2 2:3"),
        ("checkins.txt", "which columns", "--columns 1,5,-,2", "0:901 1:901,902"),
        ("ts_then_rating.csv", "which columns", "--columns 1,2,4,3", "ann:y"),
        ("german.csv", "'Nutzer' a header", "--header", "ann:Heat bob:Alien cat:Heat"),
        ("pandas_index_nonames.csv", "value is 9", "--max-rating 10", "4:7"),
        (
            "minus_one_unrated.csv",
            "line 3: is -1",
            "--unrated -1",
            "ann:s1,s3 bob:s4 cat:s1,s4 dan:s4",
        ),
        (
            "adjacency_even.txt",
            "which columns",
            "--columns lists",
            "0:11,12,13 1:11,14,15 2:11,15,16",
        ),
        (
            "basket.csv",
            "which columns",
            "--columns lists",
            "ann:Alien,Heat,Up bob:Heat,Jaws,Up cat:Alien,Up,Jaws",
        ),
        (
            "wide.csv",
            "which columns",
            "--columns grid",
            "ann:Alien,Up bob:Heat,Up cat:Alien,Heat,Up",
        ),
        (
            f"{FRIENDS} f_adj.csv",
            "which columns",
            "--friend-columns lists",
            "ann:bob,cat bob:cat,dan cat:dan,ann",
        ),
        (
            f"{FRIENDS} f_id.csv",
            "which columns",
            "--friend-columns requester_id,addressee_id",
            "ann:bob bob:cat",
        ),
        (
            "base.csv --names n_two_ids.csv",
            "could be the item",
            "--name-columns book_id,title",
            "3:Emma 1:Dune 2:Ulysses",
        ),
    ],
)
def test_asks_and_the_answer_settles_it(load, line, cause, answer, right):
    with pytest.raises(InputError, match=cause) as error:
        load(line)
    rows, answers = str(error.value).split("\nIt begins:\n")[1].split("\nAnswer with:\n")
    last_cell = (CASES / line.split()[-1]).read_text().splitlines()[1].replace(",", " ").split()[-1]
    offered = next((shown for x, shown in PATTERNS.items() if re.fullmatch(x, answer)), answer)
    assert offered in [line.split("  ")[1] for line in answers.splitlines()] and last_cell in rows
    assert outcome(line, load(f"{line} {answer}")) == written(right)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("r.jsonl", "is JSON"),
        ("mixed_separators.txt", "line 1: .* separators are mixed"),
        ("stray_quote.tsv", "line 2: .* an unclosed quote"),
        ("no_user_column.csv", "which columns hold the user"),
        (f"{FRIENDS} f_list.csv", "a list of ids"),
        (f"{FRIENDS} f_case.csv", "letter case.*'Ann'.*'ann'"),
        (f"{NAMES} names_idonly.csv", "has one column"),
        ("base.csv --columns user,film", "--columns has 'film'"),
        ("base.csv --columns 0,1", "number from 1"),
        ("base.csv --values stars", "has no ratings"),
        ("base.csv --undirected", "--undirected goes with --friends"),
        ("base.csv toy", "not both"),
    ],
)
def test_refused_with_the_cause(load, line, message):
    with pytest.raises(InputError, match=message):
        load(line)


def test_a_zero_is_no_dislike_and_an_exact_heading_wins(load):
    data = load("unrated_zeros.csv")
    assert (data.known.nnz, data.dislikes.nnz, sorted(data.stars.data)) == (4, 0, [9, 10])
    assert load(f"{NAMES} n_original_title.csv").item_names == ["Book One", "Book Two", "3"]


SCALES = [
    [1, 2, 3, 4, 5],
    [1, 1, 1, 5],
    [0.5, 1, 2, 3, 3.5, 4],
    [0, 2, 5, 7, 8, 10],
    [1, 2, 3],
    [1],
    [0, 1],
    [1, 1, 1, 2, 3],
    [1, 1, 2, 7, 150, 300],
    [0.25, 0.7, 1],
]
STRAYS = [0, 0.3, 1, 2, 4, 4.5, 5, 6, 10, 11, 55, -1, 1700000000, "", "yes", "2024-01-02", "4,5"]


@pytest.mark.parametrize("top", ["", "user,item,rating\n", "user,item,weight\n"])
def test_no_single_row_changes_how_the_others_are_read(read, top):
    """Of all files that differ in one row, those that load agree on the other rows."""
    rng, compared = random.Random(top), Counter()

    def likes(values):
        rows = (f"u{k % 3},i{k},{value}\n" for k, value in enumerate(values))
        try:
            return {item for _, item in pairs(read(top + "".join(rows)))}
        except InputError:
            return None

    for scale, size in product(SCALES, [2, 3, 4, 5, 10, 21, 130]):
        values = rng.choices(scale, k=size)
        k = rng.choice([0, size, rng.randrange(size), values.index(max(values))])
        files = [[*values[:k], stray, *values[k + 1 :]] for stray in STRAYS]
        loaded = [each - {f"i{k}"} for each in map(likes, [values, *files]) if each is not None]
        assert all(each == loaded[0] for each in loaded), (values, k)
        compared[str(scale)] += len(loaded) > 1
    plain = [[1, 2, 3, 4, 5], [0.5, 1, 2, 3, 3.5, 4], [1], [0, 1]]
    plain.append([0, 2, 5, 7, 8, 10] if "rating" in top else [1, 1, 2, 7, 150, 300])
    assert all(compared[str(scale)] for scale in plain), compared


def test_a_few_strays_are_asked_about_too():
    stars = [1, 2, 3, 4, 5] * 10
    for values in stars + [10, 10], stars + [55, 44, 33], [1, 2, 3, 4] * 100 + [5, 5]:
        with pytest.raises(InputError, match=f"row {values.index(max(values))}: the"):
            as_dataset([("u", k, value) for k, value in enumerate(values)])


def test_damaged_files_give_a_dataset_or_an_input_error(read):
    rng, loaded = random.Random(0), 0
    files = [path.read_bytes() for path in sorted(CASES.iterdir())]
    pieces = [*(bytes([byte]) for byte in b',;\t \n\r"#%|:-.019e\xff\0'), b"", b"user", b"1e999"]
    options = [{}, {}, {"min_rating": 2}, {"values": "none"}, {"need_likes": False}]
    options += [{"columns": text} for text in ("lists", "grid", "2,1", "1,2,3,4")]
    options += [{"header": True}, {"header": False}, {"max_rating": 3}, {"unrated": "0,x"}]
    for _ in range(1500):
        text = rng.choice(files)
        for _ in range(rng.randrange(5)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 9, 99]) :]
        role = rng.choice(["ratings", "ratings", "friends", "names", "test"])
        given = {"ratings": "ann,1,5\nbob,2,4\n1,x,2\n", role: text, **rng.choice(options)}
        with suppress(InputError):
            data = read(**given)
            assert (data.known - data.likes - data.dislikes).min() >= 0
            loaded += 1
    assert loaded > 100
