"""Python values as JSON plus named arrays, and back. Unpacking runs no code and imports nothing."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from rsgan_np.arrays import Params, Sparse

PLAIN = {str, int, float, bool, type(None)}
COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set}


class Unpackable(TypeError):
    """A value of a kind that a file cannot hold."""


class MissingClass(LookupError):
    """A file names a class that this program has not defined."""


def class_name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def family(base: Any) -> Iterator[type]:
    yield base
    for child in base.__subclasses__():
        yield from family(child)


def find_class(bases: tuple[type, ...], name: str) -> Any:
    """The class with this `class_name` that derives from one of `bases`, and is already defined.

    A script may since have become a module, or the reverse, and ours may have moved. Of two
    with one name, as in a notebook whose cell ran twice, the later one counts.
    """
    module, _, short = name.partition(":")
    named = [kind for base in bases for kind in family(base) if kind.__qualname__ == short]

    def ours(module: str) -> bool:
        return module.partition(".")[0] == "rsgan_np"

    def moved(now: str) -> bool:
        return (
            ours(now) and ours(module) if ours(now) or ours(module) else "__main__" in (now, module)
        )

    found = [kind for kind in named if kind.__module__ == module]
    if found := found or [kind for kind in named if moved(kind.__module__)]:
        return found[-1]
    raise MissingClass(name)


class Packer:
    """Holds the `arrays` that packed values refer to. An array that is met twice is held once.

    `shared` are values that are saved elsewhere, by name. Of other objects, only those of the
    classes `kinds` are packed, by their attributes.
    """

    def __init__(self, arrays: Params, shared: dict[str, Any], kinds: tuple[type, ...]) -> None:
        self.arrays, self.shared, self.kinds = arrays, shared, kinds
        self.packed = {id(value): {"shared": name} for name, value in shared.items()}
        self.matrices: dict[str, Any] = {}
        self.skipped: list[str] = []

    def pack(self, value: Any, path: str) -> Any:
        """JSON for `value`, whose arrays get names that start with `path`."""
        if isinstance(value, np.generic):
            value = value.item()
        kind = type(value)
        if kind in PLAIN or (kind is list and set(map(type, value)) <= PLAIN):
            return value
        if id(value) in self.packed:
            return self.packed[id(value)]
        if kind is np.ndarray and not value.dtype.hasobject:
            self.arrays[path] = value
            return self.packed.setdefault(id(value), {"array": path})
        if sparse.issparse(value):
            return self.packed.setdefault(id(value), self.pack_matrix(value, path))
        if kind in (list, *COLLECTIONS.values()):
            items = [self.pack(item, f"{path}/{place}") for place, item in enumerate(value)]
            return items if kind is list else {kind.__name__: items}
        if kind is dict:
            names = [key if type(key) is str and key.isidentifier() else None for key in value]
            return {
                "dict": [
                    [self.pack(key, path), self.pack(item, f"{path}/{names[place] or place}")]
                    for place, (key, item) in enumerate(value.items())
                ]
            }
        if isinstance(value, self.kinds):
            return {"class": class_name(kind), "attributes": self.pack_all(vars(value), f"{path}/")}
        raise Unpackable(f"{path} is a {kind.__name__}")

    def pack_all(self, attributes: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        """Those of an object's attributes that can be packed. The others go to `skipped`."""
        packed = {}
        for name, value in attributes.items():
            try:
                packed[name] = self.pack(value, prefix + name)
            except Unpackable as error:
                self.skipped.append(str(error))
        return packed

    def pack_matrix(self, value: Any, path: str) -> dict[str, Any]:
        matrix = value.tocsr()
        self.arrays[f"{path}/indptr"] = matrix.indptr
        self.arrays[f"{path}/indices"] = matrix.indices
        if matrix.dtype != np.float32 or (matrix.data != 1).any():
            self.arrays[f"{path}/data"] = matrix.data
        shape, ones = [*map(int, matrix.shape)], f"{path}/data" not in self.arrays
        return {"matrix": path, "type": type(value).__name__, "shape": shape, "ones": ones}

    def unpack(self, packed: Any) -> Any:
        if type(packed) is list and not set(map(type, packed)) <= PLAIN:
            return [self.unpack(item) for item in packed]
        match packed:
            case {"shared": name}:
                return self.shared[name]
            case {"array": path}:
                return self.arrays[path]
            case {"matrix": path}:
                if path not in self.matrices:
                    self.matrices[path] = self.unpack_matrix(**packed)
                return self.matrices[path]
            case {"dict": pairs}:
                return {self.unpack(key): self.unpack(item) for key, item in pairs}
            case {"class": name, "attributes": attributes}:
                value = object.__new__(find_class(self.kinds, name))
                vars(value).update(self.unpack_all(attributes))
                return value
            case dict():
                [(kind, items)] = packed.items()
                return COLLECTIONS[kind](self.unpack(items))
        return packed

    def unpack_all(self, attributes: dict[str, Any]) -> dict[str, Any]:
        return {name: self.unpack(packed) for name, packed in attributes.items()}

    def unpack_matrix(self, matrix: str, type: str, shape: list[int], ones: bool) -> Sparse:
        starts, columns = self.arrays[f"{matrix}/indptr"], self.arrays[f"{matrix}/indices"]
        values = np.ones(len(columns), np.float32) if ones else self.arrays[f"{matrix}/data"]
        whole = starts.dtype.kind == columns.dtype.kind == "i" and starts[-1] == len(columns)
        if not (whole and (starts[:-1] <= starts[1:]).all()):
            raise ValueError(f"{matrix} has wrong indices")
        if not re.fullmatch("[a-z]{3}_(array|matrix)", type):
            raise ValueError(f"{matrix} is of no SciPy type")
        result = sparse.csr_array((values, columns, starts), tuple(shape))
        result.check_format()
        return getattr(sparse, type)(result)
