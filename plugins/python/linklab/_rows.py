"""Cutting a learner's features out of the blocks that extractors wrote."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._arrays import Array, Dir, Strings
from ._blocks import Block, Factored, Features, csr, read_blocks
from ._graph import Pairs
from ._wire import Message


def pick(values: Any, rows: Array) -> Any:
    """The values at ascending positions: a view if these follow each other without a gap."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return values[rows[0] : rows[-1] + 1]
    return values[rows]


def pick_pairs(pairs: Pairs, rows: Array) -> Pairs:
    if len(rows) == len(pairs):
        return pairs
    return Pairs(pick(pairs.head, rows), pick(pairs.relation, rows), pick(pairs.tail, rows))


@dataclass(frozen=True)
class Source:
    """A block and, if it holds a larger pool, its row for each of the call's rows."""

    block: Block
    pool: Array | None = None

    def values(self, rows: Array) -> Any:
        rows = rows if self.pool is None else pick(self.pool, rows)
        if self.block.is_sparse and len(rows) == self.block.values.shape[0]:
            return self.block.values
        return pick(self.block.values, rows)

    @property
    def built_width(self) -> int:
        """The number of columns that `values` has to compute."""
        return self.block.values.shape[1] if isinstance(self.block.values, Factored) else 0


def read_sources(rows: Message) -> list[Source]:
    sources = []
    for extractor, blocks in enumerate(rows.get("blocks", [])):
        pool = Dir(blocks["rows"]).load("rows") if blocks["rows"] else None
        sources += [Source(block, pool) for block in read_blocks(blocks["dir"], extractor)]
    return sources


@dataclass
class Columns:
    """The columns of one block as one model sees them."""

    extractor: int
    is_sparse: bool
    width: int
    names: Strings
    _numbers: dict[str, int] = field(default_factory=dict)

    @staticmethod
    def of_training(source: Source, rows: Array) -> Columns:
        """Of a sparse block, keep the columns that enough of the training rows have."""
        block, names = source.block, Strings.of(source.block.columns)
        if not block.is_sparse:
            return Columns(block.extractor, False, block.values.shape[1], names)
        values = source.values(rows)
        support = np.bincount(values.indices[values.data != 0], minlength=values.shape[1])
        kept = np.flatnonzero(support >= max(block.min_support, 1))
        return Columns(block.extractor, True, len(kept), names.pick(kept))

    def cut(self, source: Source, rows: Array) -> Block:
        block = source.block
        if block.is_sparse != self.is_sparse or (not self.is_sparse and block.values.shape[1] != self.width):
            raise ValueError("an extractor gave a block of another kind or width than for the training rows")
        values = source.values(rows)
        if self.is_sparse:
            names = Strings.of(block.columns)
            if names != self.names:
                values = self._match(values, names)
        return Block(values, self.names, extractor=self.extractor)

    def _match(self, values: Any, names: Strings) -> Any:
        self._numbers = self._numbers or {name: number for number, name in enumerate(self.names)}
        numbers = np.fromiter((self._numbers.get(name, -1) for name in names), np.int32, len(names))[values.indices]
        known = numbers >= 0
        start = np.concatenate([[0], np.cumsum(known)])[values.indptr]
        matched = csr(values.data[known], numbers[known], start, self.width)
        matched.sort_indices()
        return matched

    def without_rows(self) -> Block:
        if self.is_sparse:
            values = csr(np.zeros(0, np.float32), np.zeros(0, np.int32), np.zeros(1, np.int32), self.width)
        else:
            values = np.zeros((0, self.width), np.float32)
        return Block(values, self.names, extractor=self.extractor)


def cut(columns: list[Columns], sources: list[Source], rows: Array) -> Features:
    """The features of some ascending rows."""
    if len(rows) == 0:
        return Features(each.without_rows() for each in columns)
    if len(sources) != len(columns):
        raise ValueError(f"the extractors gave {len(columns)} blocks for the training rows, and now {len(sources)}")
    return Features(each.cut(source, rows) for each, source in zip(columns, sources, strict=True))
