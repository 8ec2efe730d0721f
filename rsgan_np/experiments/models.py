"""The rows of the tables: each model by its `--models` name."""

from dataclasses import asdict
from typing import Any

from rsgan_np import registry
from rsgan_np.baselines.links.adamic_adar import AdamicAdar
from rsgan_np.baselines.links.cdae import CDAE
from rsgan_np.baselines.links.deepwalk import DeepWalk
from rsgan_np.baselines.links.line import LINE
from rsgan_np.baselines.links.rsgan import LinkRSGAN
from rsgan_np.interface.recommender import Recommender

# Name -> RSGAN's preset, and the changes to it.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "rsgan-paper": ("paper", {}),
    "rsgan-frozen": ("tuned", {"generator_start": 10**9}),
    "rsgan-no-h": ("tuned", {"h_rate": 0.0}),
}

LINK_BASELINES: dict[str, type[Recommender]] = {
    "adamic-adar": AdamicAdar,
    "cdae": CDAE,
    "deepwalk": DeepWalk,
    "line": LINE,
}
# Long pretraining learns the training links by heart, and D needs few epochs to judge G.
LINK_RSGAN: dict[str, Any] = {
    "seeds": 30,
    "seed_passes": 3,
    "hidden": 200,
    "corruption": 0.5,
    "pretrain_rate": 0.01,
    "pretrain_epochs": 15,
    "epochs": 10,
    "generator_start": 4,
    "generator_users": 512,
    "redraw": 10,
}

# Data set -> link model -> the values that validation preferred there, for about a minute of CPU.
_NARROW = {"hidden": 64, "pretrain_rate": 0.03}
LINK_OVERRIDES: dict[str, dict[str, dict[str, Any]]] = {
    "douban": {"rsgan-links": {"pretrain_epochs": 10, "epochs": 6}},
    "epinions": {
        "cdae": _NARROW | {"pretrain_epochs": 36},
        "rsgan-links": _NARROW | {"pretrain_epochs": 24, "epochs": 6},
    },
}


def build(name: str, dataset: str) -> Recommender:
    """An untrained model."""
    link_changes = LINK_OVERRIDES.get(dataset, {}).get(name, {})
    if name in LINK_BASELINES:
        return LINK_BASELINES[name](**link_changes)
    if name == "rsgan-links":
        return LinkRSGAN(**asdict(build("rsgan", dataset).requested) | LINK_RSGAN | link_changes)
    if name in VARIANTS:
        preset, changes = VARIANTS[name]
        return registry.build_model("rsgan", dataset, preset, **changes)
    return registry.build_model(name, dataset)
