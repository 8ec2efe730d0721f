"""What a saved file says about a model, whatever its format."""

from dataclasses import dataclass, fields
from typing import Any

from rsgan_np.data.dataset import Dataset
from rsgan_np.interface.recommender import Recommender
from rsgan_np.model.generator import Generator
from rsgan_np.model.vote import Tally
from rsgan_np.registry import CLASSES

Header = dict[str, Any]
PARTS: tuple[type, ...] = Generator, Tally  # the objects within a model that are saved with it


class NewerFile(Exception):
    """The file has something that this release has never heard of."""


@dataclass
class Contents:
    settings: Any  # with the values that the model was trained with
    requested: Any  # what a new `fit` starts from, with None where a rule is to decide
    data: Dataset
    attributes: dict[str, Any]  # all the others


def settings_of(model: Recommender, header: Header, values: dict[str, Any]) -> Any:
    """The model's kind of settings, with a file's values."""
    if unknown := values.keys() - {option.name for option in fields(model.Settings)}:
        if header["model"] in CLASSES:
            raise NewerFile(f"it has the setting {min(unknown)!r}")
        raise ValueError(f"{type(model).__name__} has no setting {min(unknown)!r}")
    return model.Settings(**values)
