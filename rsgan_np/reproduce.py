"""Run the paper's experiments and the ablations, and write a report with figures."""

import argparse
import sys
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path

from rsgan_np import backend
from rsgan_np.commands import cli
from rsgan_np.commands.data_flags import add_data_flags, load_data
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError, whole
from rsgan_np.evaluation.parallel import in_parallel
from rsgan_np.experiments.experiment import Experiment, code_digest, run_job
from rsgan_np.experiments.report import write_report
from rsgan_np.experiments.results import Job, Results
from rsgan_np.experiments.studies import MODELS, STUDIES, plan, sections
from rsgan_np.experiments.trials import FOLDS
from rsgan_np.output.formats import visible
from rsgan_np.saving import runs

TOY_FOLDS = 2
SEED = 2027  # not 0, whose split the models' defaults were tuned on


def add_study_flags(parser: argparse.ArgumentParser, default: str = "all") -> None:
    """The flags that choose the jobs, and how many run at once."""
    add = parser.add_argument
    for option, names in ("--studies", tuple(STUDIES)), ("--models", MODELS):
        text = f"{', '.join(names)} (default: {default})"
        add(option, nargs="+", choices=names, metavar="NAME", help=text)
    text = (
        f"run the first N of {FOLDS} folds (default: all; {TOY_FOLDS} on toy; 1 if test is given)"
    )
    add("--folds", type=int, choices=range(1, FOLDS + 1), metavar="N", help=text)
    add("--jobs", type=int, default=2, metavar="N", help="worker processes (default: 2)")


def parse(argv: list[str]) -> argparse.Namespace:
    parser = cli.Parser("reproduce", __doc__, usage="%(prog)s [DATASET] [options]")
    add_study_flags(parser)
    add = parser.add_argument
    text = f"of the split and the models (default: {SEED})"
    add("--seed", type=int, default=SEED, metavar="N", help=text)
    add(
        "--tune", type=int, default=0, metavar="N", help="first give each model N validation trials"
    )
    add("--all-epochs", action="store_true", help="choose no epoch: train once, on all but test")
    add("--out", type=cli.path, metavar="DIR", help="default: runs/reproduce-DATASET")
    add("--report", action="store_true", help="train nothing: report every valid result in DIR")
    add_data_flags(parser)
    args = parser.parse_args(argv)
    for name, least in ("jobs", 1), ("seed", 0), ("tune", 0):
        whole(getattr(args, name), name, least)
    cut = "" if args.min_rating is None else f"-min{args.min_rating:g}"
    name = args.dataset or Path(args.ratings or "").stem
    args.out = args.out or Path("runs", f"reproduce-{name}{cut}")
    return args


def studies_for(data: Dataset, asked: list[str] | None) -> list[str]:
    """The studies that were asked for, or else all that the data allows."""
    for name in asked or STUDIES:
        if not STUDIES[name].suits(data):
            lack = f"the study {name} needs {STUDIES[name].needs}, and this data has none"
            if asked:
                raise InputError(lack)
            print(f"skipped: {lack}")
    return asked or [name for name, study in STUDIES.items() if study.suits(data)]


def run_missing(experiment: Experiment, jobs: Sequence[Job], workers: int) -> dict[Job, str]:
    """Run the jobs that have no result yet, with a line for each. Return the errors."""
    if not jobs:
        raise InputError("none of these --models is in any of these --studies")
    done, errors = experiment.finished(jobs), {}
    missing = [job for job in jobs if job not in done]
    print(f"{len(done)} of {len(jobs)} jobs are already done", flush=True)
    calls = [(job, experiment, code_digest()) for job in missing]
    with closing(in_parallel(run_job, calls, workers)) as outcomes:
        for count, (index, outcome) in enumerate(outcomes, 1):
            job = missing[index]
            if isinstance(outcome, BaseException):
                errors[job] = str(outcome) if isinstance(outcome, InputError) else repr(outcome)
                line = f"failed: {visible(errors[job])}"
            else:
                metric, value = next(iter(outcome.test.items()))
                line = f"{metric.upper()} {value:.4f} in {outcome.details['cpu_seconds']:.1f} s"
            print(f"[{count}/{len(missing)}] {job}: {line}", flush=True)
    return errors


def report(
    experiment: Experiment, results: Results, studies: Collection[str], errors: dict[Job, str]
) -> int:
    """Write the report, and return the command's exit status."""
    write_report(experiment, results, sections(studies, results), errors)
    print(visible(f"wrote {experiment.out / 'report.md'}"))
    if errors:
        print(f"error: {len(errors)} of the jobs failed; see the report", file=sys.stderr)
    return 1 if errors else 0


@cli.command
@cli.ignoring_closed_pipes()
def main(argv: list[str]) -> int:
    args = parse(argv)
    runs.check_folder(args.out, overwrite=True)
    data = load_data(args, need_likes=args.studies != ["ratings"])
    print(*map(visible, (*data.report, str(data))), f"back end: {backend.NAME}", sep="\n")
    experiment = Experiment(data, args.out, args.seed, args.all_epochs, args.tune)
    usual = 1 if data.given else TOY_FOLDS if args.dataset == "toy" else FOLDS
    studies = studies_for(data, args.studies)
    jobs = plan(studies, args.models or MODELS, args.folds or (FOLDS if args.report else usual))

    errors = {} if args.report else run_missing(experiment, jobs, args.jobs)
    results = experiment.finished(jobs)
    if args.report and not results:
        raise InputError(
            f"{args.out} has no result for this data, code and options: run without --report"
        )
    return report(experiment, results, studies, errors)


if __name__ == "__main__":
    cli.run(main)
