"""Scores a pair by the paths of three edges between its ends. It knows nothing of linklab.

Usage: walks.py EDGES PAIRS OUT DAMPING
"""

import csv
import sys
from collections import defaultdict


def rows(path: str) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def main(edges: str, pairs: str, out: str, damping: str) -> None:
    neighbors: dict[str, set[str]] = defaultdict(set)
    for edge in rows(edges):
        neighbors[edge["head"]].add(edge["tail"])
        neighbors[edge["tail"]].add(edge["head"])
    weight = {node: len(near) ** -float(damping) for node, near in neighbors.items()}

    with open(out, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(["head", "relation", "tail", "score"])
        for pair in rows(pairs):
            head, tail = pair["head"], pair["tail"]
            score = sum(weight[a] * weight[b] for a in neighbors[head] for b in neighbors[a] & neighbors[tail])
            writer.writerow([head, pair["relation"], tail, score])


if __name__ == "__main__":
    main(*sys.argv[1:])
