"""Link prediction as a task, and its models by name."""

from dataclasses import asdict
from typing import Any

from rsgan_np import registry
from rsgan_np.baselines.links.adamic_adar import AdamicAdar
from rsgan_np.baselines.links.cdae import CDAE
from rsgan_np.baselines.links.deepwalk import DeepWalk
from rsgan_np.baselines.links.line import LINE
from rsgan_np.baselines.links.rsgan import LinkRSGAN
from rsgan_np.baselines.links.task import split_links, users_as_items
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split
from rsgan_np.evaluation.protocol import Result
from rsgan_np.evaluation.task import Task
from rsgan_np.interface.recommender import Recommender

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
    "pretrain_epochs": 15,
    "epochs": 10,
    "generator_start": 4,
    "candidates": 0,
    "sharpness": 0.6,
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
    return registry.build_model(name, dataset)


class Links(Task):
    def build(self, name: str, data: Dataset) -> Recommender:
        return build(name, data.name)

    def split(self, data: Dataset, fold: int, seed: int) -> Split:
        return split_links(data.links, fold)

    def run(self, model: Recommender, data: Dataset, split: Split, refit: bool) -> Result:
        return super().run(model, users_as_items(data), split, refit)
