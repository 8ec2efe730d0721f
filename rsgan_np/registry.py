"""Every model by its `--model` name, and the settings tuned for each named data set."""

from typing import Any

from rsgan_np.baselines.bpr import BPR, HardBPR
from rsgan_np.baselines.cfgan import CFGAN
from rsgan_np.baselines.ease import EASE
from rsgan_np.baselines.fixed_friends import ExplicitFriends, RandomFriends, SeededFriends
from rsgan_np.baselines.ifbpr import IFBPR
from rsgan_np.baselines.irgan import IRGAN
from rsgan_np.baselines.neumf import NeuMF
from rsgan_np.baselines.popular import Popular
from rsgan_np.baselines.sbpr import SBPR
from rsgan_np.baselines.tbpr import TBPR
from rsgan_np.errors import InputError
from rsgan_np.model.base import Recommender
from rsgan_np.model.rsgan import RSGAN

MODELS: dict[str, type[Recommender]] = {
    "rsgan": RSGAN,
    "popular": Popular,
    "bpr": BPR,
    "bpr-hard": HardBPR,
    "ease": EASE,
    "sbpr": SBPR,
    "tbpr": TBPR,
    "ifbpr": IFBPR,
    "neumf": NeuMF,
    "irgan": IRGAN,
    "cfgan": CFGAN,
    "random-friends": RandomFriends,
    "explicit-friends": ExplicitFriends,
    "seeded-friends": SeededFriends,
}

# Data set -> model -> the values that validation preferred there to the model's defaults.
OVERRIDES: dict[str, dict[str, dict[str, Any]]] = {}


def build_model(
    name: str, dataset: str | None = None, preset: str = "tuned", **changes: Any
) -> Recommender:
    """An untrained model. `dataset` is a named set, or None for the user's own data."""
    if preset == "tuned":
        return MODELS[name](**OVERRIDES.get(dataset or "", {}).get(name, {}) | changes)
    if name != "rsgan":
        raise InputError(f"--preset {preset} is for --model rsgan, not {name}")
    return RSGAN(preset, **changes)
