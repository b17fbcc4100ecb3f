"""What the calls of extractors and learners share."""

from __future__ import annotations

import functools
import os
import pickle
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Dir
from ._blocks import Features
from ._checkpoints import Checkpoints
from ._graph import Graph, read_graph, read_pairs
from ._params import with_params
from ._plugin import Examples, Plugin, Report
from ._tables import Table, read_table
from ._wire import Message

_KEPT_MODELS = 4
_KEPT_TABLES = 16


@dataclass(frozen=True)
class Job:
    """One running call."""

    plugin: type[Plugin]
    request: Message
    report: Report

    @property
    def output(self) -> Dir:
        return Dir(self.request["call"]["output"])

    def new_instance(self) -> Any:
        return with_params(self.plugin, self.request["call"]["params"])

    def call(self, files: Dir) -> tuple[Dir, int, int, Report]:
        """The fields of a `Call`."""
        return files, max(self.request["call"]["threads"], 1), self.request["call"]["memory"], self.report

    def seed(self) -> int | None:
        """Fit's seed. The global random streams start from it too, for the libraries that draw from them."""
        seed: int = self.request["seed"] % (2**31 - 1) if self.plugin.uses.seed else 0
        random.seed(seed)
        np.random.seed(seed)
        return seed if self.plugin.uses.seed else None

    def checkpoints(self, models: int) -> Checkpoints:
        return Checkpoints(self.request["checkpoints"], self.report, models)

    def graph(self) -> Graph:
        return _open_graph(*(_identify(self.request["graph"][part]) for part in ("schema", "edges")))

    def tables(self) -> dict[str, Table] | None:
        if not self.plugin.uses.tables:
            return None
        return {table["name"]: _open_table(_identify(table["dir"])) for table in self.request["tables"]}

    def model(self) -> tuple[Any, Dir]:
        return _open_model(_identify(self.request["model"]))


def read_examples(rows: Message) -> Examples:
    labels = Dir(rows["labels"]).load("label") if rows.get("labels") else np.zeros(0, np.uint8)
    return Examples(read_pairs(rows.get("pairs", "")), labels, Features())


def save_model(model: object, files: Dir) -> None:
    with open(files.file("model.pickle"), "wb") as file:
        pickle.dump(model, file, pickle.HIGHEST_PROTOCOL)


def load_model(files: Dir) -> Any:
    with open(files.file("model.pickle"), "rb") as file:
        return pickle.load(file)


_DirID = tuple[str, int, int]


def _identify(path: str) -> _DirID:
    """Tells a directory from a later one at the same path."""
    stat = os.stat(path)
    return path, stat.st_ino, stat.st_mtime_ns


@functools.lru_cache(1)
def _open_graph(schema: _DirID, edges: _DirID) -> Graph:
    return read_graph(schema[0], edges[0])


@functools.lru_cache(_KEPT_TABLES)
def _open_table(table: _DirID) -> Table:
    return read_table(table[0])


_models: dict[_DirID, tuple[Any, Dir]] = {}  # the latest last


def _open_model(model: _DirID) -> tuple[Any, Dir]:
    if model not in _models:
        files = Dir(model[0])
        _models[model] = load_model(files), files
    _models[model] = _models.pop(model)
    if len(_models) > _KEPT_MODELS:
        del _models[next(iter(_models))]
    return _models[model]


def close_dropped() -> None:
    """Let go of the models that the cache has dropped, whose mapped files would still fill the disk."""
    for model in list(_models):
        if not os.path.exists(model[0]) or _identify(model[0]) != model:
            del _models[model]


def close_all() -> None:
    """Forget what a failed call may have left half changed."""
    _open_graph.cache_clear()
    _open_table.cache_clear()
    _models.clear()
