"""Fails on an import that runs upward, a cycle among folders, or a file outside the folders.

docs/design.md explains the layout. A package's layers are listed from the top, and the folders of
one layer may import each other as long as they form no cycle.
"""

import ast
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# What an import of the package's root is called. It lies above every folder.
ROOT = "the package's root"
_JOBS = "wire > turn > conversation > guard audit review > gate > policy"


def rust_imports(file: Path, package: Path) -> Iterator[str]:
    # Unit tests come last in a file, and may use anything.
    code = re.sub(r"//.*", "", file.read_text("utf-8").partition("#[cfg(test)]\nmod tests")[0])
    depth = len(file.relative_to(package).parts) - (file.name == "mod.rs")
    to_root = rf"(?<![:\w])(?:crate::|(?:super::){{{depth}}})"
    for name, group in re.findall(to_root + r"(?:(\w+)|\{([^;]*)\};)", code):
        for first in [name] if name else re.findall(r"(?:^|,)\s*(\w+)", _outermost(group)):
            yield first if (package / first).is_dir() else ROOT


def _outermost(group: str) -> str:
    while (flatter := re.sub(r"\{[^{}]*\}", "", group)) != group:
        group = flatter
    return group


def python_imports(file: Path, package: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            targets = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            here = file.relative_to(package.parent).parts[: -node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            targets = [[*here, *module, alias.name] for alias in node.names]
        else:
            continue
        for top, first, *_ in ([*target, ""] for target in targets):
            if top == package.name and first != "_native":
                yield first if first and (package / first).is_dir() else ROOT


def typescript_imports(file: Path, package: Path) -> Iterator[str]:
    for target in re.findall(
        r'(?:from |import |import\(|require\()"([^"]+)"', file.read_text("utf-8")
    ):
        if target.partition("/")[0] == "paritygate":
            yield ROOT
        elif target.startswith("."):
            first = Path(os.path.relpath(file.parent / target, package)).parts[0]
            if first != "..":
                yield first if (package / first).is_dir() else ROOT


@dataclass(frozen=True)
class Package:
    path: str
    layers: str
    root_files: tuple[str, ...]
    sources: str
    imports: Callable[[Path, Path], Iterator[str]]


PACKAGES = (
    Package("crates/core/src", f"ffi > {_JOBS} > engine > text", ("lib.rs",), "*.rs", rust_imports),
    Package(
        "python/paritygate",
        f"adk asgi redis > api > {_JOBS} > ffi",
        ("__init__.py", "_native.pyi", "py.typed"),
        "*.py",
        python_imports,
    ),
    Package(
        "js/src", f"ai-sdk > api > {_JOBS} > ffi > io", ("index.ts",), "*ts", typescript_imports
    ),
)


def faults(checkout: Path, package: Package) -> Iterator[str]:
    root = checkout / package.path
    layers = enumerate(package.layers.split(">"))
    depth = {ROOT: -1} | {folder: at for at, layer in layers for folder in layer.split()}
    imported: dict[str, set[str]] = {}
    for entry in sorted(root.iterdir()):
        if entry.name in (*package.root_files, "__pycache__") or entry.suffix in (".so", ".pyd"):
            continue
        if entry.name not in depth:
            yield f"{entry.relative_to(checkout)}: this is in none of the package's folders"
            continue
        for file in sorted(entry.rglob(package.sources)):
            for target in sorted(set(package.imports(file, root)) & depth.keys() - {entry.name}):
                if depth[target] < depth[entry.name]:
                    yield f"{file.relative_to(checkout)}: this imports upward, from {target}"
                else:
                    imported.setdefault(entry.name, set()).add(target)
    try:
        TopologicalSorter(imported).prepare()
    except CycleError as error:
        yield f"{package.path}: these import each other: {', '.join(sorted(set(error.args[1])))}"


def main() -> int:
    checkout = Path(__file__).resolve().parents[1]
    found = [fault for package in PACKAGES for fault in faults(checkout, package)]
    print("\n".join(found) or f"Imports run one way in {len(PACKAGES)} packages")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
