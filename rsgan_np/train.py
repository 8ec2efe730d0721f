"""Train a recommender on a named data set or on your own files, measure it, and save it."""

import argparse
import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from difflib import get_close_matches
from pathlib import Path

from tqdm import tqdm

from rsgan_np import backend, cli, registry
from rsgan_np.baselines.popular import Popular
from rsgan_np.cli import flag
from rsgan_np.data.splits import split_pairs
from rsgan_np.data_flags import add_data_flags, load_data
from rsgan_np.errors import InputError
from rsgan_np.evaluation.plots import learning_curve
from rsgan_np.evaluation.protocol import Watcher, run_protocol
from rsgan_np.formats import visible
from rsgan_np.interface.recommender import Progress, Recommender
from rsgan_np.model.settings import PRESETS
from rsgan_np.registry import build_model
from rsgan_np.serving import runs, store


def parse(argv: list[str]) -> tuple[argparse.Namespace, Recommender]:
    """The arguments, and the untrained model that they describe."""
    parser = cli.Parser("train", __doc__, add_help=False, usage="%(prog)s [DATASET] [options]")
    add = parser.add_argument
    add("--model", choices=registry.NAMES, default="rsgan", help="default: rsgan")
    add("--preset", choices=PRESETS, default="tuned", help="RSGAN's settings (default: tuned)")
    chosen = parser.parse_known_args(argv)[0]  # these two decide which settings there are
    add("-h", "--help", action="help", help="show this, with the settings of --model")

    add_data_flags(parser)

    add = parser.add_argument_group("protocol and output").add_argument
    add("--fold", type=int, default=0, help="which share of the pairs is test (default: 0)")
    add("--test-share", type=float, default=0.2, metavar="X", help="default: 0.2")
    add("--refit", action="store_true", help="train again, on training plus validation pairs")
    add("--out", type=Path, metavar="DIR", help="default: a new folder under runs/")
    add("--overwrite", action="store_true", help="replace an earlier run in --out")

    add = parser.add_argument_group(f"settings of {chosen.model}").add_argument
    defaults = build_model(chosen.model, None, chosen.preset).settings
    for option in fields(defaults):
        default = getattr(defaults, option.name)
        shown = "from the data's shape" if default is None else default
        text = f"{option.metadata['meaning']} (default: {shown})".replace("%", "%%")
        if option.type is bool:
            add(flag(option.name), action=argparse.BooleanOptionalAction, help=text)
        else:
            add(flag(option.name), type=option.type, metavar="X", help=text)

    args, extras = parser.parse_known_args(argv)
    if extras:
        raise unexpected(extras, args)
    given = {option.name: getattr(args, option.name) for option in fields(defaults)}
    changes = {name: value for name, value in given.items() if value is not None}
    return args, build_model(args.model, args.dataset, args.preset, **changes)


def unexpected(extras: list[str], args: argparse.Namespace) -> InputError:
    """Blame an unknown option first: its value may have been taken for DATASET."""
    typed = next((word.split("=")[0] for word in extras if word.startswith("-")), None)
    if typed is None:
        return InputError(f"unexpected {extras[0]!r} after the data set {args.dataset!r}")
    near = get_close_matches(
        typed, [flag(name) for name in vars(args) if name != "dataset"], 1, 0.8
    )
    hint = f"did you mean {near[0]}?" if near else f"see --model {args.model} --help"
    return InputError(f"no option {typed} with --model {args.model}; {hint}")


@contextmanager
def progress_bars() -> Iterator[Watcher]:
    """A watcher that shows one bar for each stage of training."""
    bars: list[tqdm] = []

    def watch(progress: Progress) -> None:
        if progress.epoch == 1:
            if bars:
                bars.pop().close()
            bars.append(tqdm(desc=progress.stage, total=progress.epochs, unit="epoch"))
        if "validation_ndcg@10" in progress.values:
            ndcg = progress.values["validation_ndcg@10"]
            bars[0].set_postfix_str(f"validation NDCG@10 {ndcg:.4f}", refresh=False)
        bars[0].update()

    try:
        yield watch
    finally:
        for bar in bars:
            bar.close()


def table(rows: dict[str, dict[str, float]]) -> str:
    """One line for each model, one column for each metric."""
    lines = [f"{'test':<16}" + "".join(f"{metric:>14}" for metric in rows["popular"])]
    for name, metrics in rows.items():
        lines.append(f"{name:<16}" + "".join(f"{value:>14.4f}" for value in metrics.values()))
    return "\n".join(lines)


@cli.command
def main(argv: list[str]) -> None:
    args, model = parse(argv)
    runs.check_folder(args.out, args.overwrite)
    data = load_data(args)
    split = split_pairs(data.likes, args.fold, args.test_share, model.settings.seed)
    sizes = {part: getattr(split, part).nnz for part in ("train", "validation", "test")}
    print(*map(visible, (*data.report, str(data))), sep="\n")
    print("split:", ", ".join(f"{size:,} {part}" for part, size in sizes.items()))
    print(f"back end: {backend.NAME}", flush=True)

    with progress_bars() as watch:
        result = run_protocol(model, data, split, args.refit, watch)
    popular = run_protocol(Popular(), data, split, args.refit)
    label = args.model + (f" ({args.preset})" if args.model == "rsgan" else "")
    print(f"kept epoch {result.epoch}; trained in {result.seconds:.1f} s\n")
    print(table({"popular": popular.test, label: result.test}) if result.test else "no test pairs")

    metrics = {
        "dataset": data.name,
        **{name: getattr(args, name) for name in ("model", "preset", "min_rating")},
        **{name: getattr(args, name) for name in ("fold", "test_share", "refit")},
        "seed": model.settings.seed,
        "backend": backend.NAME,
        "settings": asdict(result.model.settings),
        "pairs": sizes,
        "epoch": result.epoch,
        "seconds": result.seconds,
        "validation": result.validation,
        "test": result.test,
        "popular": popular.test,
        "history": result.history,
    }
    out = args.out or runs.new_folder(f"{args.dataset or 'own'}-{args.model}")
    with runs.staging(out, args.overwrite) as folder:
        held_out = data.likes.nnz - result.model.data.likes.nnz
        store.save(result.model, folder, held_out)
        (folder / "metrics.json").write_text(json.dumps(metrics, indent=1) + "\n")
        title = f"{label} on {data.name}"
        learning_curve(result.history, result.epoch, title, folder / "learning_curve.png")
    example = shlex.join([str(out), f"--user={data.user_ids[0]}"])
    print(f"\nwrote {out}\ntry: python -m rsgan_np.recommend {visible(example)}")


if __name__ == "__main__":
    cli.run(main)
