"""Recommend from a saved model: to one user, to everyone, or to a newcomer."""

import argparse
import io
import sys
from pathlib import Path

import numpy as np

from rsgan_np import cli, evidence
from rsgan_np.errors import InputError
from rsgan_np.formats import WRITERS
from rsgan_np.interface.recommender import Recommender
from rsgan_np.serving import store


def parse(argv: list[str]) -> argparse.Namespace:
    parser = cli.Parser("recommend", __doc__, usage="%(prog)s RUN_DIR [options]")
    add = parser.add_argument
    add("run", type=Path, metavar="RUN_DIR", help="a folder that train wrote, or a model.npz")
    add("--user", metavar="ID", help="recommend to this user")
    add("--show-friends", action="store_true", help="with --user: their generated friends instead")
    add("--all", action="store_true", help="recommend to every user")
    several: dict = {"nargs": "+", "action": "extend", "default": []}
    add("--likes", metavar="ITEM", help="a newcomer's items, by id or name", **several)
    add("--knows", metavar="USER", help="a newcomer's friends", **several)
    add("-k", type=int, default=10, help="the length of each list (default: 10)")
    add("--format", choices=WRITERS, default="table", help="default: table")
    args = parser.parse_args(argv)
    if args.show_friends and args.user is None:
        raise InputError("--show-friends needs --user ID")
    if (args.user is not None) + args.all + bool(args.likes or args.knows) != 1:
        raise InputError(
            "give one of: --user ID; --all; or, for a newcomer, --likes and/or --knows"
        )
    if args.k < 1:
        raise InputError(f"-k must be 1 or more, not {args.k}")
    return args


def answer(model: Recommender, args: argparse.Namespace) -> evidence.Listing:
    if args.all:
        return evidence.user_lists(model, np.arange(model.data.m), args.k)
    if args.user is None:
        return evidence.newcomer_list(model, args.likes, args.knows, args.k)
    user = model.data.find_user(args.user)
    if args.show_friends:
        return evidence.friend_list(model, user, args.k)
    return evidence.user_lists(model, np.array([user]), args.k)


@cli.command
def main(argv: list[str]) -> None:
    args = parse(argv)
    model, held_out = store.load_run(args.run)
    listing = answer(model, args)
    if held_out:
        print(
            f"warning: this run left {held_out:,} of {held_out + model.data.likes.nnz:,} likes out "
            "of training; for real use, train with --test-share 0 --refit",
            file=sys.stderr,
        )
    if isinstance(sys.stdout, io.TextIOWrapper):  # CSV is UTF-8 whatever the locale
        encoding = "utf-8" if args.format == "csv" else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    WRITERS[args.format](listing.columns, listing.rows, sys.stdout)
    if args.format == "table" and listing.note:
        print(f"\n{listing.note}")


if __name__ == "__main__":
    cli.run(main)
