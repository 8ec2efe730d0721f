"""Converting format 1, which had no vote. docs/recommend.md gives the format."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Params, Sparse, binary
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.generator import Generator
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.model.settings import batch_rule
from rsgan_np.saving.contents import Contents, Header
from rsgan_np.saving.format2 import converted_settings, unseen_likes
from rsgan_np.saving.validation import valid_data

# RSGAN's settings as that release had them, with None for a rule.
DEFAULTS: dict[str, Any] = {
    "factors": 50, "epochs": 60, "rate": 0.1, "batch": None, "penalty": None, "negatives": None,
    "weight_iz": None, "weight_zj": 0.3, "weight_ij": 1.0, "history_power": 0.5,
    "seeds": 30, "perfect_friends": False, "seed_passes": 3,
    "hidden": 200, "corruption": 0.5, "pretrain_epochs": 15, "pretrain_rate": 0.01, "zeros": None,
    "tau": 1.0, "epsilon": 0.1, "sharpness": 0.6, "generator_rate": 0.001, "h_rate": 0.3,
    "generator_start": 10, "generator_users": 512, "circle": None, "diversity": 0.5,
    "centre": True, "redraw": None,
}  # fmt: skip
# The settings that came later, at the values that keep its behaviour.
LATER = {"candidates": 0, "vote": False, "held_back": 0.0, "frozen": False}


def read(model: Recommender, header: Header, arrays: Params) -> Contents:
    data = valid_data(read_data(header, arrays))
    values = (DEFAULTS | LATER if isinstance(model, RSGAN) else {}) | header["settings"]
    # The settings that exist no longer were for training alone, so no answer depends on them.
    retired = DEFAULTS.keys() - {option.name for option in fields(model.Settings)}
    values = {name: value for name, value in values.items() if name not in retired}
    settings, requested = converted_settings(model, header, values, data, [])
    requested = replace(requested, **dict.fromkeys(derived(settings, data)))
    attributes = {
        "params": under("params/", arrays),
        "idle": np.empty(0, np.int64),  # what such users were given is in the weights
        "held_out": unseen_likes(data, int(header["held_out"])),
    }
    if isinstance(model, RSGAN):
        S = matrix("generator/S", arrays, (data.m, data.m))
        G = Generator(under("generator/params/", arrays), S, data.likes, settings)
        G.log_H = matrix("generator/log_H", arrays, (data.m, data.n))
        attributes["generator"] = G
    return Contents(settings, requested, data, attributes)


def read_data(header: Header, arrays: Params) -> Dataset:
    users, items = header["user_ids"], header["item_ids"]
    m, n = len(users), len(items)
    likes, links, dislikes, known = (
        binary(matrix(f"data/{name}", arrays, (m, m if name == "links" else n)))
        for name in ("likes", "links", "dislikes", "known")
    )
    names, report = header["item_names"], (*header["report"],)
    return Dataset(header["dataset"], likes, links, dislikes, known, users, items, names, report)


def derived(settings: Any, data: Dataset) -> list[str]:
    """The file does not say which values came from its rules, so those that equal them count."""
    pairs, m = data.likes.nnz, data.m
    negatives = max(1, min(32 if pairs > 100 * m else 16, pairs // 1500, data.n // 150))
    then = {
        "batch": batch_rule(data, settings),
        "negatives": negatives,
        "weight_iz": min(0.1, negatives / 100),
        "penalty": min(0.04, 0.3 * (m / max(pairs, 1)) ** 0.5),
        "circle": max(1, m // 4),
        "seeds": None,  # it had no rule
    }
    rules = {x.name: x.metadata["rule"] for x in fields(settings) if x.metadata.get("rule")}
    is_paper = getattr(settings, "weight_ij", None) == 0
    preset = ("penalty", "negatives", "weight_iz") if is_paper else ()
    return [
        name
        for name, rule in rules.items()
        if name not in preset and getattr(settings, name) == then.get(name, rule(data, settings))
    ]


def matrix(name: str, arrays: Params, shape: tuple[int, int]) -> Sparse:
    """SciPy refuses an index outside the shape."""
    pairs, values = arrays[f"{name}/pairs"], arrays[f"{name}/values"]
    if pairs.dtype != np.int32 or values.dtype.kind != "f":
        raise ValueError(f"{name} has the wrong type")
    return csr_array((values, tuple(pairs)), shape=shape)


def under(prefix: str, arrays: Params) -> Params:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
