"""The memory of all processes of a job together."""

from __future__ import annotations

import os
import re
import threading
from pathlib import Path


def children(pid: int) -> list[int]:
    return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()]


def descendants_mb(pid: int) -> float:
    """The proportional set size of a process's descendants: a page that they share counts once."""
    total = 0.0
    try:
        for child in children(pid):
            size = re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{child}/smaps_rollup").read_text(), re.MULTILINE)
            total += (int(size[1]) / 1024 if size else 0) + descendants_mb(child)
    except OSError:  # a process has just ended
        pass
    return total


class Watch:
    """Samples the processes that this one starts within a `with` block. Outside Linux the peak stays 0."""

    def __init__(self, every_seconds: float) -> None:
        self.peak_mb = 0.0
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._sample, args=[every_seconds])

    def _sample(self, every_seconds: float) -> None:
        while not self._over.wait(every_seconds):
            self.peak_mb = max(self.peak_mb, descendants_mb(os.getpid()))

    def __enter__(self) -> Watch:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()
