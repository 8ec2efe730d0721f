"""Run the paper's experiments and the ablations, and write a report with figures."""

import argparse
import sys
from pathlib import Path

from rsgan_np import backend, cli
from rsgan_np.data.catalogue import NAMES, load_dataset
from rsgan_np.errors import InputError
from rsgan_np.experiments import cache, workers
from rsgan_np.experiments.report import Report
from rsgan_np.experiments.studies import FOLDS, MODELS, STUDIES, plan
from rsgan_np.serving import runs

TOY_FOLDS = 2


def parse(argv: list[str]) -> argparse.Namespace:
    parser = cli.Parser("reproduce", __doc__, usage="%(prog)s DATASET [options]")
    add = parser.add_argument
    add("dataset", metavar="DATASET", help=", ".join(NAMES))
    for option, names in ("--studies", tuple(STUDIES)), ("--models", MODELS):
        text = f"{', '.join(names)} (default: all)"
        add(option, nargs="+", choices=names, default=names, metavar="NAME", help=text)
    text = f"run the first N of the {FOLDS} folds (default: all; {TOY_FOLDS} on toy)"
    add("--folds", type=int, choices=range(1, FOLDS + 1), metavar="N", help=text)
    add("--min-rating", type=float, metavar="X", help="the least that counts as a like")
    add("--jobs", type=int, default=2, metavar="N", help="worker processes (default: 2)")
    add("--out", type=Path, metavar="DIR", help="default: runs/reproduce-DATASET")
    add("--report", action="store_true", help="train nothing: report every valid result in DIR")
    args = parser.parse_args(argv)
    if args.jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {args.jobs}")
    cut = "" if args.min_rating is None else f"-min{args.min_rating:g}"
    args.out = args.out or Path("runs", f"reproduce-{args.dataset}{cut}")
    args.folds = args.folds or (TOY_FOLDS if args.dataset == "toy" and not args.report else FOLDS)
    return args


@cli.command
def main(argv: list[str]) -> int:
    args = parse(argv)
    jobs = plan(args.studies, args.models, args.folds)
    if not jobs:
        raise InputError(f"none of these --models is in {' or '.join(args.studies)}")
    runs.check_folder(args.out, overwrite=True)
    data = load_dataset(args.dataset, args.min_rating)
    paths = {job: args.out / "jobs" / cache.file_name(job, data) for job in jobs}
    missing = {job: path for job, path in paths.items() if cache.load(path) is None}
    if args.report and len(missing) == len(jobs):
        raise InputError(f"{args.out} has no result for this data and code: run without --report")
    print(data, f"back end: {backend.NAME}", sep="\n")
    print(f"{len(jobs) - len(missing)} of {len(jobs)} jobs are already done", flush=True)

    errors = {}
    ending = workers.run({} if args.report else missing, data, args.jobs)
    for count, (job, error) in enumerate(ending, 1):
        if record := cache.load(paths[job]):
            outcome = f"NDCG@10 {record['test']['ndcg@10']:.4f} in {record['cpu_seconds']:.1f} s"
        else:
            errors[job], outcome = str(error), f"failed: {error}"
        print(f"[{count}/{len(missing)}] {job}: {outcome}", flush=True)

    records = {job: record for job, path in paths.items() if (record := cache.load(path))}
    Report(data, records, args.out).write(args.studies, args.min_rating, errors)
    print(f"wrote {args.out / 'report.md'}")
    if errors:
        print(f"error: {len(errors)} of {len(jobs)} jobs failed; see the report", file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    cli.run(main)
