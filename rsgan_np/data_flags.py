"""The flags that say which data a command reads, and the loading of that data."""

import argparse
from pathlib import Path

from rsgan_np.data.catalogue import NAMES, load_dataset
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.reader import read_dataset
from rsgan_np.errors import InputError


def add_data_flags(parser: argparse.ArgumentParser, dataset: bool = True) -> None:
    """Add the flags of the user's own files and, with `dataset`, the argument DATASET."""
    add = parser.add_argument_group("data").add_argument
    if dataset:
        add("dataset", nargs="?", metavar="DATASET", help=f"{', '.join(NAMES)}; or use --ratings")
    add("--ratings", type=Path, metavar="FILE", help="user, item, and perhaps a rating or count")
    add("--friends", type=Path, metavar="FILE", help="user, friend")
    add("--names", type=Path, metavar="FILE", help="item, name")
    add("--min-rating", type=float, metavar="X", help="the least that counts as a like")
    add("--undirected", action="store_true", help="mirror each link in --friends")
    add("--encoding", default="utf-8-sig", help="of your files (default: UTF-8)")


def load_data(args: argparse.Namespace, need_likes: bool = True) -> Dataset:
    """The named set `args.dataset`, or else the user's files. Rating prediction needs no likes."""
    name = getattr(args, "dataset", None)
    if name and (args.ratings or args.friends or args.names or args.undirected):
        raise InputError(f"give either a data set ({name}) or your own files, not both")
    if args.undirected and not args.friends:
        raise InputError("--undirected mirrors the links of --friends FILE, which is not given")
    if name:
        return load_dataset(name, args.min_rating)
    if not args.ratings:
        raise InputError(f"name a data set ({', '.join(NAMES)}), or give --ratings FILE")
    options = {name: getattr(args, name) for name in ("min_rating", "undirected", "encoding")}
    return read_dataset(args.ratings, args.friends, args.names, **options)
