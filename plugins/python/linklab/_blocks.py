"""Blocks of features, and their files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ._arrays import Array, Dir, Strings

Operator = Literal["product", "abs-difference", "squared-difference", "mean"]

_OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "product": lambda a, b: a * b,
    "abs-difference": lambda a, b: np.abs(a - b),
    "squared-difference": lambda a, b: np.square(a - b),
    "mean": lambda a, b: (a + b) / np.float32(2),
}


@dataclass(frozen=True)
class Factored:
    """A dense table whose row i combines left[left_index[i]] with right[right_index[i]].

    If `grid` is set, left_index has an entry for each anchor and right_index one for each candidate.
    """

    left: Array
    right: Array
    left_index: Array
    right_index: Array
    operator: Operator = "product"
    grid: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.left_index) * (len(self.right_index) if self.grid else 1), self.left.shape[1]

    def __getitem__(self, rows: Array | slice) -> Array:
        """Build some rows."""
        numbers = np.arange(*rows.indices(self.shape[0])) if isinstance(rows, slice) else rows
        i, j = np.divmod(numbers, len(self.right_index)) if self.grid else (numbers, numbers)
        return _OPERATORS[self.operator](self.left[self.left_index[i]], self.right[self.right_index[j]])


@dataclass(frozen=True)
class Block:
    """Some columns of features."""

    values: Any
    """A NumPy array, a scipy.sparse array or a `Factored`. A learner gets a float32 array or a csr_array."""
    columns: Strings | Sequence[str] = ()
    """The columns' names. A sparse block needs them: its columns may differ between calls, and are matched by name."""
    min_support: int = 0
    """Hides from the learner the columns of a sparse block that fewer training rows have."""
    extractor: int = 0
    """The position in the spec of the extractor that made the block. The SDK sets it."""

    @property
    def is_sparse(self) -> bool:
        return hasattr(self.values, "tocsr")


class Features(list[Block]):
    """The blocks of the same rows, side by side."""

    def matrix(self) -> Any:
        """All columns: a csr_array if any block is sparse, else a NumPy array. A single block is not copied."""
        if len(self) == 1:
            return self[0].values
        if not any(block.is_sparse for block in self):
            return self.dense()
        from scipy import sparse

        return sparse.hstack([sparse.csr_array(block.values) for block in self], format="csr")

    def dense(self) -> Array:
        """All columns as a NumPy array. A single dense block is not copied."""
        tables: list[Array] = [block.values.toarray() if block.is_sparse else block.values[:] for block in self]
        return tables[0] if len(tables) == 1 else np.hstack(tables)


def as_features(result: Any) -> Features:
    """What `transform` may return, as blocks: a block, its values alone, or a list of either."""
    parts = result if isinstance(result, list | tuple) else [result]
    return Features(_as_block(part) for part in parts)


def _as_block(part: Any) -> Block:
    block = part if isinstance(part, Block) else Block(part)
    if block.is_sparse or isinstance(block.values, Factored):
        return block
    values = np.asarray(block.values, np.float32)
    if values.ndim not in (1, 2):
        raise TypeError(f"transform must return arrays with a row for each pair, not {type(block.values).__name__}")
    return Block(values[:, None] if values.ndim == 1 else values, block.columns)


def write_blocks(output: Dir, blocks: Features, model: Dir) -> None:
    output.save_json("blocks", [_write_block(output, f"{i}.", block, model) for i, block in enumerate(blocks)])


def _write_block(output: Dir, prefix: str, block: Block, model: Dir) -> dict[str, Any]:
    values, named = block.values, len(block.columns) > 0
    if named:
        output.save_strings(prefix + "columns", Strings.of(block.columns))
    if block.is_sparse:
        if len(block.columns) != values.shape[1]:
            raise ValueError(f"name each of a sparse block's {values.shape[1]} columns: linklab.Block(values, names)")
        table = values.tocsr(copy=True)
        table.sum_duplicates()
        output.save(prefix + "start", table.indptr.astype(np.int64))
        output.save(prefix + "index", np.asarray(table.indices, np.int32))
        output.save(prefix + "value", np.asarray(table.data, np.float32))
        return {"kind": "sparse", "named": named, "min_support": block.min_support}
    if isinstance(values, Factored):
        for side, table, index in ("left", values.left, values.left_index), ("right", values.right, values.right_index):
            output.share(prefix + side, np.asarray(table, np.float32), model)
            output.save(f"{prefix}{side}_index", np.asarray(index, np.int32))
        return {"kind": "factored", "named": named, "operator": values.operator, "grid": values.grid}
    output.save(prefix + "dense", values)
    return {"kind": "dense", "named": named}


def read_blocks(path: str, extractor: int = 0) -> list[Block]:
    files, blocks = Dir(path), []
    for i, entry in enumerate(files.load_json("blocks")):
        columns = files.load_strings(f"{i}.columns") if entry.get("named") else ()
        values = _read_values(files, f"{i}.", entry, len(columns))
        blocks.append(Block(values, columns, entry.get("min_support", 0), extractor))
    return blocks


def _read_values(files: Dir, prefix: str, entry: dict[str, Any], named: int) -> Any:
    if entry["kind"] == "dense":
        return files.load(prefix + "dense")
    if entry["kind"] == "sparse":
        return csr(files.load(prefix + "value"), files.load(prefix + "index"), files.load(prefix + "start"), named)
    left, right, i, j = (files.load(prefix + name) for name in ("left", "right", "left_index", "right_index"))
    return Factored(left, right, i, j, entry["operator"], entry.get("grid", False))


def csr(value: Array, index: Array, start: Array, width: int) -> Any:
    from scipy.sparse import csr_array

    # With 64-bit starts SciPy would copy the columns to widen them.
    start = start.astype(np.int32) if len(index) < 2**31 else start
    return csr_array((value, index, start), shape=(len(start) - 1, width))
