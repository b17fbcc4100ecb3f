"""How a fit stops part of the way, and goes on from there in another call."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ._state import check_state, read_state, write_state
from ._wire import Message

_ROUNDING = 1e-12

Steps = Callable[[int, Sequence[Any]], Iterator[int]]


def all_steps(total: int, state: Sequence[Any]) -> Iterator[int]:
    """The steps of a fit that takes no checkpoints."""
    check_state(state)
    return iter(range(total))


class Checkpoints:
    """The checkpoints of one call.

    Each holds the latest state of every model that has one, and the files of those that are complete.
    """

    def __init__(self, request: Message, report: Callable[[Message], None], models: int) -> None:
        self._request, self._report, self._models = request, report, models
        self._stops_early = 0 < request.get("stop_at", 0) < 1
        self._latest = Path(request.get("dir", ""), "latest")
        self._complete: list[Path] = []
        self._begun: set[int] = set()
        self._count, self._announced, self._unannounced = 0, time.monotonic(), False
        if request.get("resume"):
            _link_tree(Path(request["resume"]), self._latest)

    def steps_of(self, model: int) -> Steps:
        return (lambda total, state: self._steps(model, total, state)) if self._request else all_steps

    def _steps(self, model: int, total: int, state: Sequence[Any]) -> Iterator[int]:
        check_state(state)
        if model in self._begun:
            raise ValueError("a fit can resume only one loop; number the steps of all its phases in one")
        self._begun.add(model)
        file = self._latest / "states" / str(model)
        step = read_state(file, state) if file.exists() else 0
        while step < total and not self._reached(step, total):
            yield step
            step += 1
            if self._due():
                write_state(file, step, state)
                self._announce()
        if self._stops_early:
            write_state(file, step, state)
            self._unannounced = True
            if model == self._models - 1 or self._due():  # one checkpoint will hold the states of all models
                self._announce()

    def once(self, folder: str, fit: Callable[[], None]) -> None:
        """Have fit write a model into a folder, unless the checkpoint holds it complete."""
        if self._request.get("resume") and self._kept(Path(folder)).exists():
            _link_tree(self._kept(Path(folder)), Path(folder))
            return
        fit()
        if not self._stops_early:
            self._complete.append(Path(folder))

    def close(self) -> None:
        """End a fit that has succeeded."""
        if self._unannounced:
            self._announce()

    def _kept(self, folder: Path) -> Path:
        return self._latest / "models" / folder.name

    def _reached(self, done: int, total: int) -> bool:
        return self._stops_early and done > 0 and done >= self._request["stop_at"] * total * (1 - _ROUNDING)

    def _due(self) -> bool:
        return bool(time.monotonic() - self._announced >= self._request["interval"])

    def _announce(self) -> None:
        for folder in self._complete:
            _link_tree(folder, self._kept(folder))
        self._count += 1
        _link_tree(self._latest, self._latest.with_name(str(self._count)))
        self._report({"checkpoint": str(self._count)})
        self._complete, self._announced, self._unannounced = [], time.monotonic(), False


def _link_tree(source: Path, target: Path) -> None:
    """Copy a folder, by hard links where the file system has them."""

    def link(file: str, copy: str) -> None:
        try:
            os.link(file, copy)
        except OSError:
            shutil.copyfile(file, copy)

    shutil.copytree(source, target, copy_function=link, dirs_exist_ok=True)
