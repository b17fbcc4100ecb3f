"""Path patterns on Hetionet with scipy.sparse and scikit-learn: the peer of hetionet.py.

`python hetionet_peer.py FOLDER` does the whole job of experiments/hetionet-treats.yaml on two cores.
"""

from __future__ import annotations

import json
import multiprocessing
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve, roc_auc_score

Array = NDArray[Any]
Edges = dict[str, tuple[str, str, sparse.coo_array]]
"""For each relation, the kinds of its two ends and its edges."""
HEAD, TREATS, TAIL = "Compound", "-CtD->", "Disease"
SYMMETRIC = {"CrC", "DrD", "GcG", "GiG"}
REPEATS, NEGATIVES, MIN_SUPPORT = 10, 10, 5


@dataclass(frozen=True)
class Step:
    """A relation, crossed in one direction."""

    name: str
    source: str
    target: str
    matrix: sparse.csr_array

    def backwards(self) -> Step:
        return Step("<" + self.name[:-1], self.target, self.source, self.matrix.T.tocsr())


def incidence(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.coo_array:
    return sparse.coo_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def read(folder: Path) -> Edges:
    """Nodes are numbered within their kind."""
    nodes = pl.read_csv(folder / "nodes.tsv", separator="\t", columns=["id", "kind"], quote_char=None)
    nodes = nodes.with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32).over("kind"))
    sizes = dict(nodes["kind"].value_counts().iter_rows())
    lines = pl.read_csv(folder / "edges.sif.gz", separator="\t", quote_char=None)
    lines = lines.join(nodes, left_on="source", right_on="id").join(nodes, left_on="target", right_on="id")
    edges = {}
    for (relation,), part in sorted(lines.partition_by("metaedge", as_dict=True).items()):
        source, target = part["kind"][0], part["kind_right"][0]
        matrix = incidence(part["number"].to_numpy(), part["number_right"].to_numpy(), (sizes[source], sizes[target]))
        edges[relation] = (source, target, matrix)
    return edges


def index(edges: Edges) -> list[Step]:
    steps = []
    for relation, (source, target, listed) in edges.items():
        matrix = listed.tocsr()
        if relation in SYMMETRIC:
            steps.append(Step(f"-{relation}-", source, target, matrix + matrix.T))
        else:
            steps.append(Step(f"-{relation}->", source, target, matrix))
            steps.append(steps[-1].backwards())
    return steps


@dataclass
class Counter:
    """Counts simple paths of up to three edges from compounds to diseases, as A·(B·C) with B·C dense."""

    steps: list[Step]
    suffixes: dict[str, Array] = field(default_factory=dict)

    def keep_treatments(self, matrix: sparse.csr_array) -> None:
        """Replace the CtD edges. Products without them are kept for the next repeat."""
        treats = Step(TREATS, HEAD, TAIL, matrix)
        self.steps = [step for step in self.steps if "CtD" not in step.name] + [treats, treats.backwards()]
        self.suffixes = {name: table for name, table in self.suffixes.items() if "CtD" not in name}

    def leaving(self, kind: str, target: str | None = None) -> list[Step]:
        return [step for step in self.steps if step.source == kind and target in (None, step.target)]

    def suffix(self, *steps: Step) -> tuple[str, Array]:
        """The paths from each node to each disease, without those that start at that disease."""
        name = steps[0].name if len(steps) == 1 else f"{steps[0].name} {steps[0].target} {steps[1].name}"
        if name not in self.suffixes:
            table = (steps[0].matrix if len(steps) == 1 else steps[0].matrix @ steps[1].matrix).toarray()
            if steps[0].source == TAIL:
                np.fill_diagonal(table, 0)
            self.suffixes[name] = table
        return name, self.suffixes[name]

    def columns(self, heads: Array | None = None, tails: Array | None = None) -> Iterator[tuple[str, Array]]:
        """Each pattern with its counts for the pairs or, without any, for the whole grid."""

        def pick(table: Array) -> Array:
            return table.ravel() if heads is None else table[heads, tails]

        for a in self.leaving(HEAD):
            times = Multiplier(a.matrix, heads, tails)
            if a.target == TAIL and a.name != TREATS:
                yield a.name, pick(self.suffix(a)[1])
            for b in self.leaving(a.target):
                if b.target == TAIL:
                    name, table = self.suffix(b)
                    yield f"{a.name} {a.target} {name}", times(table)
                back = a.matrix.multiply(b.matrix.T).tocsr() if b.target == HEAD else None
                for c in self.leaving(b.target, TAIL):
                    name, table = self.suffix(b, c)
                    counts = times(table)
                    if back is not None:  # walks that return to the compound, unless they are off already
                        returns = back.sum(axis=1)[:, None] - (back.toarray() if a.target == TAIL else 0)
                        counts = counts - pick(returns * self.suffix(c)[1])
                    yield f"{a.name} {a.target} {name}", counts

    def features(self, heads: Array | None = None, tails: Array | None = None) -> tuple[list[str], Array]:
        names, counts = zip(*self.columns(heads, tails), strict=True)
        table = np.stack(counts)
        return list(names), np.log1p(table, out=table).T


class Multiplier:
    """Multiplies a sparse matrix with tables over the diseases: all of the product, or some cells."""

    def __init__(self, matrix: sparse.csr_array, heads: Array | None, tails: Array | None) -> None:
        self.matrix, self.is_grid = matrix, heads is None
        if tails is not None:
            self.matrix = matrix[heads]
            self.tails = np.repeat(tails.astype(np.int32), np.diff(self.matrix.indptr))
        self.cells: sparse.csr_array | None = None

    def __call__(self, table: Array) -> Array:
        if self.is_grid:
            return np.asarray(self.matrix @ table).ravel()
        if self.cells is None:
            rows, shape = self.matrix, (self.matrix.shape[0], table.size)
            self.cells = sparse.csr_array((rows.data, rows.indices * table.shape[1] + self.tails, rows.indptr), shape)
        return np.asarray(self.cells @ table.ravel())


@dataclass(frozen=True)
class Fold:
    """The treatments that stay in the graph, and rows as cells of the compound by disease grid."""

    graph: sparse.csr_array
    cells: Array
    labels: Array
    parts: Array
    """0 for training, 1 for validation, 2 for test, and 3 for the matched negatives."""

    def pairs(self) -> tuple[Array, Array]:
        return np.divmod(self.cells, self.graph.shape[1])


def draw_fold(treats: sparse.csr_array, seed: int) -> Fold:
    random, width = np.random.default_rng(seed), treats.shape[1]
    known = treats.toarray().ravel() > 0
    positives = random.permutation(np.flatnonzero(known))
    test, valid = round(0.2 * len(positives)), round(0.1 * len(positives))
    sizes = np.array([round(0.3 * (len(positives) - test - valid)), valid, test])
    rows, edges = np.split(positives, [sizes.sum()])
    negatives = random.choice(np.flatnonzero(~known), NEGATIVES * len(rows), replace=False)
    matched = random.choice(rows[-test:] // width, 2 * test) * width + random.choice(rows[-test:] % width, 2 * test)
    matched = random.permutation(np.unique(matched[~known[matched]]))[:test]
    cells = np.concatenate([rows, negatives, matched])
    parts = np.repeat([0, 1, 2, 0, 1, 2, 3], [*sizes, *NEGATIVES * sizes, len(matched)])
    graph = incidence(*np.divmod(edges, width), treats.shape).tocsr()
    return Fold(graph, cells, np.arange(len(cells)) < len(rows), parts)


def evaluate(fold: Fold, scores: Array) -> dict[str, float]:
    valid, test = fold.parts == 1, fold.parts == 2
    matched = test & fold.labels | (fold.parts == 3)
    precision, recall, cuts = precision_recall_curve(fold.labels[valid], scores[valid])
    cut = cuts[np.argmax((precision * recall / np.maximum(precision + recall, 1e-12))[:-1])]
    return {
        "auroc": roc_auc_score(fold.labels[test], scores[test]),
        "auprc": average_precision_score(fold.labels[test], scores[test]),
        "matched_auroc": roc_auc_score(fold.labels[matched], scores[matched]),
        "f1": f1_score(fold.labels[test], scores[test] >= cut),
    }


def treatments(steps: list[Step]) -> sparse.csr_array:
    return next(step.matrix for step in steps if step.name == TREATS)


def repeat(seed: int) -> dict[str, dict[str, float]]:
    fold = draw_fold(treatments(STEPS), seed)
    heads, tails = fold.pairs()
    COUNTER.keep_treatments(fold.graph)
    features, train = COUNTER.features(heads, tails)[1], fold.parts == 0
    features = features[:, np.count_nonzero(features[train], axis=0) >= MIN_SUPPORT]
    model = LogisticRegression(solver="liblinear").fit(features[train], fold.labels[train])
    degree = (1 + fold.graph.sum(axis=1)[heads]) * (1 + fold.graph.sum(axis=0)[tails])
    return {"paths+logistic": evaluate(fold, model.decision_function(features)), "degree": evaluate(fold, degree)}


if __name__ == "__main__":
    STEPS = index(read(Path(sys.argv[1])))
    COUNTER = Counter(STEPS)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(json.dumps(pool.map(repeat, range(REPEATS), chunksize=1)))
