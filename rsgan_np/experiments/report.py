"""The Markdown report around the studies' sections, and the same numbers as JSON."""

import json
from collections.abc import Callable, Iterable, Iterator

from rsgan_np import backend
from rsgan_np.experiments import paper
from rsgan_np.experiments.experiment import Experiment
from rsgan_np.experiments.results import Job, Results
from rsgan_np.output import files
from rsgan_np.output.formats import markdown_table, markdown_text

LEGEND = (
    "A cell is the mean over the row's folds ± their standard deviation. A figure in round "
    "brackets is the paper's. Square brackets hold a 95% interval, on the folds that both rows "
    "have: the one over folds includes the chance in training, and the one over users takes the "
    "trained models as given. CPU s is all of one fold's work, on one thread."
)

# A study's part of the report yields its paragraphs, and draws its figures into `experiment.out`.
Section = Callable[[Results, Experiment], Iterator[str]]


def opening(experiment: Experiment) -> Iterator[str]:
    data = experiment.data
    yield f"# RSGAN on {markdown_text(data.name)}"
    protocol = [f"The seed is {experiment.seed}, and the back end {backend.NAME}."]
    if data.given:
        protocol.append("The test pairs were given, so folds differ only in the models' seeds.")
    if experiment.budget:
        protocol.append(f"Each model had up to {experiment.budget} trials on validation pairs.")
    if experiment.all_epochs:
        protocol.append("Each model trained for all its epochs, on all pairs that are not test.")
    else:
        protocol.append("Validation chose the epoch, and each model was then refitted.")
    yield " ".join([*protocol, LEGEND])

    yield "## Table I: the data"
    rows = {"Ours": (data.m, data.n, data.likes.nnz, data.links.nnz)}
    if data.name in paper.TABLE_I:
        rows["The paper's"] = paper.TABLE_I[data.name]
    lines = [[whose, *(f"{size:,}" for size in sizes)] for whose, sizes in rows.items()]
    yield markdown_table([data.name, "Users", "Items", "Feedback", "Relations"], lines)
    yield "\n".join(f"- {markdown_text(line)}" for line in data.report)


def write_report(
    experiment: Experiment, results: Results, sections: Iterable[Section], errors: dict[Job, str]
) -> None:
    """Write report.md, its figures and results.json."""
    experiment.out.mkdir(parents=True, exist_ok=True)
    text = list(opening(experiment))
    for section in sections:
        text += section(results, experiment)
    if errors:
        failed = (f"- `{job}`: {markdown_text(error)}" for job, error in errors.items())
        text += ["## Jobs that failed", "\n".join(failed)]
    jobs = [
        job._asdict() | {"file": f"jobs/{experiment.path(job).name}"} | result.summary()
        for job, result in results.items()
    ]
    numbers = {
        "dataset": experiment.data.name,
        **{name: getattr(experiment, name) for name in ("seed", "all_epochs", "budget")},
        "backend": backend.NAME,
        "jobs": jobs,
        "failed": [job._asdict() | {"error": error} for job, error in errors.items()],
    }
    report = "\n\n".join(filter(None, text))
    for name, content in ("results.json", json.dumps(numbers, indent=1)), ("report.md", report):
        with files.atomic(experiment.out / name) as draft:
            draft.write_text(content + "\n", encoding="utf-8")
