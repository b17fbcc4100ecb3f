"""Python values as the files and flags of a command."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ._binary import InputError, call
from ._frames import dataset_of, is_frame, is_graph, write_parquet

PathLike = str | os.PathLike[str]


class Workspace:
    """The folder of the cache and the run records. Frames are kept there too, since the records name them."""

    def __init__(self, folder: PathLike | None) -> None:
        self.folder = Path(folder or os.environ.get("LINKLAB_WORKSPACE") or ".linklab").absolute()

    def call(self, command: str, *arguments: PathLike, progress: bool = True, **options: Any) -> str:
        """Run a command. An option such as rank_by="lift" is the flag --rank-by, and a list repeats its flag."""
        flags = [flag for name, value in options.items() for flag in self._flags(name, value)]
        words = [command, f"--workspace={self.folder}", *flags, "--", *map(str, arguments)]
        return call(words, progress)

    def json(self, command: str, *arguments: PathLike, **options: Any) -> Any:
        return json.loads(self.call(command, *arguments, json=True, **options))

    def _flags(self, name: str, value: Any) -> list[str]:
        if name == "set":
            value = [f"{key}={_to_json(self.plain(key, item))}" for key, item in (value or {}).items()]
        value = self.plain(name, dataset_of(value)["edges"] if is_graph(value) else value)
        if value == [] and name != "set":
            raise InputError(f"{name} is an empty list")  # without its flag, the command would answer for all
        values = value if isinstance(value, list) else [value]
        return [f"--{name.replace('_', '-')}={item}" for item in values if item is not None]

    def plain(self, key: str, value: Any) -> Any:
        """The value as JSON can hold it, with each frame replaced by a file that is named after its key."""
        if is_frame(value):
            name = "".join(filter(str.isalnum, key.rpartition(".")[2])) or "frame"
            return str(self._keep(f"{name}.parquet", lambda path: write_parquet(value, path)))
        if is_graph(value):
            raise InputError(f"{key}: a NetworkX graph is a whole dataset; pass it as `edges` to linklab.run")
        if isinstance(value, Mapping):
            return {str(name): self.plain(str(name), item) for name, item in value.items()}
        if hasattr(value, "tolist"):  # NumPy's numbers and arrays, and pandas' series
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, str) or not hasattr(value, "__iter__"):
            return value
        return [self.plain(key, item) for item in value]

    def spec_file(self, spec: Mapping[str, Any]) -> Path:
        """The spec as a file. Its paths start from the working directory."""
        content = self.plain("spec", spec)
        content["base_dir"] = os.path.abspath(content.get("base_dir", "."))
        return self._keep("experiment.yaml", lambda path: path.write_text(_to_json(content, 1), encoding="utf-8"))

    def _keep(self, name: str, write: Callable[[Path], object]) -> Path:
        """Write a file into a folder that is named after its content, so that equal frames are kept once."""
        inputs = self.folder / "inputs"
        inputs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=inputs) as scratch:
            written, digest = Path(scratch, name), hashlib.sha256()
            write(written)
            with written.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
            kept = inputs / digest.hexdigest()[:16] / name
            if not kept.exists():
                kept.parent.mkdir(exist_ok=True)
                written.replace(kept)
        return kept


def _to_json(value: Any, indent: int | None = None) -> str:
    """JSON is YAML too. A date becomes its usual text."""
    return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False, default=str)
