"""What a running call tells the user: progress, curves, printed lines, warnings and its failure."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import queue
import sys
import time
import traceback
import warnings
from collections.abc import Iterator

from ._wire import Message

_PROGRESS_INTERVAL = 0.05
_MOST_LINES = 200
_LONGEST_LINE = 1000
_LONGEST_FAILURE = 2500  # it travels in a header


@functools.cache
def _spare_stream() -> int:
    return os.dup(2)


def _reopen_streams() -> None:
    """Undo the closing of standard output or error, which would fail all later calls that print."""
    spare = _spare_stream()
    for descriptor in (1, 2):
        try:
            os.fstat(descriptor)
        except OSError:
            os.dup2(spare, descriptor)
    if sys.stderr is None or getattr(sys.stderr, "closed", False):
        sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)


class Events(io.TextIOBase):
    """The events of one call, followed by its failure: a text that is empty on success.

    As a file it turns lines into events, and copies them to standard error, where a crash does not lose them.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self.queue: queue.SimpleQueue[Message | str] = queue.SimpleQueue()
        self._line, self._lines, self._last_progress = "", 0, 0.0

    def report(self, event: Message) -> None:
        if "done" in event:
            if time.monotonic() - self._last_progress < _PROGRESS_INTERVAL:
                return
            self._last_progress = time.monotonic()
        self.queue.put(event)

    def write(self, text: str) -> int:
        sys.stderr.write(text)
        if self._lines < _MOST_LINES:
            *lines, rest = (self._line + text).split("\n")
            self._line = rest[:_LONGEST_LINE]
            for line in filter(str.strip, lines[:_MOST_LINES]):
                self._lines += 1
                self.report({"log": line[:_LONGEST_LINE]})
        return len(text)

    def fileno(self) -> int:
        return sys.stderr.fileno()

    @contextlib.contextmanager
    def capturing(self) -> Iterator[None]:
        """Turn what is printed, and warnings, into events."""
        _reopen_streams()
        printed, sys.stdout = sys.stdout, self
        try:
            with warnings.catch_warnings():
                warnings.showwarning = self._show_warning
                yield
        finally:
            _reopen_streams()
            self.write("\n" if self._line else "")
            # A logger made during the call keeps this file.
            sys.stdout, self._lines = printed, _MOST_LINES

    def _show_warning(self, message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        self.write(f"{category.__name__}: {' '.join(str(message).split())}\n")


def failure_of(error: BaseException) -> str:
    """The error, then its traceback from the plugin's own first frame."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(os.path.dirname(__file__) + "/_"):
        frames = frames.tb_next
    headline = f"{type(error).__name__}: {error}"[:_LONGEST_LINE]
    if frames is None:
        return headline
    trace = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if len(trace) > _LONGEST_FAILURE:
        trace = f"{trace[: _LONGEST_FAILURE // 2]}\n  ...\n{trace[-_LONGEST_FAILURE // 2 :]}"
    return f"{headline.splitlines()[0]}\n{trace}".encode(errors="replace").decode()
