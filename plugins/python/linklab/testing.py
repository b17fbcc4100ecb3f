"""Small graphs, and a plugin's calls in the test's own process."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Dir, Strings
from ._blocks import Features, as_features
from ._graph import Graph, Pairs, Relation
from ._job import load_model, save_model
from ._plugin import Examples, Extractor, ExtractorFit, Learner, LearnerFit, LearnerQuery, Query, as_scores
from ._tables import Attributes, Similarity, Table

Folder = str | os.PathLike[str]


def graph(text: str) -> Graph:
    """A graph of one node type from lines of "head relation tail"."""
    lines = _lines(text)
    ids = sorted({node for head, _, tail in lines for node in (head, tail)})
    relations = [Relation(name, joins=[[0, 0]]) for name in sorted({relation for _, relation, _ in lines})]
    names, type_set_of = Strings.of([""] * len(ids)), np.zeros(len(ids), np.int32)
    built = Graph(Strings.of(ids), names, ["node"], [[0]], type_set_of, relations, _blank_pairs(0))
    listed = pairs(built, text)
    relation, head, tail = np.unique([listed.relation, listed.head, listed.tail], axis=1)
    built.edges = Pairs(head, relation, tail)
    return built


def pairs(graph: Graph, text: str) -> Pairs:
    """Lines of "head relation tail" as pairs of a graph."""
    ids, relations = list(graph.ids), [relation.name for relation in graph.relations]
    rows = [(ids.index(head), relations.index(relation), ids.index(tail)) for head, relation, tail in _lines(text)]
    return Pairs(*np.array(rows, np.int32).reshape(-1, 3).T)


def examples(graph: Graph, positives: str, negatives: str) -> Examples:
    """Labelled rows from lines of "head relation tail", for `train` and `valid` of `fit_extractor`."""
    labels = np.repeat(np.array([1, 0], np.uint8), [len(_lines(positives)), len(_lines(negatives))])
    return Examples(pairs(graph, f"{positives}\n{negatives}"), labels, Features())


def attributes(graph: Graph, rows: Mapping[str, ArrayLike]) -> Attributes:
    """A table from the rows of some nodes, by their identifiers. Its columns are c0, c1 and so on."""
    nodes, values = _rows(graph, rows)
    return Attributes(nodes, Strings.of(f"c{i}" for i in range(values.shape[1])), values)


def similarity(graph: Graph, rows: Mapping[str, ArrayLike]) -> Similarity:
    """A table from the rows of some nodes. The columns are in the order of the sorted identifiers."""
    return Similarity(*_rows(graph, rows))


def fit_extractor(
    extractor: Extractor,
    graph: Graph,
    folder: Folder,
    train: Examples | None = None,
    tables: Mapping[str, Table] | None = None,
    valid: Examples | None = None,
) -> FittedExtractor:
    """Fit an extractor with the seed 1. The folder takes its model. Without `valid`, the training rows validate."""
    tables = (tables or {}) if extractor.uses.tables else None
    extractor.fit(ExtractorFit(*_call(folder), train, train if valid is None else valid, 1, graph, tables))
    return FittedExtractor(_reloaded(extractor, folder), graph, folder, tables)


class FittedExtractor:
    def __init__(
        self, extractor: Extractor, graph: Graph, folder: Folder, tables: Mapping[str, Table] | None = None
    ) -> None:
        self.extractor, self.graph, self.folder, self.tables = extractor, graph, folder, tables

    def query(self, text: str) -> Query:
        return Query(*_call(self.folder), self.graph, pairs(self.graph, text), 0, self.tables)

    def transform(self, text: str) -> Array:
        """The features of lines of "head relation tail"."""
        return as_features(self.extractor.transform(self.query(text))).dense()

    def score(self, text: str) -> Array:
        return as_scores(self.extractor.score(self.query(text)), len(_lines(text)))


def fit_learner(
    learner: Learner,
    table: ArrayLike,
    labels: ArrayLike,
    folder: Folder,
    valid: tuple[ArrayLike, ArrayLike] | None = None,
) -> FittedLearner:
    """Fit a learner with the seed 1. The folder takes its model.

    `valid` is the table and the labels of the validation rows. Without it, the training rows validate.
    """
    train = _labelled(table, labels)
    learner.fit(LearnerFit(*_call(folder), train, train if valid is None else _labelled(*valid), 1))
    return FittedLearner(_reloaded(learner, folder), folder)


class FittedLearner:
    def __init__(self, learner: Learner, folder: Folder) -> None:
        self.learner, self.folder = learner, folder

    def score(self, table: ArrayLike) -> Array:
        rows = np.asarray(table)
        query = LearnerQuery(*_call(self.folder), _blank_pairs(len(rows)), as_features(rows))
        return as_scores(self.learner.score(query), len(rows))


def _lines(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines() if line.strip()]


def _rows(graph: Graph, rows: Mapping[str, ArrayLike]) -> tuple[Array, Array]:
    ids = list(graph.ids)
    nodes = np.array([ids.index(node) for node in sorted(rows)], np.int32)
    return nodes, np.array([rows[node] for node in sorted(rows)], np.float32)


def _labelled(table: ArrayLike, labels: ArrayLike) -> Examples:
    marks = np.asarray(labels, np.uint8)
    return Examples(_blank_pairs(len(marks)), marks, as_features(np.asarray(table)))


def _blank_pairs(rows: int) -> Pairs:
    return Pairs(*np.zeros((3, rows), np.int32))


def _call(folder: Folder) -> tuple[Dir, int, int, Any]:
    return Dir(folder), 1, 0, lambda _: None


def _reloaded(plugin: object, folder: Folder) -> Any:
    """The plugin as another process would get it."""
    save_model(plugin, Dir(folder))
    return load_model(Dir(folder))
