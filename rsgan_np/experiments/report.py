"""The Markdown report, its figures, and the same numbers as JSON."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from rsgan_np import backend
from rsgan_np.data.dataset import Dataset
from rsgan_np.evaluation.plots import learning_curve
from rsgan_np.experiments import cache, figures, paper
from rsgan_np.experiments.hardships import NEW_ITEMS
from rsgan_np.experiments.jobs import COLD, Job
from rsgan_np.experiments.measures import TOP_FRIENDS, Record
from rsgan_np.experiments.results import Folds, by_fold, ndcg, paired, shared, values, won_back
from rsgan_np.experiments.studies import ABLATION, SHARES, STUDIES, UNRELIABLE
from rsgan_np.experiments.tables import (
    AT_10,
    METRICS,
    NOTHING,
    accuracy,
    difference,
    metric,
    spread,
    table,
)

LEGEND = (
    "A cell is the mean over the row's folds ± their standard deviation. A figure in round "
    "brackets is the paper's. Square brackets hold a 95% t-interval. CPU s is one fold's "
    "training, validation, refit and test, on one thread."
)
PAIRED = ["Shared folds", "Paired over folds", "Paired over users"]
OVER_USERS = (
    "The interval over users takes the trained models as given: it leaves out the chance in "
    "training, which the interval over folds includes."
)


class Report:
    """Each section is a method that yields its paragraphs and draws its figures into `out`."""

    def __init__(self, data: Dataset, records: dict[Job, Record], out: Path) -> None:
        self.data, self.records, self.results, self.out = data, records, by_fold(records), out
        self.comparisons: list[dict[str, Any]] = []  # the paired differences, for the JSON

    def rows(self, study: str) -> dict[str, Folds]:
        return {job.model: self.results[job] for job in STUDIES[study] if job in self.results}

    def sizes(self) -> Iterator[str]:
        data = self.data
        rows = {"ours": (data.m, data.n, data.likes.nnz, data.links.nnz)}
        if data.name in paper.TABLE_I:
            rows["the paper's"] = paper.TABLE_I[data.name]
        yield "## Table I: the data"
        lines = [[whose, *(f"{size:,}" for size in sizes)] for whose, sizes in rows.items()]
        yield table([data.name, "Users", "Items", "Feedback", "Relations"], lines)
        yield "\n".join(f"- {line}" for line in data.report)

    def ranking(self) -> Iterator[str]:
        rows = self.rows("ranking")
        yield "## Table II: top-N recommendation"
        yield "`rsgan` is the preset `tuned`, and `rsgan-paper` the preset `paper`."
        yield accuracy(rows, list(METRICS), paper.TABLE_II.get(self.data.name, {}))

        generators = {model: folds for model, folds in rows.items() if values(folds, "friends")}
        if generators:
            yield "## Figure 2: learning curves"
        for model, folds in generators.items():
            fold, name = min(folds), f"learning_{model}.png"
            title = f"{model} on {self.data.name}, fold {fold}"
            learning_curve(folds[fold]["history"], folds[fold]["epoch"], title, self.out / name)
            yield f"![{title}]({name})"
        yield f"## Figure 3: users with fewer than {COLD} training pairs"
        yield from self.group(rows, "cold", f"Users with fewer than {COLD} training pairs")
        if generators:
            yield from self.friends(generators)

    def group(self, rows: dict[str, Folds], group: str, title: str) -> Iterator[str]:
        rows = {model: folds for model, folds in rows.items() if values(folds, "groups", group)}
        if not rows:
            yield "No such user has a test pair."
            return
        lines = []
        for model, folds in rows.items():
            users = values(folds, "groups", group, "users")
            cells = [metric(folds, "groups", group, name) for name in AT_10]
            lines.append([model, len(users), spread(users, digits=0), *cells])
        yield table(["Model", "Folds", "Users", *(METRICS[name] for name in AT_10)], lines)
        figures.group_bars(rows, group, title, self.out / f"{group}_users.png")
        yield f"![{title}]({group}_users.png)"

    def friends(self, rows: dict[str, Folds]) -> Iterator[str]:
        yield f"## Section IV-C: each user's {TOP_FRIENDS} likeliest friends"
        shares = "seeds_kept", "explicit_kept", "not_seeds"
        header = ["Model", "Folds", "Seeds kept %", "Explicit friends kept %", "Not seeds %"]
        lines = [
            [model, len(folds), *(metric(folds, "friends", share) for share in shares)]
            for model, folds in rows.items()
        ]
        published = [f"(about {share})" for share in (paper.SEEDS_KEPT, paper.EXPLICIT_KEPT)]
        yield table(header, [*lines, ["the paper", NOTHING, *published, NOTHING]])
        yield "## Figure 4: followers"
        yield f"A user follows their explicit friends, or their {TOP_FRIENDS} likeliest. One fold."
        explicit = np.bincount(np.bincount(self.data.links.indices, minlength=self.data.m))
        counts = {"explicit friends": explicit}
        for model, folds in rows.items():
            counts[model] = values(folds, "friends", "users_by_followers")[0]
        figures.followers(counts, self.out / "followers.png")
        yield "![Followers per user](followers.png)"

    def new_users(self) -> Iterator[str]:
        rows = self.rows("new-users")
        yield "## Simulated new users"
        yield f"A quarter of the users keep {NEW_ITEMS} training items; their other items are test."
        yield from self.group(rows, "new", f"Users cut to {NEW_ITEMS} training items")
        yield "The other users, in the same runs:"
        yield from self.group(rows, "others", "The users who were not cut")

    def links(self) -> Iterator[str]:
        rows = self.rows("links")
        yield "## Table III: social link prediction"
        yield accuracy(rows, AT_10, paper.TABLE_III.get(self.data.name, {}))
        stages = []
        for record in rows.get("rsgan-links", {}).values():
            key, start = "validation_ndcg@10", record["settings"]["generator_start"]
            curve = {row["epoch"]: row[key] for row in record["history"] if key in row}
            if curve and min(curve) < start:
                stages.append([curve[min(curve)], curve[record["epoch"]], curve[max(curve)]])
        if stages:
            yield "What the game does to the validation NDCG@10 of `rsgan-links`:"
            cells = [spread(stage) for stage in zip(*stages, strict=True)]
            yield table(["Before the game", "At the epoch kept", "At the last epoch"], [cells])

    def ablation(self) -> Iterator[str]:
        rows = self.rows("ablation")
        yield "## Ablation"
        header = [
            "Friends",
            "Folds",
            "P@10 %",
            "NDCG@10",
            f"Top {TOP_FRIENDS} that are not seeds %",
            "Epoch kept",
        ]
        paths = ("test", "precision@10"), ("test", "ndcg@10"), ("friends", "not_seeds")
        names = {model: f"{ABLATION[model]} (`{model}`)" for model in rows}
        lines = [
            [
                names[model],
                len(folds),
                *(metric(folds, *path) for path in paths),
                spread(values(folds, "epoch"), digits=0),
            ]
            for model, folds in rows.items()
        ]
        yield table(header, lines)
        for base in ("rsgan-frozen", "bpr-hard"):
            if base in rows and len(rows) > 1:
                pairs = {model: paired(rows[model], rows[base]) for model in rows if model != base}
                self.comparisons += [
                    {"study": "ablation", "model": model, "against": base, **pair}
                    for model, pair in pairs.items()
                ]
                lines = [[names[model], *difference(pair)] for model, pair in pairs.items()]
                yield table([f"NDCG@10 against {ABLATION[base]}", *PAIRED], lines)
        yield OVER_USERS

    def unreliable(self, what: str) -> Iterator[str]:
        grid = {
            model: [self.results.get(job, {}) for job in jobs]
            for model, jobs in UNRELIABLE[what].items()
        }
        yield f"## Unreliable {what}"
        yield "Test NDCG@10 with no refit. Each row uses the folds that all its cells share."
        lines, curves = [], {}
        for model, row in grid.items():
            done = {share: folds for share, folds in zip(SHARES, row, strict=True) if folds}
            cut = dict(zip(done, shared(*done.values()), strict=True))
            if any(cut.values()):
                cells = [metric(cut.get(share, {}), "test", "ndcg@10") for share in SHARES]
                lines.append([model, len(cut[min(cut)]), *cells])
                curves[model] = {share: ndcg(folds) for share, folds in cut.items()}
        yield table(["Model", "Folds", *(f"{share:.0%} random" for share in SHARES)], lines)
        if curves:
            figures.decline(curves, what, self.out / f"unreliable_{what}.png")
            yield f"![Unreliable {what}](unreliable_{what}.png)"

        lines = []
        for share, frozen, full in zip(SHARES, grid["rsgan-frozen"], grid["rsgan"], strict=True):
            if pair := paired(full, frozen):
                won = won_back(grid["rsgan-frozen"][0], frozen, full)
                about = {"study": f"unreliable-{what}", "model": "rsgan", "against": "rsgan-frozen"}
                self.comparisons.append({**about, "share": share, **pair, "won_back": won})
                cell = NOTHING if won is None else f"{won:.0%}"
                lines.append([f"{share:.0%} random", *difference(pair), cell])
        if lines:
            yield table(["Full against frozen", *PAIRED, "Loss won back"], lines)
            yield (
                "The loss is the frozen model's, from its own 0% point. Where it is small, the "
                f"share won back is mostly noise; where there is none, it is left out. {OVER_USERS}"
            )

        mates = {
            (model, share): folds
            for model, row in grid.items()
            for share, folds in zip(SHARES, row, strict=True)
            if what == "seeds" and share in (0, 0.5) and any(values(folds, "on_taste_mates"))
        }
        if mates:
            figures.taste_mates(mates, self.out / "taste_mates.png")
            yield "![The generator's probability on true taste-mates](taste_mates.png)"

    def write(
        self, studies: Collection[str], min_rating: float | None, errors: dict[Job, str]
    ) -> None:
        """report.md and results.json, with a section for each of `studies` that has a result."""
        self.out.mkdir(parents=True, exist_ok=True)
        sections = {
            "ranking": self.ranking(),
            "new-users": self.new_users(),
            "links": self.links(),
            "ablation": self.ablation(),
            **{f"unreliable-{what}": self.unreliable(what) for what in UNRELIABLE},
        }
        cut = "" if min_rating is None else f", with --min-rating {min_rating:g}"
        text = [f"# RSGAN on {self.data.name}{cut}", f"{LEGEND} Back end: {backend.NAME}."]
        text += self.sizes()
        for study, section in sections.items():
            if study in studies and self.rows(study):
                text += section
        if errors:
            text += ["## Jobs that failed", "\n".join(f"- `{j}`: {e}" for j, e in errors.items())]
        numbers = {
            "dataset": self.data.name,
            "min_rating": min_rating,
            "backend": backend.NAME,
            "jobs": [
                asdict(job) | {key: value for key, value in record.items() if key != "by_user"}
                for job, record in self.records.items()
            ],
            "comparisons": self.comparisons,
            "failed": [asdict(job) | {"error": error} for job, error in errors.items()],
        }
        cache.write(self.out / "results.json", json.dumps(numbers, indent=1) + "\n")
        cache.write(self.out / "report.md", "\n\n".join(filter(None, text)) + "\n")
