"""A digest of just the code that a result depends on.

From some classes and functions, follow every name that they use through the package, one
top-level definition at a time. Comments, docstrings, formatting and the types in signatures do not
count. A compiled module counts as its whole file.
"""

import ast
import sys
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

Name = tuple[str, str]  # a module, and a name at its top level

# The key of a result holds the data and the settings themselves, so their origin does not matter.
IGNORED = {("rsgan_np.data.build", "as_dataset"), ("rsgan_np.model.settings", "PRESETS")}


@cache
def sources() -> dict[str, bytes]:
    """Every loaded module of the package, read once: a later edit is not the code that runs."""
    files = {name: getattr(module, "__file__", None) for name, module in sys.modules.copy().items()}
    return {
        name: Path(file).read_bytes()
        for name, file in files.items()
        if file and name.split(".")[0] == "rsgan_np"
    }


@cache
def definitions(source: bytes) -> dict[str, list[ast.stmt]]:
    """Each top-level name's statements. Those that bind no name are under ""."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        if isinstance(node, ast.arg):
            node.annotation = None
    found: dict[str, list[ast.stmt]] = {}
    for statement in tree.body:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            names = [statement.name]
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            names = [alias.asname or alias.name.split(".")[0] for alias in statement.names]
        else:
            used = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            names = [node.id for node in used if isinstance(node.ctx, ast.Store)]
        for name in names or [""]:
            found.setdefault(name, []).append(statement)
    return found


def home(thing: Any) -> Name:
    return thing.__module__, thing.__name__


def names_used(node: ast.AST, module: str) -> list[Name]:
    """The top-level names in `node`. In `backend.top_k` that is top_k alone."""
    names = []
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            names.append((module, part.id))
        elif isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
            owner = getattr(sys.modules[module], part.value.id, None)
            if isinstance(owner, ModuleType):
                names.append((owner.__name__, part.attr))
    return names


def is_setting(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.AnnAssign) and " = setting(" in ast.unparse(statement)


def read(module: str, name: str, settings: set[Name]) -> tuple[str, list[Name]]:
    """One name's code, and the names that it leads to."""
    loaded, source = sys.modules[module], sources()[module]
    if not str(loaded.__file__).endswith(".py"):
        return sha256(source).hexdigest(), []
    statements = definitions(source).get(name, [])
    if not statements and name in vars(loaded):  # imported under an `if`, as the kernels are
        thing = vars(loaded)[name]
        return "", [home(thing)] if callable(thing) else []
    code, used = [], [(module, "")] * bool(statements)
    for statement in statements:
        parts: list[ast.AST] = [statement]
        if isinstance(statement, ast.ImportFrom):
            origin = resolve_name(
                "." * statement.level + (statement.module or ""), loaded.__package__
            )
            alias = next(x for x in statement.names if (x.asname or x.name) == name)
            parts, used = [], [(origin, alias.name)]
        elif isinstance(statement, ast.ClassDef) and (module, name) in settings:
            parts = [*statement.bases, *(x for x in statement.body if not is_setting(x))]
        code += [ast.dump(part) for part in parts]
        used += [found for part in parts for found in names_used(part, module)]
    return "".join(code), used


@cache
def dependencies(measure: Any, model: Any) -> dict[Name, str]:
    """The code that a function and a model's class reach, less the defaults of its settings."""
    settings = {home(base) for base in model.Settings.__mro__}
    found: dict[Name, str] = {}
    waiting = [home(measure), home(model)]
    while waiting:
        name = waiting.pop()
        if name[0] in sources() and name not in found and name not in IGNORED:
            found[name], used = read(*name, settings)
            waiting += used
    return {name: code for name, code in sorted(found.items()) if code}


def fingerprint(measure: Any, model: Any) -> str:
    return sha256(repr(dependencies(measure, model)).encode()).hexdigest()
