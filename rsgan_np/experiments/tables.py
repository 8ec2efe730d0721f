"""Markdown tables, and the text of their cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rsgan_np.experiments.results import Folds, values

METRICS = {
    "precision@10": "P@10 %",
    "recall@10": "R@10 %",
    "ndcg@10": "NDCG@10",
    "precision@20": "P@20 %",
    "recall@20": "R@20 %",
    "ndcg@20": "NDCG@20",
}
AT_10 = tuple(METRICS)[:3]
NOTHING = "–"


def table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def spread(numbers: Sequence[float], scale: float = 1, digits: int = 4) -> str:
    """The mean and, from two numbers up, the sample standard deviation."""
    if not numbers:
        return NOTHING
    mean = f"{scale * np.mean(numbers):.{digits}f}"
    return mean + (f" ± {scale * np.std(numbers, ddof=1):.{digits}f}" if numbers[1:] else "")


def metric(folds: Folds, *path: str) -> str:
    """NDCG as a fraction, anything else as a percentage, as the paper prints them."""
    numbers = values(folds, *path)
    return spread(numbers) if path[-1].startswith("ndcg") else spread(numbers, 100, 2)


def difference(pair: dict[str, Any]) -> list[str]:
    """The cells of `results.paired`: its folds, and its two intervals."""
    if not pair:
        return [NOTHING] * 3
    return [str(pair["folds"])] + [
        f"{mean:+.4f}" + ("" if half is None else f" [{mean - half:+.4f}, {mean + half:+.4f}]")
        for mean, half in (pair["over_folds"], pair["over_users"])
    ]


def accuracy(rows: dict[str, Folds], metrics: Sequence[str], published: dict[str, Any]) -> str:
    """A row for each model, with the paper's figures in brackets where it has some."""
    lines = []
    for model, folds in rows.items():
        cells = [metric(folds, "test", name) for name in metrics]
        for place, figure in enumerate(published.get(model.removesuffix("-paper"), ())):
            cells[place] += f" ({figure})"
        seconds = np.mean(values(folds, "cpu_seconds"))
        lines.append([model, len(folds), *cells, f"{seconds:.1f}"])
    return table(["Model", "Folds", *(METRICS[name] for name in metrics), "CPU s"], lines)
