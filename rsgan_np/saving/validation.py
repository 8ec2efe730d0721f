"""Check a model that came from a file, since the kernels test no bounds."""

import numpy as np

from rsgan_np.arrays import Params
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.checks import checked_dataset, in_our_format, trial_scores, well_formed
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.generator import Generator
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.model.vote import Tally


def require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def require_numbers(arrays: Params) -> None:
    """No array has NaN, and no weight is infinite. Minus infinity may mark an unused place."""
    for name, array in arrays.items():
        if array.dtype.kind == "f":
            low = array.min(initial=0) if "params/" in name or "weights/" in name else 0
            require(np.isfinite([low, array.max(initial=0)]).all(), f"{name} has NaN or infinity")


def require_shapes(arrays: Params, **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        fits = arrays[name].shape == shape and arrays[name].dtype == np.float32
        require(fits, f"{name} is not float32 of shape {shape}")


def valid_data(data: Dataset) -> Dataset:
    for texts in data.user_ids, data.item_ids, data.item_names, [data.name, *data.report]:
        require(type(texts) is list and set(map(type, texts)) <= {str}, "an id or name is not text")
    require((len(data.user_index), len(data.item_index)) == (data.m, data.n), "an id is repeated")
    return checked_dataset(data)


def require_valid(model: Recommender) -> None:
    m, n = model.data.m, model.data.n
    for name, pairs in model.held_out.items():
        model.held_out[name] = in_our_format(pairs, f"held_out/{name}", (m, n))
    require(model.idle.ndim == 1 and model.idle.dtype.kind == "i", "idle is not a list of users")
    require(set(map(type, model.more_state)) <= {str}, "more_state is not a list of names")
    if model.score_form and "params" in model.STATE:
        d = model.params["P"].shape[-1]
        require_shapes(model.params, P=(m, d), Q=(n, d))
    if isinstance(model, RSGAN):
        require_valid_generator(model.generator, m, n)
        if model.votes:
            require(model.generator.friends is not None, "no one votes")
            require_valid_tally(model.tally, m, n)
        model.generator.likeliest(np.array([0, m - 1], np.int32), 1)
    trial_scores(model)


def require_valid_generator(G: Generator, m: int, n: int) -> None:
    if "W_out" in G.params:  # a variant's generator may have another network
        h = G.params["W_out"].shape[-1]
        require_shapes(G.params, W_in=(m, h), V=(m, h), b_hidden=(h,), W_out=(m, h), b_out=(m,))
    G.S, G.R = in_our_format(G.S, "S", (m, m)), in_our_format(G.R, "R", (m, n))
    require(G.log_H.shape == (m, n), "H does not fit the data")
    require_shapes(G.weights, sharpness=())
    if G.network:
        (h, F), lengths = G.network["W"].shape, ("centre", "scale", "theta")
        require_shapes(G.network, W=(h, F), b=(h,), o=(h,), bias=(), **dict.fromkeys(lengths, (F,)))
        require((G.network["scale"] > 0).all(), "a feature has no scale")
    if G.friends is None or G.prior is None:
        require(G.friends is G.prior, "the candidates lack their logits")
    else:
        require_shapes({"prior": G.prior}, prior=(m, G.friends.shape[1]))
        users = G.friends.dtype == np.int32 and G.friends.min() >= -1 and G.friends.max() < m
        unused = np.array_equal(G.friends < 0, G.prior == -np.inf)
        require(users and unused, "the candidates are not users")


def require_valid_tally(tally: Tally, m: int, n: int) -> None:
    require_shapes(tally.weights, alpha=(), gamma=(), delta=())
    choices = tally.choices
    fits = well_formed(choices) and choices.shape == (m + n, n) and choices.dtype == np.float32
    require(fits and choices.data.min(initial=0) >= 0 and tally.k >= 0, "the votes do not fit")
