"""Filtered ranking in NumPy: the judge of the peers of bench/kge.py, and the peer of its job `ranking`.

python bench/kge_ranking.py DATASET EMBEDDINGS

This ranks both ends of the test triples under the ComplEx model that linklab exported, in each of some ways, and prints
their times as JSON. A time covers finding the known answers, scoring and counting, but not reading the files.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

Scorer = Callable[[Ints, Ints, Floats], object]
"""Writes the scores of all entities for some anchors, each under a relation. Relation R + r seeks the heads of r."""


def processor_has(flag: str) -> bool:
    return Path("/proc/cpuinfo").exists() and flag in Path("/proc/cpuinfo").read_text().split()


class Data:
    """A dataset in OpenKE's layout, as rows of head, relation and tail."""

    def __init__(self, folder: Path) -> None:
        def read(name: str) -> Ints:
            return np.loadtxt(next(folder.glob(name + "*")), skiprows=1, dtype=np.int64)[:, [0, 2, 1]]

        self.folder = folder
        self.train, self.valid, self.test = read("train2id"), read("valid2id"), read("test2id")
        self.known = np.concatenate([self.train, self.valid, self.test])
        self.entities, self.relations = int(self.known[:, ::2].max()) + 1, int(self.known[:, 1].max()) + 1

    def both_ways(self, triples: Ints) -> Ints:
        """Rows of anchor, relation and answer."""
        return np.concatenate([triples, triples[:, ::-1] + [0, self.relations, 0]])

    def answers(self, triples: Ints) -> tuple[Ints, Ints]:
        """The number of each sought end's query, in ascending order, and its answer."""
        anchors, relations, answers = self.both_ways(triples).T
        return np.divmod(np.sort((relations * self.entities + anchors) * self.entities + answers), self.entities)

    def mrr(self, triples: Ints, score: Scorer, distinct: bool = True, block: int = 512) -> float:
        """Ties take their mean rank. With distinct, a query with several answers is scored once."""
        (asked, answers), (known_queries, known) = self.answers(triples), self.answers(self.known)
        queries, starts = np.unique(asked, return_index=True) if distinct else (asked, np.arange(len(asked)))
        relations, anchors = np.divmod(queries, self.entities)
        first, last = (np.searchsorted(known_queries, queries, side).tolist() for side in ("left", "right"))
        bounds, total = [*starts.tolist(), len(asked)], 0.0
        buffer = np.empty((block, self.entities), np.float32)
        for top in range(0, len(queries), block):
            scores = buffer[: len(queries) - top]
            score(anchors[top : top + block], relations[top : top + block], scores)
            # A row stays in the cache for its comparisons, which is faster than comparing the whole block.
            for i, row in enumerate(scores, top):
                targets = row[answers[bounds[i] : bounds[i + 1]]]
                row[known[first[i] : last[i]]] = -np.inf
                for target in targets:
                    total += 2 / (2 + int(np.count_nonzero(row > target)) + int(np.count_nonzero(row >= target)))
        return total / len(asked)


def complex_scorer(nodes: Floats, links: Floats) -> Scorer:
    """A vector has its real parts first. There are links for both ways."""
    half = nodes.shape[1] // 2

    def score(anchors: Ints, relations: Ints, out: Floats) -> None:
        a, b, c, d = nodes[anchors, :half], nodes[anchors, half:], links[relations, :half], links[relations, half:]
        np.matmul(np.hstack([a * c - b * d, a * d + b * c]), nodes.T, out=out)

    return score


def exported(table: Path, numbers: Path) -> Floats:
    """A table of linklab's, in the order of a file of names and numbers."""
    row = {name: i for i, name in enumerate(table.with_suffix(".tsv").read_text().splitlines()[1:])}
    pairs = sorted((int(number), name) for name, number in map(str.split, numbers.read_text().splitlines()[1:]))
    vectors: Floats = np.load(table)[[row[name] for _, name in pairs]]
    return vectors


def main() -> None:
    data, folder = Data(Path(sys.argv[1])), Path(sys.argv[2])
    nodes = exported(folder / "complex.entities.npy", data.folder / "entity2id.txt")
    links = exported(folder / "complex.relations.npy", data.folder / "relation2id.txt")
    real, imaginary = np.hsplit(links, 2)
    score = complex_scorer(nodes, np.vstack([links, np.hstack([real, -imaginary])]))
    blas, runs = np.show_config("dicts")["Build Dependencies"]["blas"]["name"], []
    for distinct in (False, True):
        for block in (256, 1024):
            seconds, cpu_seconds = time.perf_counter(), time.process_time()
            mrr = data.mrr(data.test, score, distinct, block)
            times = {"seconds": time.perf_counter() - seconds, "cpu_seconds": time.process_time() - cpu_seconds}
            runs.append({"distinct": distinct, "block": block, "mrr": mrr, "blas": blas, **times})
    print(json.dumps(runs))


if __name__ == "__main__":
    main()
