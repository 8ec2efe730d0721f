"""NDCG@10 of the course's one-file RSGAN beside the package's, both trained on the same pairs."""

import argparse
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np

from rsgan_np import RSGAN, load_dataset
from rsgan_np.data.splits import split_pairs

FILE = Path(__file__).parents[1] / "tutorials" / "solutions" / "lesson12.py"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--folds", type=int, default=1, choices=range(1, 6))
    args = parser.parse_args()
    data, capstone, rows = load_dataset(args.dataset), runpy.run_path(str(FILE)), []
    for fold in range(args.folds):
        split = split_pairs(data.likes, fold)
        R = split.train + split.validation
        package = RSGAN().fit(replace(data, likes=R)).scores(np.arange(data.m, dtype=np.int32))
        one_file, _ = capstone["rsgan"](R, data.links, np.random.default_rng(0))
        rows.append([capstone["ndcg"](scores, R, split.test) for scores in (package, one_file)])
    theirs, ours = np.mean(rows, axis=0)
    print(f"the package {theirs:.4f}, the one file {ours:.4f}: {ours / theirs:.1%}")
