"""Converting format 2, whose vote had no networks, no items' vote and no saturation."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from rsgan_np.arrays import Params, all_rows, batches, binary, scaled
from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.generator import Generator
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.model.settings import GeneratorSettings
from rsgan_np.model.vote import Tally
from rsgan_np.saving.contents import PARTS, Contents, Header, settings_of
from rsgan_np.saving.packing import Packer
from rsgan_np.saving.validation import require_valid_generator, valid_data

# The settings that came later, at the values that describe an earlier model.
LATER = {
    "network": 0,
    "must_offer": False,
    "neighbours": 0,
    "verdict": False,
    "saturation": 0.0,
    "impostors": 0.0,
}


def read(model: Recommender, header: Header, arrays: Params) -> Contents:
    packer = Packer(arrays, {}, PARTS)
    data = valid_data(Dataset(**packer.unpack_all(header["data"])))
    doubts = (text for text in data.left_out if "may be marks or mean not rated" in text)
    data = replace(data, stars_doubt=next(doubts, ""))
    values = packer.unpack_all(header["settings"])
    settings, requested = converted_settings(model, header, values, data, header["derived"])
    packer.shared |= {"settings": settings, "data": data}
    attributes = packer.unpack_all(header["attributes"])

    # A file of format 1 that was saved again has these two.
    attributes.pop("retired_settings", None)
    if count := attributes.pop("held_out_count", 0):
        attributes["held_out"] = unseen_likes(data, count)
    ours = {"data", "idle", "held_out_count", "retired_settings", "fitted", "unfinished"}
    attributes["more_state"] = tuple(sorted({*attributes.pop("learned")} - ours - {*model.STATE}))
    if isinstance(model, RSGAN):
        attributes["tally"] = converted_vote(attributes["generator"], data)
    return Contents(settings, requested, data, attributes)


def converted_settings(
    model: Recommender, header: Header, values: dict[str, Any], data: Dataset, derived: list[str]
) -> tuple[Any, Any]:
    """The settings as they were, and those for a new `fit`, which gets today's vote."""
    given = settings_of(model, header, values).resolved(data)
    has_generator = isinstance(given, GeneratorSettings)
    later = {
        x: LATER[x] for x in vars(given).keys() - values.keys() if has_generator and x in LATER
    }
    return replace(given, **later), replace(given, **dict.fromkeys(derived))


def unseen_likes(data: Dataset, count: int) -> dict[str, Any]:
    """The `count` likes that a model of format 1 was not given, if they can be told apart."""
    unseen = binary(data.known > data.likes + data.dislikes)
    return {"unseen": unseen} if count and unseen.nnz == count else {}


def converted_vote(G: Generator, data: Dataset) -> Tally:
    """Make today's formulas give the file's weights. With its features gone, it has no network."""
    old, fame = G.weights, vars(G).pop("fame")
    G.weights, G.network = {"sharpness": old["sharpness"]}, {}
    require_valid_generator(G, data.m, data.n)
    if G.friends is not None and G.prior is not None:
        # w_uv was e^(prior + sharpness c). Today the prior alone sets the sum of a user's weights.
        for users in batches(all_rows(G.R)[G.friends.max(axis=1) >= 0], 256):
            wanted, given = np.logaddexp.reduce(
                [G.friend_logits(users)[0], G.prior[users]], 2, float
            )
            G.prior[users] += (wanted - given)[:, None]
    tally = Tally.__new__(Tally)
    tally.k, tally.network = 0.0, {}
    tally.weights = {"alpha": old["alpha"], "gamma": old["gamma"], "delta": np.zeros((), "f")}
    liked = scaled(data.likes, columns=np.exp(old["gamma"] * fame.reshape(data.n)))
    tally.choices = vstack([liked, csr_array((data.n, data.n), dtype=np.float32)], format="csr")
    return tally
