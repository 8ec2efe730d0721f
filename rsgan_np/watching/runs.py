"""The four runs that the page compares, and what it says of each."""

from typing import Any, NamedTuple

from rsgan_np.arrays import Sparse
from rsgan_np.data.dataset import Dataset
from rsgan_np.model.candidates import Community
from rsgan_np.model.rsgan import RSGAN


class LinksOnly(Community):
    FEATURES = dict.fromkeys(Community.FEATURES, 0.0) | {"bias": -3.5, "followed": 2.7}


class Trusting(RSGAN):
    """RSGAN whose generator starts out by trusting the declared links.

    The default generator has found most of its friends before the first epoch, from the seeds and
    the features. This one has it all to learn from Eq. 8, where it can be seen.
    """

    def make_community(self, data: Dataset, S: Sparse) -> Community:
        return LinksOnly(data.likes, data.links, S)


class Run(NamedTuple):
    name: str
    model: type[RSGAN]
    changes: dict[str, Any]
    story: str


STAGED = {"pretrain_epochs": 0, "held_back": 0.0, "sharpness": 1.0, "candidates": 88}
STAGED |= {"neighbours": 0, "verdict": False, "saturation": 0.0}
GAME = STAGED | {"generator_start": 2, "generator_rate": 0.025}
RUNS = [
    Run(
        "Frozen",
        Trusting,
        STAGED | {"frozen": True},
        "Staged: the generator trusts the declared links, and never learns.",
    ),
    Run(
        "Game",
        Trusting,
        GAME,
        "Staged to be seen: the generator starts by trusting the declared links, and learns fast.",
    ),
    Run(
        "Collapse",
        Trusting,
        GAME | {"generator_rate": 0.1, "diversity": 0.0, "centre": False},
        "The staged game, faster still, without the entropy floor and without centring.",
    ),
    Run(
        "Defaults",
        RSGAN,
        {},
        "RSGAN as it ships. Its generator starts from seeds and features, so less is left to see.",
    ),
]
