"""The flags that say which data a command reads, and the loading of that data."""

import argparse
from inspect import signature
from pathlib import Path

from rsgan_np.commands.cli import flag
from rsgan_np.data.catalogue import NAMES, load_dataset
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.reader import VALUES, read_dataset
from rsgan_np.errors import InputError

# The file that a flag needs, by the flag's first word.
NEEDS = {
    "undirected": "friends",
    "friend": "friends",
    "name": "names",
    "test": "test",
    "validation": "test",
}


def add_data_flags(parser: argparse.ArgumentParser, dataset: bool = True) -> None:
    """Add the flags of the user's own files and, with `dataset`, the argument DATASET."""
    add = parser.add_argument_group("data").add_argument
    if dataset:
        add("dataset", nargs="?", metavar="DATASET", help=f"{', '.join(NAMES)}; or use --ratings")
    add("--ratings", type=Path, metavar="FILE", help="user, item, and perhaps a rating or count")
    add("--friends", type=Path, metavar="FILE", help="user, friend")
    add("--names", type=Path, metavar="FILE", help="item, name")
    add("--test", type=Path, metavar="FILE", help="the test pairs, in any format of --ratings")
    add("--validation", type=Path, metavar="FILE", help="the validation pairs, beside --test")
    add("--min-rating", type=float, metavar="X", help="the least that counts as a like")
    add("--undirected", action="store_true", default=None, help="mirror each link in --friends")

    add = parser.add_argument_group("how to read your files, if an error asks").add_argument
    add("--values", choices=VALUES, help="what the third column of --ratings holds")
    add(
        "--max-rating",
        type=float,
        metavar="X",
        help="the top of the scale; rows above are left out",
    )
    add("--unrated", metavar="VALUE,...", help="the values that mean not rated, such as 0; or none")
    add("--yes", metavar="WORD,...", help="the values of --ratings that mean a like")
    add("--friend-yes", metavar="WORD,...", help="the values of --friends that mean a link")
    for prefix, file, roles in (
        ("", "--ratings", "USER,ITEM[,VALUE[,TIME]]"),
        ("friend-", "--friends", "USER,FRIEND[,VALUE]"),
        ("name-", "--names", "ITEM,NAME"),
        ("test-", "--test and --validation", "USER,ITEM[,VALUE[,TIME]]"),
    ):
        shapes = "" if file == "--names" else ", or - for none; or `lists`, or `grid`"
        add(f"--{prefix}columns", metavar=roles, help=f"of {file}: headings or numbers{shapes}")
        switch = argparse.BooleanOptionalAction
        add(f"--{prefix}header", action=switch, help=f"whether a header begins {file}")
    add("--encoding", help="default: UTF-8")


def load_data(args: argparse.Namespace, need_likes: bool = True) -> Dataset:
    """The named set `args.dataset`, or else the user's files. Rating prediction needs no likes."""
    keywords = signature(read_dataset).parameters
    given = {name: value for name, value in vars(args).items() if name in keywords}
    given = {name: value for name, value in given.items() if value is not None}
    if dataset := getattr(args, "dataset", None):
        for name in sorted(given.keys() - {"min_rating"}):
            raise InputError(
                f"give either a data set ({dataset}) or your own files, not both: {flag(name)} "
                "is for your own"
            )
        return load_dataset(dataset, args.min_rating)
    for name in given:
        if (file := NEEDS.get(name.split("_")[0], name)) not in given:
            raise InputError(f"{flag(name)} goes with {flag(file)} FILE, which is not given")
    if not args.ratings:
        raise InputError(f"name a data set ({', '.join(NAMES)}), or give --ratings FILE")
    return read_dataset(**given, need_likes=need_likes)
