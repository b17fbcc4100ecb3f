"""What is known about nodes apart from their edges."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Dir, Strings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Table:
    """Rows about some nodes: `Attributes` or a `Similarity`. It is the same in all folds, and read-only."""

    nodes: Array
    """The nodes that have a row, in ascending order. Row i is about nodes[i]."""

    def rows_of(self, nodes: ArrayLike) -> Array:
        """Each node's row, or -1 if it has none."""
        rows = np.searchsorted(self.nodes, nodes)
        return np.where(np.append(self.nodes, -1)[rows] == nodes, rows, -1)


@dataclass(frozen=True, eq=False)
class Attributes(Table):
    """A row of float32 for each node. A missing value is NaN, and a category is a column of bits for each value."""

    columns: Strings
    values: Array

    def of(self, nodes: ArrayLike) -> Array:
        """The rows of some nodes, with NaN for those that have none."""
        rows = self.rows_of(nodes)
        return np.where((rows >= 0)[..., None], self.values[rows], np.float32(np.nan))


@dataclass(frozen=True, eq=False)
class Similarity(Table):
    """A square matrix, whose rows and columns both stand for the nodes. It need not be symmetric."""

    values: Array | csr_array
    """Higher is more alike. What a sparse matrix leaves out is 0."""

    def between(self, nodes: ArrayLike, others: ArrayLike) -> Array:
        """The similarity of each of some nodes to each of some others, with 0 where either has no row."""
        rows, columns = self.rows_of(nodes), self.rows_of(others)
        picked = self.values[np.ix_(rows, columns)]
        dense = picked if isinstance(picked, np.ndarray) else picked.toarray()
        return np.where((rows >= 0)[:, None] & (columns >= 0), dense, np.float32(0))


def read_table(path: str) -> Table:
    files = Dir(path)
    nodes = files.load("nodes")
    if files.has("attributes"):
        return Attributes(nodes, files.load_strings("columns"), files.load("attributes"))
    if files.has("similarity"):
        return Similarity(nodes, files.load("similarity"))
    from scipy.sparse import csr_array

    arrays = files.load("value"), files.load("index"), files.load("start")
    return Similarity(nodes, csr_array(arrays, shape=(len(nodes), len(nodes))))
