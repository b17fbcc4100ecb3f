"""The files that a plugin reads and the programs that it starts, so that a change to one is never cached over."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ._describe import drop_doubtful_bytecode, is_installed

_Stamp = tuple[int, int] | None

_STANDARD = tuple({sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib")})
_PACKAGES = re.compile(r"/(site|dist)-packages/")
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_CREAT
_LONGEST_COMMAND = 10_000


def _stamp(path: str) -> _Stamp:
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None
    return stat.st_size, stat.st_mtime_ns


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path))


def _words(command: Any) -> Iterator[str]:
    """The arguments of a command, with the parts of those that are a shell's line or an option with a value."""
    for argument in [command] if isinstance(command, str | bytes | os.PathLike) else command:
        text = os.fsdecode(argument)[:_LONGEST_COMMAND]
        yield from (text, text.rpartition("=")[2])
        lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        with contextlib.suppress(ValueError):
            yield from (word.rpartition("=")[2] for word in lexer)


class Reads:
    """Follows Python's audit events."""

    def __init__(self) -> None:
        self._read: set[str] = set()
        self._written: set[str] = set()
        # A program may read or write the files that it is given, which only their stamps tell.
        self._arguments: dict[str, _Stamp] = {}
        self._modules: set[str] = set()
        self._scratch = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.rename": lambda _, target, *__: self._written.add(_absolute(target)),
            "os.mkdir": lambda path, *_: None if os.path.exists(path) else self._written.add(_absolute(path)),
            "os.listdir": self._list,
            "os.scandir": self._list,
            "sqlite3.connect": lambda database: self._start([database]),
            "ctypes.dlopen": lambda name: self._start([name]),
            "os.system": self._start,
            "os.posix_spawn": lambda program, args, _: self._start([program, *args]),
            "subprocess.Popen": lambda program, args, cwd, env: self._start([program, *_words(args)], cwd, env),
        }

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        handler = self._handlers.get(event)
        if handler is not None:
            # A descriptor, or a path that the call itself is going to refuse.
            with contextlib.suppress(TypeError, ValueError, OSError):
                handler(*args)

    def _open(self, file: Any, _: str | None, flags: int) -> None:
        path = _absolute(file)
        if flags & _WRITING:
            self._written.add(path)
        elif "__pycache__" in path:
            self._read.add(importlib.util.source_from_cache(path))
        elif not os.path.isdir(path):
            self._read.add(path)

    def _list(self, folder: Any) -> None:
        # Imports list the folders of modules, and results are saved beside the spec.
        path, caller = _absolute(folder or "."), sys._getframe(2).f_code.co_filename
        passed_over = map(os.path.abspath, [".", os.path.dirname(__file__), self._scratch, *sys.path])
        if not (caller.startswith("<frozen importlib") or path in passed_over or is_installed(Path(path))):
            self._read.add(path)

    def _start(self, command: Any, cwd: Any = None, env: Any = None) -> None:
        search = os.pathsep.join(os.get_exec_path(env))
        for word in set(_words(command)):
            for path in (os.path.join(os.fsdecode(cwd or ""), word), shutil.which(word, path=search)):
                if path and not os.path.isdir(path):
                    self._arguments.setdefault(_absolute(path), _stamp(path))

    def take(self) -> list[str]:
        """What was read since the last time, without what the plugin wrote itself."""
        read, arguments, self._read, self._arguments = self._read, self._arguments, set(), {}
        for path, before in arguments.items():
            if _stamp(path) != before:
                self._written.add(path)
            elif before is not None:
                read.add(path)
        read.update(self._new_modules())
        paths = sorted(path for path in read if self._counts(path))
        for path in paths:
            if path.endswith(".py") and not _PACKAGES.search(path):
                drop_doubtful_bytecode(Path(path))
        return paths

    def _new_modules(self) -> Iterator[str]:
        """Those that were loaded before the SDK, and compiled ones, raise no event that names their file."""
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if isinstance(file, str):
                yield os.path.abspath(file)

    def _counts(self, path: str) -> bool:
        if _PACKAGES.search(path):
            return True
        if path.startswith(_STANDARD) or not self._written.isdisjoint([path, *map(str, Path(path).parents)]):
            return False
        if os.path.isdir(path):
            return all(os.path.dirname(written) != path for written in self._written)
        # A file that was sought in vain counts too, unless it was a temporary one.
        return os.path.exists(path) or os.path.dirname(path) != self._scratch


reads = Reads()
if os.environ.get("LINKLAB_PLUGIN") == "1":
    sys.addaudithook(reads.audit)
