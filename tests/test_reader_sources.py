"""Archives, DataFrames and matrices read as the plain file does; so do test files and times."""

import bz2
import gzip
import io
from zipfile import ZipFile

import numpy as np
import pytest
from reading import pairs, written
from scipy.io import mmwrite, savemat
from scipy.sparse import coo_array, csr_array

from rsgan_np.arrays import checked_matrix
from rsgan_np.data.build import as_dataset
from rsgan_np.data.reader import read_dataset, read_pairs
from rsgan_np.errors import InputError

ROWS = [(1, 1, 5), (1, 2, 1), (2, 2, 4), (2, 3, 3), (3, 1, 4.5)]
TEXT = "".join(f"{u},{i},{stars}\n" for u, i, stars in ROWS).encode()
STARS = [[5, 1, 0], [0, 4, 3], [4.5, 0, 0]]


def zipped(path, names=("data/r.csv", "__MACOSX/data/._r.csv")):
    with ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, TEXT)


def workbook(path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [("Our survey",), (), ("item", "user", "stars"), *((i, u, s) for u, i, s in ROWS)]:
        book.active.append(row)
    book.save(path)


WRITERS = {
    "r.csv.gz": lambda path: path.write_bytes(gzip.compress(TEXT)),
    "r.BZ2": lambda path: path.write_bytes(bz2.compress(TEXT)),
    "r.zip": zipped,
    "r.xlsx": workbook,
    "rows.mat": lambda path: savemat(path, {"rating": np.array(ROWS)}),
    "sparse.mat": lambda path: savemat(path, {"R": csr_array(STARS)}),
    "r.mtx": lambda path: mmwrite(path, coo_array(STARS)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_as_the_plain_file(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    data = read_dataset(path)
    assert data.stars.toarray().tolist() == STARS and pairs(data) == written("1:1 2:2 3:1")
    path.write_bytes(path.read_bytes()[:25])
    with pytest.raises(InputError, match=name):
        read_dataset(path)


def test_one_file_of_several(tmp_path):
    zipped(tmp_path / "all.zip", ["a/r.csv", "b.csv"])
    with pytest.raises(InputError, match="Name one, as in .*all.zip/a/r.csv"):
        read_dataset(tmp_path / "all.zip")
    assert read_dataset(tmp_path / "all.zip/a/r.csv").likes.nnz == 3


@pytest.mark.parametrize(
    "text",
    [
        "item,user,rating\nx,ann,5\ny,ann,1\ny,bob,4\n",
        "user,item,plays\nann,x,1\nann,y,2\nbob,y,5\n",
        "user,item,liked\nann,x,True\nann,y,False\n",
        "user,item,rating,timestamp\n1,7,5,10\n1,7,1,20\n2,7,4.5,0\n",
    ],
)
def test_a_data_frame_is_the_same_table_in_a_file(read, text):
    frame = pytest.importorskip("pandas").read_csv(io.StringIO(text))
    file = read(text)
    for data in as_dataset(frame), as_dataset(frame.set_index("user")):
        assert all(
            pairs(data, name) == pairs(file, name) for name in ("likes", "dislikes", "known")
        )
        assert file.times is None or data.times.data.tolist() == file.times.data.tolist() == [20, 0]
    for missing in frame, frame.convert_dtypes():
        with pytest.raises(InputError, match="likes, row 1: the item is missing"):
            as_dataset(missing.assign(item=missing["item"].where(frame.index != 1)))


def test_a_pivoted_data_frame_is_a_grid():
    wide = pytest.importorskip("pandas").DataFrame({"x": [5, 2], "y": [1, 4]})
    wide = wide.set_axis(["a", "b"]).rename_axis("user")
    with pytest.raises(InputError, match="columns='grid'"):
        as_dataset(wide)
    assert pairs(as_dataset(wide, columns="grid")) == written("a:x b:y")


def test_matrices_of_counts_are_never_stars():
    rng = np.random.default_rng(0)
    u, i = np.divmod(np.r_[np.arange(200), [7] * 4], 20)
    assert as_dataset(coo_array((np.ones(204), (u, i)))).likes.nnz == 200
    summed = csr_array((np.ones(204), (u, i)))
    plays = rng.geometric(0.02, (10, 20))
    for matrix in summed, np.log1p(plays), rng.geometric(0.55, (10, 20)).clip(max=5):
        with pytest.raises(InputError, match="values='counts'"):
            as_dataset(csr_array(matrix))
        assert as_dataset(csr_array(matrix), values="counts").likes.nnz == 200


def test_only_the_ratings_can_put_the_stars_in_doubt(tmp_path):
    (ratings := tmp_path / "ratings.csv").write_text("user,x,y\nann,5,0\nbob,4,2\n")
    (friends := tmp_path / "friends.csv").write_text("user,ann,bob\nann,0,1\nbob,1,0\n")
    rows = [("ann", "x", 5), ("ann", "y", 0), ("bob", "x", 4)]
    for data in read_dataset(ratings, columns="grid"), read_dataset(rows):
        assert data.stars_doubt in data.left_out
        with pytest.raises(InputError, match="may be marks or mean not rated. Read them with"):
            data.need_stars()
    assert read_dataset(rows, friends, unrated=0, friend_columns="grid").need_stars().nnz == 2


def test_the_report_can_omit_the_layout():
    inputs = [("ann", "x")], [("ann", "bob")], {"x": "Up"}
    full, short = (read_dataset(*inputs, report_layout=each).report for each in (True, False))
    omitted = [line.partition(":")[0] for line in full if line not in short]
    assert omitted == ["likes", "links", "names"] and len(short) == len(full) - 3


def test_what_was_left_out_is_said():
    assert as_dataset([("a", "x"), ("a", "x")], [("a", "b")]).left_out == ()
    data = as_dataset([("a", "x", 5), ("a", "y", 2), ("b", "y", 9)], [("a", "a")], max_rating=5)
    above, low, links = data.left_out
    assert (
        "above the top" in above and "1 of 2 pairs are not likes" in low and "1 self-links" in links
    )


def test_checked_matrix():
    wide = csr_array(([2.0, 0, 1, 1], np.int64([2, 1, 0, 0]), np.int64([0, 2, 4])), (2, 3))
    for matrix in wide, wide.tocsc(), wide.tocoo(), wide.todok():
        ours = checked_matrix(matrix, "mask", (2, 3))
        assert (ours.indices.tolist(), ours.data.tolist()) == ([2, 0], [1, 1])
        assert (ours.indices.dtype, ours.indptr.dtype, ours.dtype) == ("int32", "int32", "float32")
    with pytest.raises(InputError, match="mask has shape"):
        checked_matrix(wide, "mask", (3, 3))
    wide.indices[0] = 99
    with pytest.raises(InputError, match="not a valid"):
        checked_matrix(wide, "mask")


def test_times(read):
    data = read("a,x,1970-01-02\na,y,1970-01-01T00:00:00\na,x,1970-01-03\n")
    assert data.need_times().data.tolist() == [86400, 0]
    data = read("a,x,1970-01-01T02:00+01:00\na,y,1970-01-01T00:30Z\n")
    assert data.times.data.tolist() == [3600, 1800]


@pytest.mark.parametrize(
    ("heading", "first", "second", "cause"),
    [
        ("date", "01/02/2024", "02/01/2024", "line 2: the time '01/02/2024'"),
        ("date", "2024-01-02", "", "line 3: the time ''"),
        ("time", "45000", "soon", "line 3: the time 'soon'"),
        ("date", "2024-01-02", "45000", "line 3: the time '45000'"),
        ("date", "2024-01-02T00:00Z", "2024-01-02", "line 3: .* time zone"),
        ("seen", "2024-01-02", "2024-01-03", "name one in columns"),
        ("created,updated", "1,2", "3,4", "name one in columns"),
    ],
)
def test_doubtful_times_stop_only_a_load_that_needs_them(read, heading, first, second, cause):
    text = f"user,item,rating,{heading}\na,x,5,{first}\nb,x,1,{second}\n"
    assert pairs(read(text)) == written("a:x")
    with pytest.raises(InputError, match=cause):
        read(text).need_times()
    rerated = text.replace("\nb,", "\na,")
    with pytest.raises(InputError, match="(?s)two ratings.*columns='USER,ITEM,RATING,-'"):
        read(rerated)
    assert pairs(read(rerated, columns="user,item,rating,-")) == written("a:x")


def test_without_leaves_no_trace(read):
    data = read("a,x,5,1700000001\na,y,1,1700000002\nb,x,4,1700000003\n", test="b,y,2,1700000004\n")
    rest = data.without(csr_array([[1, 0], [0, 1]]))
    assert pairs(rest, "known") == written("a:y b:x") and not rest.given
    assert (pairs(rest), pairs(rest, "dislikes")) == (written("b:x"), written("a:y"))
    assert (rest.stars.data.tolist(), (rest.times.data % 10).tolist()) == ([1, 4], [2, 3])


def test_test_and_validation_files_share_ids_and_the_like_rule(read):
    test = "item\tuser\tstars\ny\ta\t4\nz\tb\t3\nx\ta\t1\n"  # alone, it has no top of 5
    data = read("a,x,5\nb,x,2\nb,y,5\n", test=test, validation="c,x\na,z\n")
    assert pairs(data, data.given["test"]) == written("a:y b:z")
    assert pairs(data, data.given["validation"]) == written("c:x a:z")
    assert pairs(data) == written("a:x,y,z b:y c:x")
    with pytest.raises(InputError, match="also a training pair"):
        read("a,x\nb,y\n", test="a,x\n")
    with pytest.raises(InputError, match="No id in .*test.csv matches a user"):
        read("a,x\nb,y\n", test="x,a\n")


@pytest.mark.parametrize("test", ["y,a\n", "user,item\na,y\n"])
def test_a_test_file_is_laid_out_as_the_ratings_unless_it_says_otherwise(read, test):
    data = read("x,a\ny,b\n", test=test, columns=[2, 1])
    assert pairs(data, data.given["test"]) == written("a:y")


def test_a_test_file_of_lists(read):
    data = read("0 1 2 3\n1 4\n2 1 5\n", test="0 4 5\n1 1 2\n2 3 4\n")
    assert pairs(data, data.given["test"]) == written("0:4,5 1:1,2 2:3,4")


def test_stars_need_no_likes(read):
    data = read("a,x,1\na,y,2\nb,x,3\n", need_likes=False)
    assert data.likes.nnz == 0 and data.stars.data.tolist() == [1, 2, 3]


def test_pairs_in_file_order(tmp_path):
    data = as_dataset([("ann", "x"), ("2", "y")])
    (path := tmp_path / "pairs.csv").write_text("item,user,rating\ny,bob,\nx,ann,?\ny,bob,\n")
    assert read_pairs(path, data) == (["bob", "ann", "bob"], ["y", "x", "y"])
    assert read_pairs([(2, "x"), (1, "y")], data) == (["2", "1"], ["x", "y"])
