"""Reading format 1, which the first release wrote. docs/recommend.md gives the format."""

from dataclasses import fields
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Params, Sparse, binary
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.generator import Generator
from rsgan_np.model.rsgan import RSGAN


def read_data(header: dict[str, Any], arrays: Params) -> Dataset:
    users, items = header["user_ids"], header["item_ids"]
    m, n = len(users), len(items)
    likes, links, dislikes, known = (
        binary(matrix(f"data/{name}", arrays, (m, m if name == "links" else n)))
        for name in ("likes", "links", "dislikes", "known")
    )
    names, report = header["item_names"], (*header["report"],)
    return Dataset(header["dataset"], likes, links, dislikes, known, users, items, names, report)


def read_weights(model: Recommender, header: dict[str, Any], arrays: Params) -> None:
    """Complete a model that has its settings and its data."""
    data = model.data
    model.params = under("params/", arrays)
    model.idle = np.empty(0, np.int64)  # what such users were given is in the weights
    model.held_out_count = int(header["held_out"])
    model.learned = "data", "params", "idle", "held_out_count", "generator"
    if isinstance(model, RSGAN):
        S = matrix("generator/S", arrays, (data.m, data.m))
        model.generator = Generator(
            under("generator/params/", arrays), S, data.likes, model.settings
        )
        model.generator.log_H = matrix("generator/log_H", arrays, (data.m, data.n))


def derived(settings: Any, data: Dataset) -> list[str]:
    """The file does not say which values came from rules: those that a rule gives are taken to."""
    rules = {option.name: option.metadata.get("rule") for option in fields(settings)}
    return [x for x, rule in rules.items() if rule and rule(data, settings) == getattr(settings, x)]


def matrix(name: str, arrays: Params, shape: tuple[int, int]) -> Sparse:
    """SciPy refuses an index outside the shape."""
    pairs, values = arrays[f"{name}/pairs"], arrays[f"{name}/values"]
    if pairs.dtype != np.int32 or values.dtype.kind != "f":
        raise ValueError(f"{name} has the wrong type")
    return csr_array((values, tuple(pairs)), shape=shape)


def under(prefix: str, arrays: Params) -> Params:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
