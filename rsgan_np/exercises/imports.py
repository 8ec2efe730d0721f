"""Check that an answer imports no more of the package than its stub does, by reading its source.

Only the imports that the answer uses count, so a student's own tests may import anything.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from rsgan_np.exercises import STUBS, stub_of

ALWAYS_ALLOWED = ("rsgan_np.arrays", "rsgan_np.data.dataset")  # these answer no exercise


def forbidden_import(lesson: int, path: Path, function: str) -> str:
    """Say where `function` gets something of the package's that its stub does not import, if so."""
    allowed, to_check = {*ALWAYS_ALLOWED}, [(path, function)]
    for file, name in to_check:  # the list grows as imports lead to the student's other files
        for stub in filter(Path.exists, [stub_of(lesson), STUBS / file.name]):
            allowed |= {source for _, source, _ in imports(ast.parse(stub.read_bytes()))}
        tree = ast.parse(file.read_bytes(), file)
        used = sorted(names_used_by(name, tree))
        for alias, source, line in imports(tree):
            for full_name in [source + x.removeprefix(alias) for x in used if is_under(x, alias)]:
                module, *inside = full_name.split(".")
                if module == "rsgan_np" and not any(is_under(full_name, x) for x in allowed):
                    where = f"line {line}" if file == path else f"line {line} of {file.name}"
                    return f"it uses the package's own {full_name}, imported on {where}"
                other = path.parent / f"{module}.py"
                if inside and other.is_file() and (other, inside[0]) not in to_check:
                    to_check.append((other, inside[0]))
    return ""


def imports(tree: ast.Module) -> Iterator[tuple[str, str, int]]:
    """For each import: the name that it defines, the full name of what it imports, and its line."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for x in node.names:
                top = x.name.partition(".")[0]  # `import a.b` defines a
                yield x.asname or top, x.name if x.asname else top, node.lineno
        elif isinstance(node, ast.ImportFrom) and node.module:
            names = {x.asname or x.name: x.name for x in node.names}
            if "*" in names and node.module in sys.modules:
                members = vars(sys.modules[node.module]).items()
                names = {k: k for k, x in members if getattr(x, "__module__", "") == node.module}
            for alias, name in names.items():
                yield alias, f"{node.module}.{name}", node.lineno


def names_used_by(name: str, tree: ast.Module) -> set[str]:
    """`name`, the names in its definition, the names in their definitions, and so on."""
    definitions: dict[str, set[str]] = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            definitions[node.name] = set(names_in(node))
        elif isinstance(node, ast.Assign):
            definitions |= dict.fromkeys(names_in(node.targets[0]), set(names_in(node.value)))
    used = [name]
    for each in used:
        used += definitions.get(each.partition(".")[0], set()).difference(used)
    return set(used)


def names_in(node: ast.AST) -> Iterator[str]:
    """The names that some code mentions. A dotted name, such as np.add.at, comes whole."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute):
        yield from (f"{name}.{node.attr}" for name in names_in(node.value))
    else:
        for child in ast.iter_child_nodes(node):
            yield from names_in(child)


def is_under(name: str, prefix: str) -> bool:
    return f"{name}.".startswith(f"{prefix}.")
