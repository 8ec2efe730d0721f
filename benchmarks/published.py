"""Run RSGAN with its general defaults on other papers' own splits, beside their figures.

Each model trains once, for all its epochs, on all the training pairs. Test pairs choose nothing.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rsgan_np import reproduce
from rsgan_np.arrays import Array, binary_matrix, keep_entries
from rsgan_np.commands import cli
from rsgan_np.data.catalogue import load_dataset
from rsgan_np.data.dataset import Dataset, unknown
from rsgan_np.data.download import Archive, fetch
from rsgan_np.data.splits import Split, split
from rsgan_np.errors import whole
from rsgan_np.experiments.experiment import Experiment
from rsgan_np.experiments.results import Results
from rsgan_np.experiments.studies import FRIENDLESS, MODELS, STUDIES, VOTERS, plan
from rsgan_np.experiments.tables import NOTHING, cell, heading, metric_cell
from rsgan_np.experiments.trials import FOLDS, Items
from rsgan_np.output.formats import table
from rsgan_np.saving import runs

USUAL_MODELS = FRIENDLESS + VOTERS

GITHUB = "https://raw.githubusercontent.com"
SOCIALLGN = f"{GITHUB}/leo0481/SocialLGN/f844a417a9ae0402ee4593ff4d21fba2f5b17cb9/data/preprocessed"
GBSR = f"{GITHUB}/yimutianyang/KDD24-GBSR/881d712313f6b5536dfdb67554675b060f68a618/datasets"
LIGHTGCN = f"{GITHUB}/gusye1234/LightGCN-PyTorch/947ca2b3b1d2d3545b114145710cb06c4e57b3d2/data"
# Each split's training pairs, test pairs and any links: the address and the sha256.
FILES = {
    "sociallgn-lastfm": {
        f"{SOCIALLGN}/lastfm/train_set.txt": (
            "195a7806d5b04e0a25cec4bf1c0775d9e4558ce2bba42217c39e75cdff215943"
        ),
        f"{SOCIALLGN}/lastfm/test_set.txt": (
            "bf7b0b48502bf87b045a6f2fa94057e5b1ba4c0a6f9631f9965305e263e37ee2"
        ),
        f"{SOCIALLGN}/lastfm/trust.txt": (
            "c95a9387fa52226d08abd0e3642b9c3ad102d1beb539ea76330e15ccc1a1e139"
        ),
    },
    "yelp": {
        f"{GBSR}/yelp/traindata.npy": (
            "cf55abb8a45b2d84c47f0196fbde815f6d3e47adab48b2d28fe91ec86a9b491a"
        ),
        f"{GBSR}/yelp/testdata.npy": (
            "0ae9386b181e3e7f4889aba6ef6af8a0808dc962a576ae960c592820ebfe6da4"
        ),
        f"{GBSR}/yelp/user_users_d.npy": (
            "5530276500bfea6f232a6d63c0c4d2cf013233ae2a7820699fc5e6e3a8db2930"
        ),
    },
    "gowalla": {
        f"{LIGHTGCN}/gowalla/train.txt": (
            "7244696fdeb23911319cf7b689f2e15a3c4c92549c873a5677b44e3f13cc3e62"
        ),
        f"{LIGHTGCN}/gowalla/test.txt": (
            "099a2a73924e4b754dc6efd730d764f492321b53c38eb93298850c83acf57be3"
        ),
    },
    "douban-book": {
        f"{GBSR}/douban_book/traindata.npy": (
            "c4701fcfb90dda2cfae75c77538876851cae0fea2fa8da3d8633305596922fd7"
        ),
        f"{GBSR}/douban_book/testdata.npy": (
            "4056828d497af65a136dbfe6649b598b7eb244c9c20af4e109f90d9aade114ce"
        ),
        f"{GBSR}/douban_book/user_users_d.npy": (
            "60a79fb08517af072f1fd98d9a6f15c1d8662ee15fb85ee86ff90437ed18043f"
        ),
    },
}


@dataclass(frozen=True)
class Benchmark:
    title: str
    metrics: tuple[str, ...]
    quoted: dict[str, tuple[float, ...]]  # the best figures that we found
    studies: tuple[str, ...] = ("ranking", "ablation")


BENCHMARKS = {
    "yelp": Benchmark(
        "Yelp",
        ("recall@20", "ndcg@20"),
        {"LightGCN": (0.1081, 0.0623), "ESRF": (0.1123, 0.0645)}
        | {"GBSR": (0.1243, 0.0724), "SGIL": (0.1323, 0.0787)},
        ("ranking", "ablation", "added-links"),
    ),
    "douban-book": Benchmark(
        "Douban-Book",
        ("recall@20", "ndcg@20"),
        {"LightGCN": (0.1526, 0.1283), "ESRF": (0.1534, 0.1301), "GBSR": (0.1694, 0.1523)}
        | {"SGIL": (0.1809, 0.1627), "CaDRec": (0.2085, 0.1960)},
    ),
    "gowalla": Benchmark(
        "Gowalla",
        ("recall@20", "ndcg@20"),
        {"BPR": (0.1627, 0.1378), "EASE": (0.1765, 0.1467), "LightGCN": (0.1820, 0.1547)}
        | {"ChebyCF": (0.1941, 0.1616), "SaD": (0.1969, 0.1652)},
    ),
    "sociallgn-lastfm": Benchmark(
        "LastFM, SocialLGN's split",
        ("precision@10", "recall@10", "ndcg@10"),
        {"SocialLGN": (0.1972, 0.2026, 0.2566)},
    ),
    "qrec-lastfm": Benchmark(
        "LastFM, QRec's five folds",
        ("precision@10", "recall@10", "ndcg@10"),
        {"MHCN": (0.20052, 0.20375, 0.24395), "SEPT": (0.2019, 0.2049, 0.2451)},
    ),
}


class SplitFile(Archive):
    """Kept as published/SET/FILE, since the sets use the same file names."""

    @property
    def name(self) -> str:
        return "/".join(["published", *self.url.split("/")[-2:]])


def read_pairs(file: SplitFile) -> Array:
    """(2, pairs). A .npy holds a pickle, which is opened only once its sha256 has matched."""
    path = fetch(file)
    if file.url.startswith(SOCIALLGN):
        return np.loadtxt(path, int, delimiter=",", skiprows=1).T
    if file.url.startswith(LIGHTGCN):  # each line has a user, and then their items
        lines = ([*map(int, line.split())] for line in path.read_text().splitlines())
        rows = {user: items for user, *items in lines}
    else:
        rows = np.load(path, allow_pickle=True).item()
    return np.array([(user, other) for user, others in rows.items() for other in others]).T


def load_split(name: str) -> Dataset:
    """The files number their users and items from 0. Links from a user to themselves go."""
    train, test, *rest = (read_pairs(SplitFile(*file)) for file in FILES[name].items())
    links = rest[0] if rest else np.zeros((2, 0), int)
    pairs, links = np.hstack([train, test]), links[:, links[0] != links[1]]
    m, n = max(pairs[0].max(), links.max(initial=0)) + 1, pairs[1].max() + 1
    likes = binary_matrix(pairs[0], pairs[1], (m, n))
    users, items = ([str(number) for number in range(count)] for count in (m, n))
    return Dataset(
        name,
        likes=likes,
        links=binary_matrix(links[0], links[1], (m, m)),
        dislikes=binary_matrix([], [], (m, n)),
        known=likes,
        user_ids=users,
        item_ids=items,
        item_names=items,
        given={"test": binary_matrix(test[0], test[1], (m, n))},
    )


class RowFolds(Items):
    """Folds as QRec makes them from a sorted file: a pair's fold is its row number modulo 5."""

    def split(self, data: Dataset, fold: int, seed: int) -> Split:
        test = keep_entries(data.likes, np.arange(data.likes.nnz) % FOLDS == fold)
        return split(data, test=test, seed=seed)


def experiment_of(name: str, out: Path) -> Experiment:
    if name in FILES:
        return Experiment(load_split(name), out / name, reproduce.SEED, all_epochs=True)
    data = replace(load_dataset("lastfm"), name=name)  # so no value tuned for `lastfm` applies
    return Experiment(data, out / name, reproduce.SEED, all_epochs=True, task=RowFolds())


def beside_published(
    benchmark: Benchmark, results: Results, models: tuple[str, ...] = MODELS
) -> tuple[list[str], list[list[str]]]:
    """A header and rows: their figures, and then ours."""
    rows = []
    for model, figures in benchmark.quoted.items():
        cells = (metric_cell([x], name) for x, name in zip(figures, benchmark.metrics, strict=True))
        rows.append([f"{model} (quoted)", NOTHING, *cells])
    for model, folds in results.rows("items", models).items():
        rows.append([model, str(len(folds)), *(cell(folds, x) for x in benchmark.metrics)])
    return [benchmark.title, "Runs", *map(heading, benchmark.metrics)], rows


@cli.command
@cli.ignoring_closed_pipes()
def main(argv: list[str]) -> int:
    parser = cli.Parser("reproduce", __doc__)
    parser.prog = "python benchmarks/published.py"
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"{', '.join(BENCHMARKS)} (all)")
    reproduce.add_study_flags(parser, "RSGAN, with no friends, and with only links")
    parser.add_argument("--out", type=cli.path, default=Path("runs", "results"), metavar="DIR")
    args = parser.parse_args(argv)
    whole(args.jobs, "jobs")
    for name in set(args.sets) - set(BENCHMARKS):
        raise unknown("set", name, list(BENCHMARKS))
    runs.check_folder(args.out, overwrite=True)

    status = 0
    for name in args.sets or BENCHMARKS:
        experiment, benchmark = experiment_of(name, args.out), BENCHMARKS[name]
        print(f"\n{experiment.data}")
        folds = args.folds or (1 if experiment.data.given else FOLDS)
        jobs = plan(args.studies or benchmark.studies, args.models or USUAL_MODELS, folds)
        errors = reproduce.run_missing(experiment, jobs, args.jobs)
        results = experiment.finished(plan(STUDIES, MODELS, FOLDS))  # earlier runs too
        print(table(*beside_published(benchmark, results)))
        status |= reproduce.report(experiment, results, STUDIES, errors)
    return status


if __name__ == "__main__":
    cli.run(main)
