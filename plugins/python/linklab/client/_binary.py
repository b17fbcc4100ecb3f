"""Calls of the linklab binary."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence

_BAD_INPUT, _INTERRUPTED = 2, 130


class LinklabError(Exception):
    """A command failed. The message is linklab's own."""

    output: str = ""
    """What the command printed as its result all the same."""


class InputError(LinklabError, ValueError):
    """A mistake in a spec, in the data or in an argument."""


def call(arguments: Sequence[str], progress: bool = True) -> str:
    """Run a command, and return what it prints. Its notes go to standard error, and an interrupt stops it."""
    path = _search_path()
    binary = shutil.which("linklab", path=path)
    if binary is None:
        raise LinklabError("there is no linklab binary: install the wheel for this platform, or put one on the PATH")
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as output,
        subprocess.Popen(
            [binary, "--events", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env={**os.environ, "PATH": path},
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            message = _follow(process.stderr or (), progress)
        except BaseException:
            process.send_signal(signal.SIGINT)
            _follow(process.stderr or (), False)  # it ends its plugins, and keeps what has finished
            raise
        status = process.wait()
        output.seek(0)
        printed = output.read()
    if status == 0:
        return printed
    if status == _INTERRUPTED:
        raise KeyboardInterrupt(message)
    error = (InputError if status == _BAD_INPUT else LinklabError)(message or f"linklab ended with status {status}")
    error.output = printed
    raise error


def _search_path() -> str:
    """The PATH, after the folders where pip puts programs. Plugins then find this Python and its packages too."""
    folders = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))]
    return os.pathsep.join([*folders, *os.get_exec_path()])


def _follow(lines: Iterable[str], progress: bool) -> str:
    """Show a command's events until it ends, and return its error, if it has one."""
    status, error = _StatusLine(), ""
    try:
        for line in lines:
            # A line that is no event comes from a crash, or from a binary that is too old for this client.
            event = json.loads(line) if line.startswith('{"') else {"note": line.rstrip()}
            if "error" in event:
                error = event["error"]
            elif "note" in event:
                status.show("")
                print(event["note"], file=sys.stderr, flush=True)
            elif progress:
                status.show("; ".join([event["summary"], *event["details"]]))
    finally:
        status.show("")
    return error


class _StatusLine:
    """A line that is written over, on a terminal or in a notebook. A log file does not get it."""

    def __init__(self) -> None:
        self._width = 0

    def show(self, line: str) -> None:
        in_notebook = "ipykernel" in sys.modules
        if (line or self._width) and (in_notebook or sys.stderr.isatty()):
            line = line if in_notebook else line[: shutil.get_terminal_size().columns - 1]
            print(line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(line)
