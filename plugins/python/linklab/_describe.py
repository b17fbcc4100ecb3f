"""What a plugin says of itself, the files of its code above all."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import inspect
import json
import platform
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ._params import schema_of
from ._plugin import Extractor, Learner, Plugin
from ._wire import Message

_SDK = Path(__file__).resolve().parent
_INSTALLED = [
    Path(folder).resolve()
    for folder in (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
]


def name_of(cls: type[Plugin]) -> str:
    return cls.name or cls.__name__.lower()


def describe(cls: type[Plugin]) -> Message:
    if not (isinstance(cls, type) and issubclass(cls, Extractor | Learner)):
        raise TypeError(f"serve takes classes that extend linklab.Extractor or linklab.Learner, not {cls!r}")
    if inspect.isabstract(cls):
        raise TypeError(f"{cls.__name__} lacks the method {min(cls.__abstractmethods__)}")
    only_scores = issubclass(cls, Extractor) and cls.transform is Extractor.transform
    if only_scores and getattr(cls, "score", None) is Extractor.score:
        raise TypeError(f"{cls.__name__} needs the method transform, the method score, or both")
    schema = schema_of(cls)
    taken = schema["properties"].keys() & inspect.get_annotations(Plugin).keys()
    if taken:
        raise TypeError(f"{min(taken)} cannot be a param; to describe the plugin, assign it without a type")
    base = Learner if issubclass(cls, Learner) else Extractor
    optional = {
        "score": "score",
        "explain": "explain",
        "weigh": "explain",
        "embeddings": "embed",
        "list_rules": "rules",
    }
    own = Path(inspect.getfile(cls)).resolve()
    code, foreign = _code(cls, own)
    libraries = {"python": platform.python_version(), "numpy": np.__version__}
    libraries |= _versions(foreign) | cls.library_versions()
    return {
        "name": name_of(cls),
        "kind": base.__name__.lower(),
        "summary": (cls.__doc__ or "").strip().partition("\n")[0].rstrip("."),
        "version": str(cls.version),
        "schema": json.dumps(schema, allow_nan=False),
        "calls": [
            call
            for method, call in optional.items()
            if hasattr(base, method) and getattr(cls, method) is not getattr(base, method)
        ],
        "uses_train": cls.uses.train or base is Learner,
        "uses_valid": cls.uses.valid,
        "uses_seed": cls.uses.seed,
        "uses_pilot": cls.uses.pilot,
        "uses_tables": cls.uses.tables,
        "needs_tables": cls.uses.tables and _declares(cls, "needs_tables", schema),
        "inductive": _declares(cls, "inductive", schema),
        "shared_features": only_scores or _declares(cls, "shared_features", schema),
        "patterns": _declares(cls, "column_patterns", schema),
        "resumable": _declares(cls, "resumable", schema),
        "not_repeatable": _declares(cls, "repeatable", schema, False),
        "logits": cls.logits,
        "files": sorted(map(str, {*code, *(own.parent / file for file in cls.data_files)})),
        "libraries": [{"key": key, "value": value} for key, value in libraries.items()],
    }


def _declares(cls: type[Plugin], name: str, schema: dict[str, Any], value: bool = True) -> bool:
    """Whether the class sets a flag. A param of that name is the plugin's own matter."""
    return name not in schema["properties"] and getattr(cls, name, None) is value


def is_installed(file: Path) -> bool:
    """Whether a file belongs to Python or to an installed package, and not to the user."""
    return any(file.is_relative_to(folder) for folder in _INSTALLED)


def _code(cls: type[Plugin], own: Path) -> tuple[set[Path], set[str]]:
    """The SDK, the plugin's module and the user's modules that it imports, even inside a function.

    Beside these files come the top-level names of the other modules that they import.
    """
    roots = [root for root in (Path(entry).resolve() for entry in sys.path) if not is_installed(root)]
    package = cls.__module__.partition(".")[0]
    found, pending = set(_SDK.glob("*.py")), [own, *_loaded_modules(package)]
    foreign = set()
    while pending:
        file = pending.pop()
        if file not in found:
            found.add(file)
            if file.suffix == ".py":
                drop_doubtful_bytecode(file)
                for name, level in _imports(file):
                    modules = list(_modules_along(name, [file.parents[level - 1]] if level else roots))
                    pending += modules
                    if not modules and not level:
                        foreign.add(name.partition(".")[0])
    return found, foreign


def _versions(modules: set[str]) -> dict[str, str]:
    """The versions of the installed packages that provide some modules."""
    modules = modules - sys.stdlib_module_names - {"linklab", "numpy"}
    if not modules:
        return {}  # the search takes a tenth of a second
    from importlib import metadata

    providers = metadata.packages_distributions()
    return {package: metadata.version(package) for module in modules for package in providers.get(module, ())}


def _loaded_modules(package: str) -> Iterator[Path]:
    installed = tuple(f"{folder}/" for folder in _INSTALLED)
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        is_own = name.partition(".")[0] == package
        if isinstance(file, str) and (is_own or not file.startswith(installed)):
            path = Path(file).resolve()
            if path.is_file() and (is_own or not is_installed(path)):
                yield path


def _imports(file: Path) -> Iterator[tuple[str, int]]:
    """The dotted names that a file imports, each with the number of dots before it."""
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield f"{node.module}.{alias.name}" if node.module else alias.name, node.level


def _modules_along(name: str, roots: list[Path]) -> Iterator[Path]:
    for path in roots:
        for part in name.split("."):
            path /= part
            yield from (file.resolve() for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file())


def drop_doubtful_bytecode(file: Path) -> None:
    """Python tells edits by size and whole seconds, so it would miss one in the second of the last."""
    with contextlib.suppress(OSError):
        bytecode = Path(importlib.util.cache_from_source(str(file)))
        if int(bytecode.stat().st_mtime) <= int(file.stat().st_mtime):
            bytecode.unlink()
