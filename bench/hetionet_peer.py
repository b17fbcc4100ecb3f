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
PARTS = 5
VALID, TEST, MATCHED = range(PARTS, PARTS + 3)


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

    def columns(self, heads: Array | None, tails: Array | None, treatments: bool | None) -> Iterator[tuple[str, Array]]:
        """Each pattern with its counts for the pairs or, without any, for the whole grid.

        `treatments` picks the patterns that cross CtD, or those that do not.
        """

        def pick(table: Array) -> Array:
            return table.ravel() if heads is None else table[heads, tails]

        def wanted(*steps: Step) -> bool:
            return treatments in (None, any("CtD" in step.name for step in steps))

        for a in self.leaving(HEAD):
            times = Multiplier(a.matrix, heads, tails)
            if a.target == TAIL and a.name != TREATS and wanted(a):
                yield a.name, pick(self.suffix(a)[1])
            for b in self.leaving(a.target):
                if b.target == TAIL and wanted(a, b):
                    name, table = self.suffix(b)
                    yield f"{a.name} {a.target} {name}", times(table)
                for c in (c for c in self.leaving(b.target, TAIL) if wanted(a, b, c)):
                    name, table = self.suffix(b, c)
                    counts = times(table)
                    if b.target == HEAD:  # walks that return to the compound, unless they are off already
                        counts = counts - pick(self.returns(a, b) * self.suffix(c)[1])
                    yield f"{a.name} {a.target} {name}", counts

    def returns(self, a: Step, b: Step) -> Array:
        name = f"{a.name} and back by {b.name}"
        if name not in self.suffixes:
            back = a.matrix.multiply(b.matrix.T).tocsr()
            self.suffixes[name] = back.sum(axis=1)[:, None] - (back.toarray() if a.target == TAIL else 0)
        return self.suffixes[name]

    def features(
        self, heads: Array | None = None, tails: Array | None = None, treatments: bool | None = None
    ) -> tuple[list[str], Array]:
        names, counts = zip(*self.columns(heads, tails, treatments), strict=True)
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
    """The training treatments, and rows as cells of the compound by disease grid."""

    shape: tuple[int, int]
    cells: Array
    labels: Array
    parts: Array
    """Below PARTS for the parts of the training rows; then VALID, TEST and MATCHED."""

    def pairs(self) -> tuple[Array, Array]:
        return np.divmod(self.cells, self.shape[1])

    def graph(self, without: int = VALID) -> sparse.csr_array:
        edges = self.cells[self.labels & (self.parts < PARTS) & (self.parts != without)]
        heads, tails = np.divmod(edges, self.shape[1])
        return incidence(heads, tails, self.shape).tocsr()


def draw_fold(treats: sparse.csr_array, seed: int) -> Fold:
    random, width = np.random.default_rng(seed), treats.shape[1]
    known = treats.toarray().ravel() > 0
    positives = random.permutation(np.flatnonzero(known))
    test, valid = round(0.2 * len(positives)), round(0.1 * len(positives))
    sizes = np.array([*np.bincount(np.arange(len(positives) - test - valid) % PARTS), valid, test])
    negatives = random.choice(np.flatnonzero(~known), NEGATIVES * len(positives), replace=False)
    tested = positives[-test:]
    matched = random.choice(tested // width, 2 * test) * width + random.choice(tested % width, 2 * test)
    matched = random.permutation(np.unique(matched[~known[matched]]))[:test]
    cells = np.concatenate([positives, negatives, matched])
    parts = np.repeat([*range(MATCHED), *range(MATCHED + 1)], [*sizes, *NEGATIVES * sizes, len(matched)])
    return Fold(treats.shape, cells, np.arange(len(cells)) < len(positives), parts)


def evaluate(fold: Fold, scores: Array) -> dict[str, float]:
    valid, test = fold.parts == VALID, fold.parts == TEST
    matched = test & fold.labels | (fold.parts == MATCHED)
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


def log_degrees(steps: list[Step], kind: str) -> Array:
    degrees = [np.diff(step.matrix.indptr) for step in steps if step.source == kind]
    return np.asarray(np.log1p(np.column_stack(degrees)))


def repeat(seed: int) -> dict[str, dict[str, float]]:
    """Each part of the training rows gets its features from the graph without it, and the others from the whole."""
    fold = draw_fold(treatments(STEPS), seed)
    (heads, tails), train = fold.pairs(), fold.parts < PARTS
    # Patterns that cross no treatment are the same on every graph, so they are counted once for all rows.
    shared = COUNTER.features(heads, tails, treatments=False)[1]
    tables: dict[str, Array] = {}
    for part in range(PARTS + 1):
        rows = np.minimum(fold.parts, PARTS) == part
        COUNTER.keep_treatments(fold.graph(without=part))
        ends = log_degrees(COUNTER.steps, HEAD)[heads[rows]], log_degrees(COUNTER.steps, TAIL)[tails[rows]]
        paths = shared[rows], COUNTER.features(heads[rows], tails[rows], treatments=True)[1]
        for name, values in ("paths+logistic", np.hstack(paths)), ("degree", np.hstack(ends)):
            tables.setdefault(name, np.empty((len(rows), values.shape[1]), np.float32))[rows] = values
    results = {}
    for name, table in tables.items():
        features = table[:, np.count_nonzero(table[train], axis=0) >= MIN_SUPPORT]
        model = LogisticRegression(solver="liblinear").fit(features[train], fold.labels[train])
        results[name] = evaluate(fold, model.decision_function(features))
    return results


if __name__ == "__main__":
    STEPS = index(read(Path(sys.argv[1])))
    COUNTER = Counter(STEPS)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(json.dumps(pool.map(repeat, range(REPEATS), chunksize=1)))
