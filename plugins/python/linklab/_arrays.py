"""Directories of .npy arrays and JSON documents."""

from __future__ import annotations

import contextlib
import functools
import io
import json
import mmap
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_SMALL_FILE = 1 << 14
"""Up to so many bytes are quicker to read than to map."""


class Strings:
    """A list of texts in two arrays, so that millions of them map at once."""

    def __init__(self, ends: Array, utf8: Array) -> None:
        self.ends, self.utf8 = ends, utf8

    @staticmethod
    def of(texts: Strings | Iterable[str]) -> Strings:
        if isinstance(texts, Strings):
            return texts
        encoded = [text.encode(errors="surrogateescape") for text in texts]
        ends = np.cumsum([len(text) for text in encoded], dtype=np.int64)
        return Strings(ends, np.frombuffer(b"".join(encoded), np.uint8))

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, i: int) -> str:
        i = range(len(self))[i]
        return self.utf8[self.ends[i - 1] if i else 0 : self.ends[i]].tobytes().decode(errors="surrogateescape")

    def __iter__(self) -> Iterator[str]:
        utf8, start = self.utf8.tobytes(), 0
        for end in self.ends.tolist():
            yield utf8[start:end].decode(errors="surrogateescape")
            start = end

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Strings)
            and np.array_equal(self.ends, other.ends)
            and np.array_equal(self.utf8, other.utf8)
        )

    def pick(self, positions: Array) -> Strings:
        """The texts at ascending positions."""
        lengths = np.diff(self.ends, prepend=0)
        wanted = np.zeros(len(self), bool)
        wanted[positions] = True
        return Strings(np.cumsum(lengths[positions]), self.utf8[np.repeat(wanted, lengths)])


class Dir:
    """A directory of arrays and JSON documents. Arrays are mapped, not copied, and are read-only."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self._mapped: dict[str, Array] = {}

    def file(self, name: str) -> str:
        """The path of a file in the directory."""
        return f"{self.path}/{name}"

    def has(self, name: str) -> bool:
        """Whether the directory holds the array."""
        return os.path.exists(self.file(f"{name}.npy"))

    def load(self, name: str) -> Array:
        """Map name.npy."""
        if name not in self._mapped:
            self._mapped[name] = _map(self.file(f"{name}.npy"))
        return self._mapped[name]

    def save(self, name: str, values: ArrayLike) -> None:
        """Store values as name.npy."""
        array = np.asarray(values, order="C")
        if array.dtype.hasobject:
            raise TypeError(f"{name} is not an array of numbers")
        with open(self.file(f"{name}.npy"), "wb") as file:
            file.write(_header(array.dtype, array.shape))
            file.write(array.data)

    def share(self, name: str, array: Array, origin: Dir) -> None:
        """Like `save`, but make a hard link if the array is one that origin has loaded."""
        for loaded, mapped in origin._mapped.items():
            if mapped is array:
                with contextlib.suppress(OSError):
                    return os.link(origin.file(f"{loaded}.npy"), self.file(f"{name}.npy"))
        self.save(name, array)

    def load_strings(self, name: str) -> Strings:
        return Strings(self.load(f"{name}.ends"), self.load(f"{name}.bytes"))

    def save_strings(self, name: str, texts: Strings) -> None:
        self.save(f"{name}.ends", texts.ends)
        self.save(f"{name}.bytes", texts.utf8)

    def load_json(self, name: str) -> Any:
        with open(self.file(f"{name}.json"), "rb", buffering=0) as file:
            return json.loads(file.read())

    def save_json(self, name: str, value: Any) -> None:
        with open(self.file(f"{name}.json"), "wb") as file:
            file.write(json.dumps(value, allow_nan=False, default=lambda number: number.item()).encode())


# np.load and np.save spend most of a small call's time on headers, so these are kept.


def _map(path: str) -> Array:
    fd = os.open(path, os.O_RDONLY)
    try:
        data: bytes | mmap.mmap = os.read(fd, _SMALL_FILE)
        if len(data) < os.fstat(fd).st_size:
            data = mmap.mmap(fd, 0, access=mmap.ACCESS_READ)
    finally:
        os.close(fd)
    offset = data.find(b"\n", 10) + 1
    shape, by_columns, dtype = _parse_header(data[:offset])
    return np.ndarray(shape, dtype, data, offset, order="F" if by_columns else "C")


@functools.lru_cache(256)
def _parse_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    file = io.BytesIO(header)
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    return read(file)


@functools.lru_cache(256)
def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    file = io.BytesIO()
    npy.write_array_header_1_0(file, {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": shape})
    return file.getvalue()
