"""Saved models: one .npz file that needs nothing else. docs/recommend.md gives the format.

Every later release must open what this one saves: tests/saved holds files of each format.
"""

import json
import os
from dataclasses import fields
from inspect import signature
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from rsgan_np.arrays import Params
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.interface.checks import require_model, trial_scores
from rsgan_np.interface.recommender import Recommender
from rsgan_np.output.files import atomic
from rsgan_np.registry import CLASSES
from rsgan_np.saving import format1, format2
from rsgan_np.saving.contents import PARTS, Contents, Header, NewerFile, settings_of
from rsgan_np.saving.packing import MissingClass, Packer, class_name, find_class
from rsgan_np.saving.validation import require, require_numbers, require_valid, valid_data

FORMAT = 3
FILE_NAME = "model.npz"


def save(model: Recommender, path: str | Path) -> None:
    """Write a trained model to a file, or into a folder that exists: whole, or not at all.

    It is first rebuilt from what would be written, so a file that is saved will load.
    """
    require_model(model)
    packer = Packer({}, {"settings": model.settings, "data": model.data}, PARTS)
    try:
        # Text goes in JSON: NumPy's strings lose trailing NULs, and are all as wide as the longest.
        text = json.dumps(describe(model, packer))
        before = trial_scores(model)
        after = trial_scores(restore(json.loads(text), packer.arrays, type(model)))
        # Scores that are drawn at random cannot be compared.
        same = np.allclose(before, after, 1e-4, 1e-6) or (before != trial_scores(model)).any()
        require(same, "it would give other scores once loaded")
    except Exception as error:  # a caller's own class may fail in any way
        lost = "; ".join(packer.skipped)
        advice = lost and f". Only arrays, numbers, text, and lists and dicts of them fit: {lost}"
        raise InputError(f"cannot save this {type(model).__name__}: {error}{advice}") from error
    arrays: dict[str, Any] = packer.arrays | {"header": np.frombuffer(text.encode(), np.uint8)}
    with atomic(file_at(path)) as draft, ZipFile(draft, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)


def load(path: str | Path, kind: type[Recommender] | None = None) -> Any:
    """The model in a saved file, or in a run's folder.

    A class of your own must be defined already, since a file never causes an import. If it has
    another name by now, pass it as `kind`.
    """
    path = file_at(path)
    if not path.is_file():
        raise InputError(f"no saved model at {path}: give the folder that a training run wrote")
    if kind is not None and not (isinstance(kind, type) and issubclass(kind, Recommender)):
        raise InputError(f"kind must be a model's class, not {kind!r}")
    with path.open("rb") as file:
        try:
            return restore(*read_archive(file), kind)
        except NewerFile as news:
            raise InputError(f"{path} is from a newer rsgan_np ({news}): upgrade") from None
        except MissingClass as missing:
            raise InputError(
                f"{path} needs the class {missing.args[0]!r:.200}, and a file never causes an "
                "import. In Python, import or define that class, and then call load"
            ) from None
        except Exception as error:  # zip, NumPy and JSON each fail in many ways on bad bytes
            raise InputError(f"{path} is damaged, or not a saved model: {error!r:.200}") from error


def file_at(path: str | Path) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a path must be text or a Path, not a {type(path).__name__}")
    full = Path(os.path.expanduser(path))
    return full / FILE_NAME if full.is_dir() or str(path).endswith(("/", os.sep)) else full


def describe(model: Recommender, packer: Packer) -> Header:
    """The header. The arrays that it refers to are left in `packer`."""
    names = {kind: name for name, kind in CLASSES.items()}
    state = {name: value for name, value in vars(model).items() if name in model.STATE}
    ours = "requested", "settings", "data", "fitted", "unfinished", "tuned_on", *state
    others = {name: value for name, value in vars(model).items() if name not in ours}
    data = {option.name: getattr(model.data, option.name) for option in fields(Dataset)}

    def packed(values: dict[str, Any], prefix: str) -> dict[str, Any]:
        return {name: packer.pack(value, prefix + name) for name, value in values.items()}

    return {
        "format": FORMAT,
        "model": names.get(type(model)) or class_name(type(model)),
        "settings": packed(vars(model.settings), "settings/"),
        "requested": packed(vars(model.requested), "requested/"),
        "data": packed(data, "data/"),
        "state": packed(state, ""),
        "attributes": packer.pack_all(others),
    }


def read_archive(file: IO[bytes]) -> tuple[Header, Params]:
    arrays = {}
    with ZipFile(file) as archive:
        for name in archive.namelist():
            with archive.open(name) as entry:
                array = np.lib.format.read_array(entry, allow_pickle=False)
                require(not entry.read(1), f"{name} is too long")  # its end tests its checksum
            arrays[name.removesuffix(".npy")] = np.asarray(array, order="C")
    return json.loads(arrays.pop("header").tobytes()), arrays


def restore(header: Header, arrays: Params, kind: type[Recommender] | None) -> Recommender:
    """The model that a header and its arrays describe."""
    if header["format"] > FORMAT:
        raise NewerFile(f"format {header['format']}; this one reads up to {FORMAT}")
    require(header["format"] in range(1, FORMAT + 1), "there is no such format")
    require_numbers(arrays)
    model = untrained(kind or class_of(header["model"]))
    contents = {1: format1.read, 2: format2.read, 3: read}[header["format"]](model, header, arrays)
    vars(model).update(contents.attributes, data=contents.data, fitted=True, unfinished=False)
    vars(model).update(settings=contents.settings, requested=contents.requested)
    require_valid(model)
    return model


def read(model: Recommender, header: Header, arrays: Params) -> Contents:
    """The contents of a file of today's format."""
    packer = Packer(arrays, {}, PARTS)
    data = valid_data(Dataset(**packer.unpack_all(header["data"])))
    settings = settings_of(model, header, packer.unpack_all(header["settings"])).resolved(data)
    requested = settings_of(model, header, packer.unpack_all(header["requested"]))
    packer.shared |= {"settings": settings, "data": data}
    attributes = packer.unpack_all(header["attributes"] | header["state"])
    return Contents(settings, requested, data, attributes)


def class_of(name: str) -> type[Recommender]:
    if ":" in name:
        return find_class((Recommender,), name)
    if name not in CLASSES:
        raise NewerFile(f"it has the model {name!r}")
    return CLASSES[name]


def untrained(kind: type[Recommender]) -> Recommender:
    """A model of this class. If its constructor needs arguments, the file has what it made."""
    try:
        signature(kind).bind()
    except TypeError:
        return kind.__new__(kind)
    return kind()
