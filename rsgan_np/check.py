"""Mark your answers to a lesson's exercises. The first run makes the file for you to fill in."""

from pathlib import Path
from textwrap import indent

from rsgan_np import cli
from rsgan_np.errors import InputError
from rsgan_np.exercises import lessons, stub_of
from rsgan_np.exercises.marking import RIGHT
from rsgan_np.exercises.student import mark_file

FOLDER = Path("my_exercises")


def working_copy(lesson: int) -> Path:
    """The student's file, copied from the stub if it is not there yet."""
    path = FOLDER / stub_of(lesson).name
    if not FOLDER.exists():
        FOLDER.mkdir()
        (FOLDER / ".gitignore").write_text("*\n")
    if not path.exists():
        path.write_bytes(stub_of(lesson).read_bytes())
        print(f"made {path}: fill it in, then run this command again\n")
    return path


def main(argv: list[str]) -> int:
    parser = cli.Parser("check", __doc__, epilog="The exit status is 0 when all are right.")
    parser.add_argument("lesson", type=int, help="the lesson's number")
    parser.add_argument("file", type=Path, nargs="?", help=f"default: {FOLDER}/lessonNN.py")
    args = parser.parse_args(argv)
    if args.lesson not in lessons():
        raise InputError(f"no lesson {args.lesson}: choose from {', '.join(map(str, lessons()))}")

    path = args.file or working_copy(args.lesson)
    verdicts = mark_file(args.lesson, path)
    for number, (name, verdict) in enumerate(verdicts.items(), 1):
        print(f"{args.lesson}.{number} {name}: {verdict.status}")
        for text in filter(None, [verdict.detail, verdict.hint and f"hint: {verdict.hint}"]):
            print(indent(text, "    "))
    right = sum(verdict.status == RIGHT for verdict in verdicts.values())
    print(f"\n{right} of {len(verdicts)} right in {path}")
    return int(right < len(verdicts))


if __name__ == "__main__":
    cli.run(main)
