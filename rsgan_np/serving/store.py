"""Saved models: one .npz file that needs nothing else. docs/recommend.md gives the format.

Every later release must open what this one saves: tests/saved holds a file of each format.
"""

import json
import os
import tempfile
from dataclasses import asdict, fields
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from scipy.sparse import csr_array

from rsgan_np.arrays import Array, Params, Sparse, binary, pairs_of
from rsgan_np.data.dataset import Dataset
from rsgan_np.errors import InputError
from rsgan_np.interface.recommender import FactorModel, Recommender
from rsgan_np.model.generator import Generator
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.registry import MODELS

FORMAT = 1
FILE_NAME = "model.npz"
TEXTS = ("user_ids", "item_ids", "item_names", "report")
MATRICES = ("likes", "links", "dislikes", "known")


class NewerFile(Exception):
    """The file has something that this release has never heard of."""


def save(model: Recommender, path: str | Path, held_out: int = 0) -> None:
    """Write a trained model to `path`, whole or not at all. Training left out `held_out` likes."""
    names = {kind: name for name, kind in MODELS.items()}
    if type(model) not in names:
        raise InputError(f"cannot save a {type(model).__name__}: it is not in registry.MODELS")
    if not hasattr(model, "params"):
        raise InputError("cannot save a model that is not trained: call fit first")
    arrays = {f"params/{name}": value for name, value in model.params.items()}
    for name in MATRICES:
        arrays |= entries(f"data/{name}", getattr(model.data, name))
    if isinstance(model, RSGAN):
        G = model.generator
        arrays |= {f"generator/params/{name}": value for name, value in G.params.items()}
        arrays |= entries("generator/S", G.S) | entries("generator/log_H", G.log_H)
    header = {
        "format": FORMAT,
        "model": names[type(model)],
        "settings": asdict(model.settings),
        "held_out": held_out,
        "dataset": model.data.name,
        **{name: getattr(model.data, name) for name in TEXTS},
    }
    # Text goes in JSON: NumPy's strings lose trailing NULs, and are all as wide as the longest.
    text = json.dumps(header, default=lambda number: number.item())
    write_atomically(file_at(path), arrays | {"header": np.frombuffer(text.encode(), np.uint8)})


def load(path: str | Path) -> Recommender:
    """The model in a saved file, or in a run's folder."""
    return load_run(path)[0]


def load_run(path: str | Path) -> tuple[Recommender, int]:
    """The saved model, and how many likes its training left out."""
    path = file_at(path)
    if not path.is_file():
        raise InputError(f"no saved model at {path}: give the folder that a training run wrote")
    with path.open("rb") as file:
        try:
            header, arrays = read_archive(file)
            return restore(header, arrays), int(header["held_out"])
        except NewerFile as news:
            raise InputError(f"{path} is from a newer rsgan_np ({news}): upgrade") from None
        except Exception as error:  # zip, NumPy and JSON each fail in many ways on bad bytes
            raise InputError(f"{path} is damaged, or not a saved model: {error!r:.200}") from error


def file_at(path: str | Path) -> Path:
    path = Path(path).expanduser()
    return path / FILE_NAME if path.is_dir() else path


def write_atomically(path: Path, arrays: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
        draft = Path(folder, FILE_NAME)
        with draft.open("wb") as file:
            np.savez(file, **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def read_archive(file: IO[bytes]) -> tuple[dict[str, Any], Params]:
    with ZipFile(file) as zipped:
        require(zipped.testzip() is None, "a checksum is wrong")
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        header = json.loads(archive["header"].tobytes())
        if header["format"] > FORMAT:
            raise NewerFile(f"format {header['format']}; this one reads up to {FORMAT}")
        arrays = {name: np.asarray(archive[name], order="C") for name in archive}
    for name, array in arrays.items():
        require(np.isfinite(array).all(), f"{name} is not finite")
    return header, arrays


def restore(header: dict[str, Any], arrays: Params) -> Recommender:
    """Rebuild the model. The kernels check no bounds, so every shape and index is checked here."""
    if header["model"] not in MODELS:
        raise NewerFile(f"it has the model {header['model']!r}")
    kind = MODELS[header["model"]]
    if news := header["settings"].keys() - {option.name for option in fields(kind.Settings)}:
        raise NewerFile(f"it has the setting {min(news)!r}")
    model = kind(**header["settings"])
    model.data = data = restore_data(header, arrays)
    model.settings, model.params = model.requested.resolved(data), under("params/", arrays)
    m, n = data.m, data.n
    if isinstance(model, FactorModel):
        d = model.params["P"].shape[-1]
        require_shapes(model.params, P=(m, d), Q=(n, d))
    if isinstance(model, RSGAN):
        cdae, h = under("generator/params/", arrays), model.settings.hidden
        require_shapes(cdae, W_in=(m, h), V=(m, h), b_hidden=(h,), W_out=(m, h), b_out=(m,))
        S = matrix("generator/S", arrays, (m, m))
        model.generator = Generator(cdae, S, data.likes, model.settings)
        model.generator.log_H = matrix("generator/log_H", arrays, (m, n))
    trial = model.scores(np.array([0, m - 1], np.int32))
    require_shapes({"scores": trial}, scores=(2, n))
    return model


def restore_data(header: dict[str, Any], arrays: Params) -> Dataset:
    for name in TEXTS:
        texts = header[name]
        require(type(texts) is list and set(map(type, texts)) <= {str}, f"{name} is not text")
    users, items, names, report = (header[name] for name in TEXTS)
    m, n = len(users), len(items)
    require((len(set(users)), len(set(items)), len(names)) == (m, n, n), "ids and names disagree")
    likes, links, dislikes, known = (
        binary(matrix(f"data/{name}", arrays, (m, m if name == "links" else n)))
        for name in MATRICES
    )
    return Dataset(
        header["dataset"], likes, links, dislikes, known, users, items, names, (*report,)
    )


def entries(name: str, sparse: Sparse) -> Params:
    return {f"{name}/pairs": np.array(pairs_of(sparse), np.int32), f"{name}/values": sparse.data}


def matrix(name: str, arrays: Params, shape: tuple[int, int]) -> Sparse:
    """The inverse of `entries`. SciPy refuses an index outside the shape."""
    pairs, values = arrays[f"{name}/pairs"], arrays[f"{name}/values"]
    require(pairs.dtype == np.int32 and values.dtype.kind == "f", f"{name} has the wrong type")
    return csr_array((values, tuple(pairs)), shape=shape)


def under(prefix: str, arrays: Params) -> Params:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def require_shapes(arrays: dict[str, Array], **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        fits = arrays[name].shape == shape and arrays[name].dtype == np.float32
        require(fits, f"{name} is not float32 of shape {shape}")


def require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
