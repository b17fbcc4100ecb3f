"""Checks the MRR of `pathnet` and `rules` on GraIL's FB15k-237 v1, with a rule scorer that shares no code with them.

python bench/grail_audit.py

It also shows where the MRR comes from: from answers near the anchor, or from those that no short path reaches.
"""

from __future__ import annotations

import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import harness

Triple = tuple[str, str, str]
Label = tuple[str, str]
"""A relation, and the side of it that is sought."""
Link = tuple[str, Label, str]
"""An anchor, a label and an answer."""
Body = tuple[Label, ...]

LENGTH = 3


def triples(path: Path, header: bool = False) -> set[Triple]:
    rows = [line.split("\t") for line in path.read_text().splitlines()[header:]]
    return {(row[0], row[1], row[2]) for row in rows}


def both_ways(edges: set[Triple]) -> list[Link]:
    return [link for h, r, t in sorted(edges) for link in ((h, (r, "tail"), t), (t, (r, "head"), h))]


class Graph:
    def __init__(self, edges: set[Triple]) -> None:
        self.arcs: dict[str, list[tuple[Label, str]]] = defaultdict(list)
        self.frequency: Counter[tuple[Label, str]] = Counter()
        for anchor, label, answer in both_ways(edges):
            self.arcs[anchor].append((label, answer))
            self.frequency[label, answer] += 1

    def walk(self, nodes: tuple[str, ...], body: Body = ()) -> Iterator[tuple[Body, str]]:
        for label, node in self.arcs[nodes[-1]]:
            if node not in nodes:
                yield (*body, label), node
                if len(nodes) < LENGTH:
                    yield from self.walk((*nodes, node), (*body, label))

    def bodies(self, anchor: str) -> dict[str, set[Body]]:
        """The shapes of the paths to each node."""
        found = defaultdict(set)
        for body, node in self.walk((anchor,)):
            found[node].add(body)
        return found


def confidences(graph: Graph) -> dict[tuple[Label, Body], float]:
    predicted: Counter[Body] = Counter()
    correct: Counter[tuple[Label, Body]] = Counter()
    for anchor, arcs in graph.arcs.items():
        found = graph.bodies(anchor)
        for bodies in found.values():
            predicted.update(bodies)
        correct.update((label, body) for label, node in arcs for body in found[node] if body != (label,))
    return {rule: count / (predicted[rule[1]] + 5) for rule, count in correct.items() if count >= 2}


def ranks(test: list[Link], known: set[Link], scorer: Callable[[Link], dict[str, list[float]]]) -> dict[Link, float]:
    """Filtered ranks, with the mean rank for a tie."""
    found = {}
    for anchor, label, answer in test:
        scores = scorer((anchor, label, answer))
        rivals = [score for node, score in scores.items() if (anchor, label, node) not in known]
        found[anchor, label, answer] = 1 + sum(s > scores[answer] for s in rivals) + rivals.count(scores[answer]) / 2
    return found


def export(kind: str, extractor: str, folder: Path) -> Path:
    spec, out = harness.ROOT / "experiments" / "grail.yaml", folder / extractor / kind
    keys = ["dataset=grail-fb15k-237-v1", f"extractor={extractor}", "protocol.baseline=false"]
    harness.linklab("export", spec, kind, "--out", out, *(f"--set={key}" for key in keys), workspace=folder)
    return out / "0"


def linklab_ranks(extractor: str, folder: Path) -> dict[Link, float]:
    with (export("scores", extractor, folder) / "ranks.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    other = {"head": "tail", "tail": "head"}
    return {(r[other[r["side"]]], (r["relation"], r["side"]), r[r["side"]]): float(r["rank"]) for r in rows}


def main() -> None:
    seen, unseen = harness.data("grail") / "fb237_v1", harness.data("grail") / "fb237_v1_ind"
    train, inference = triples(seen / "train.txt"), triples(unseen / "train.txt")
    held_out = triples(unseen / "valid.txt") | triples(unseen / "test.txt")
    test, known = both_ways(held_out), set(both_ways(inference | held_out))
    graph, confidence = Graph(inference), confidences(Graph(train))
    nodes = {anchor for anchor, _, _ in known}
    paths = {anchor: graph.bodies(anchor) for anchor, _, _ in test}

    def by_rules(link: Link) -> dict[str, list[float]]:
        """The confidences in falling order, which compare as words do."""
        fired = {n: [confidence.get((link[1], b), 0) for b in bodies] for n, bodies in paths[link[0]].items()}
        return {node: sorted(filter(None, fired.get(node, [])), reverse=True) for node in nodes}

    def by_frequency(link: Link) -> dict[str, list[float]]:
        return {node: [graph.frequency[link[1], node]] for node in nodes}

    def by_both(link: Link) -> dict[str, list[float]]:
        return {node: [*fired, 0, graph.frequency[link[1], node]] for node, fired in by_rules(link).items()}

    scorers = {"frequency": by_frequency, "closed rules": by_rules, "closed rules, then frequency": by_both}
    methods = {name: ranks(test, known, scorer) for name, scorer in scorers.items()}
    with tempfile.TemporaryDirectory() as name:
        methods |= {f"`{extractor}`": linklab_ranks(extractor, Path(name)) for extractor in ("rules", "pathnet")}
        folds = export("folds", "pathnet", Path(name))
        assert triples(folds / "graph.tsv", header=True) == train
        assert triples(folds / "inference.tsv", header=True) == inference
    assert not held_out & (train | inference)
    assert all(found.keys() == set(test) for found in methods.values())

    near = {link for link in test if link[2] in paths[link[0]]}
    print(f"| method | all {len(test)} | {len(near)} within {LENGTH} edges | the other {len(test) - len(near)} |")
    for name, found in methods.items():
        means = (f"{mean(1 / found[link] for link in links):.3f}" for links in (test, near, set(test) - near))
        print(f"| {name} | {' | '.join(means)} |")


if __name__ == "__main__":
    main()
