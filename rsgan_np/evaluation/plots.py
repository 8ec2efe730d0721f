"""The learning curve of a run."""

import warnings
from pathlib import Path
from typing import BinaryIO

from matplotlib.figure import Figure

PANELS = {
    "Loss per sample": {"loss": "loss", "d_loss": "discriminator", "g_loss": "generator"},
    "Validation NDCG@10": {"validation_ndcg@10": "validation"},
    "Validation RMSE": {"validation_rmse": "validation"},
    "Entropy of p(v|u), in nats": {"entropy": "generator"},
}


def learning_curve(
    history: list[dict[str, float]], stop: int, title: str, path: Path | BinaryIO
) -> None:
    """One panel for each kind of value in `history`, with the stopping epoch marked."""
    recorded = {key for row in history for key in row}
    panels = {name: lines for name, lines in PANELS.items() if recorded & lines.keys()}
    figure = Figure(figsize=(4 * max(len(panels), 1), 3.4))
    edge = 1 / figure.get_figwidth()  # an inch; fixed margins draw faster than automatic ones
    figure.subplots_adjust(0.7 * edge, 0.14, 1 - 0.15 * edge, 0.83, wspace=0.22)
    figure.suptitle(title, parse_math=False)
    for place, (name, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place, title=name, xlabel="epoch")
        for key in [key for key in lines if key in recorded]:
            points = [(row["epoch"], row[key]) for row in history if key in row]
            axes.plot(*zip(*points, strict=True), marker=".", markersize=3, label=lines[key])
        axes.axvline(stop, color="grey", linestyle=":", label="epoch kept")
        axes.legend()
    with warnings.catch_warnings(action="ignore"):  # the font may lack a letter of the title
        figure.savefig(path, dpi=110)
