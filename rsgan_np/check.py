"""Mark your answers to a lesson's exercises. The first run makes the file for you to fill in.

Given a folder of submissions, it marks each and writes one CSV table. A submission is a program,
and runs with your rights: see docs/lecturer.md.
"""

import secrets
import sys
from pathlib import Path

from rsgan_np.commands import cli
from rsgan_np.errors import InputError
from rsgan_np.exercises import lessons, stub_of
from rsgan_np.exercises.marking import RIGHT
from rsgan_np.exercises.student import FOLDER, mark_file, show, working_copy
from rsgan_np.exercises.submissions import columns, row, submissions
from rsgan_np.output.formats import visible, write_csv

LONGEST = 86_400  # seconds


def mark_one(lesson: int, path: Path | None, seed: int, timeout: float | None) -> int:
    if path is None:
        path = FOLDER / stub_of(lesson).name
        for made in working_copy(lesson):
            print(f"made {made}: fill it in, then run this command again", flush=True)
    verdicts = mark_file(lesson, path, seed, timeout)
    show(lesson, verdicts)
    right = sum(verdict.status == RIGHT for verdict in verdicts.values())
    print(f"\n{right} of {len(verdicts)} right in {path}")
    return int(right < len(verdicts))


def mark_class(
    lesson: int, folder: Path, seed: int, timeout: float | None, out: Path | None
) -> None:
    if out and out.exists():
        raise InputError(f"{out} exists, and may hold marks: delete it, or choose another --out")
    if out and not out.parent.is_dir():
        raise InputError(f"cannot write {out}: there is no folder {out.parent}")
    rows = []
    for submission in submissions(folder):
        rows.append(row(lesson, submission, seed, timeout))
        student, right, count, *_ = rows[-1]
        print(f"{visible(student)}: {right} of {count}", file=sys.stderr)
    if out is None:
        write_csv(columns(lesson), rows, sys.stdout)
        return
    with out.open("x", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel "UTF-8"
        write_csv(columns(lesson), rows, file)
    print(f"wrote {out}, marked with --seed {seed}")


@cli.command
def main(argv: list[str]) -> int:
    epilog = "For one file, the exit status is 0 when all its answers are right."
    parser = cli.Parser("check", __doc__, epilog=epilog)
    add = parser.add_argument
    add("lesson", type=int, help="the lesson's number")
    add("path", type=Path, nargs="?", help=f"a file or a folder (default: {FOLDER}/lessonNN.py)")
    add("--seed", type=int, help="draws the cases (default: 0 for a file, random for a folder)")
    add("--timeout", type=float, metavar="SECONDS", help="for each exercise (default: its own)")
    add("--out", type=Path, metavar="CSV", help="where a folder's marks go (default: the screen)")
    args = parser.parse_intermixed_args(argv)
    if args.lesson not in lessons():
        raise InputError(f"no lesson {args.lesson}: choose from {', '.join(map(str, lessons()))}")
    if args.seed is not None and args.seed < 0:
        raise InputError(f"--seed must be 0 or more, not {args.seed}")
    if args.timeout is not None and not 0 < args.timeout <= LONGEST:
        raise InputError(f"--timeout must be above 0 and at most {LONGEST}, not {args.timeout:g}")

    if args.path and args.path.is_dir():
        seed = secrets.randbelow(10**6) if args.seed is None else args.seed
        mark_class(args.lesson, args.path, seed, args.timeout, args.out)
        return 0
    if args.out and (args.path is None or args.path.exists()):
        raise InputError("--out is for a folder of submissions: name one after the lesson's number")
    return mark_one(args.lesson, args.path, args.seed or 0, args.timeout)


if __name__ == "__main__":
    cli.run(main)
