"""The graph, and the pairs that a call is about."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ._arrays import Array, Dir, Strings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Grid:
    """Each of some anchors with each candidate: row i * len(candidates) + j pairs anchor i with candidate j."""

    relation: int
    anchors_are_tails: bool
    anchors: Array
    candidates: Array


class Pairs:
    """Rows of (head, relation, tail), as int32 numbers of nodes and relations.

    The three columns serve every call. If `grid` is set, it says the same in less space.
    """

    grid: Grid | None = None

    def __init__(self, head: Array, relation: Array, tail: Array) -> None:
        self.head, self.relation, self.tail = head, relation, tail

    def __len__(self) -> int:
        return len(self.head)


class _GridPairs(Pairs):
    """Pairs whose columns are built only if they are asked for."""

    grid: Grid

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    def __len__(self) -> int:
        return len(self.grid.anchors) * len(self.grid.candidates)

    def _side(self, of_anchors: bool) -> Array:
        if of_anchors:
            return np.repeat(self.grid.anchors, len(self.grid.candidates))
        return np.tile(self.grid.candidates, len(self.grid.anchors))

    @cached_property
    def head(self) -> Array:  # type: ignore[override]
        return self._side(not self.grid.anchors_are_tails)

    @cached_property
    def tail(self) -> Array:  # type: ignore[override]
        return self._side(self.grid.anchors_are_tails)

    @cached_property
    def relation(self) -> Array:  # type: ignore[override]
        return np.full(len(self), self.grid.relation, np.int32)


def read_pairs(path: str) -> Pairs:
    """The list or the grid in a directory; no pairs if there is none."""
    if not path:
        none = np.zeros(0, np.int32)
        return Pairs(none, none, none)
    files = Dir(path)
    if not files.has("anchors"):
        return Pairs(files.load("head"), files.load("relation"), files.load("tail"))
    grid = files.load_json("grid")
    return _GridPairs(
        Grid(grid["relation"], grid["anchors_are_tails"], files.load("anchors"), files.load("candidates"))
    )


@dataclass(frozen=True)
class Relation:
    """A kind of edge."""

    name: str
    symmetric: bool = False
    inverse: str = ""
    """The relation whose edge (tail, head) states the same fact, if there is one."""
    joins: list[list[int]] = field(default_factory=list)
    """The [head type, tail type] pairs that it links."""
    title: str = ""
    """What people call it, if its name is a code: "treats" for CtD."""
    table: str = ""
    """The table whose nearest neighbours its edges join, if they are no facts of the dataset."""


@dataclass(eq=False)
class Graph:
    """What a method may learn from: it lacks every validation and test positive."""

    ids: Strings
    names: Strings
    types: list[str]
    type_sets: list[list[int]]
    type_set_of: Array
    """For each node, its entry in `type_sets`."""
    relations: list[Relation]
    edges: Pairs
    """Sorted by relation, head and tail. A symmetric relation has each edge once, with head <= tail."""
    weights: Array | None = None
    """One for each edge, or None if all are 1."""
    times: Array | None = None
    """When each edge came to exist (inf if unknown), or None: seconds since 1970, or the file's own numbers."""
    _adjacency: dict[int | None, csr_array] = field(default_factory=dict, repr=False)

    @property
    def num_nodes(self) -> int:
        return len(self.type_set_of)

    def adjacency(self, relation: int | None = None) -> csr_array:
        """The edges' weights as a square, read-only matrix, which is kept between calls.

        For a relation it leads from head to tail, and back if the relation is symmetric.
        Without one it sums all relations, both ways.
        """
        if relation not in self._adjacency:
            self._adjacency[relation] = self._build_adjacency(relation)
        return self._adjacency[relation]

    def _build_adjacency(self, relation: int | None) -> csr_array:
        from scipy.sparse import csr_array

        span = slice(None)
        if relation is not None:
            span = slice(*np.searchsorted(self.edges.relation, [relation, relation + 1]))
        head, tail = self.edges.head[span], self.edges.tail[span]
        weights = np.ones(len(head), np.float32) if self.weights is None else self.weights[span]
        if relation is None or self.relations[relation].symmetric:
            back = head != tail
            head, tail, weights = np.r_[head, tail[back]], np.r_[tail, head[back]], np.r_[weights, weights[back]]
        matrix = csr_array((weights, (head, tail)), shape=(self.num_nodes, self.num_nodes))
        matrix.sum_duplicates()
        np.minimum(matrix.data, np.finfo(np.float32).max, out=matrix.data)
        matrix.data.flags.writeable = False
        return matrix


def read_graph(schema_path: str, edges_path: str) -> Graph:
    nodes, edges = Dir(schema_path), Dir(edges_path)
    schema = nodes.load_json("schema")
    return Graph(
        ids=nodes.load_strings("ids"),
        names=nodes.load_strings("names"),
        types=schema["types"],
        type_sets=schema["type_sets"],
        type_set_of=nodes.load("type_set"),
        relations=[
            Relation(
                r["name"],
                r["symmetric"],
                r.get("inverse", ""),
                r["joins"] or [],
                r.get("title", ""),
                r.get("table", ""),
            )
            for r in schema["relations"]
        ],
        edges=read_pairs(edges_path),
        weights=edges.load("weight") if edges.has("weight") else None,
        times=edges.load("time") if edges.has("time") else None,
    )
