"""NBFNet (Zhu et al., 2021) in PyTorch for the CPU, on one of GraIL's splits.

python bench/nbfnet_peer.py SPLIT SECONDS MRR

It trains for so many CPU seconds, or until it has that test MRR. At each check it prints a line of JSON: the CPU
seconds of training so far and of one test, and the MRR. It has the paper's six layers of 32 numbers. To save
time, sums stand in for the paper's PNA, and a softmax over all nodes for its sampled negatives.
"""

from __future__ import annotations

import json
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
import torch
from torch import Tensor, nn

WIDTH, LAYERS, BATCH, RATE = 32, 6, 8, 5e-3
CHECKS = [2 ** (-i / 3) for i in reversed(range(19))]
"""The shares of the time after which the model is tested."""


def read(files: list[Path], relations: dict[str, int]) -> tuple[list[Tensor], int]:
    """Each file's rows of (anchor, label, answer), and the number of nodes. Rows 2i and 2i + 1 are one edge."""
    nodes: dict[str, int] = {}
    tables = []
    for file in files:
        rows = []
        for head, relation, tail in map(str.split, file.read_text().splitlines()):
            h, t = nodes.setdefault(head, len(nodes)), nodes.setdefault(tail, len(nodes))
            label = 2 * relations.setdefault(relation, len(relations))
            rows += [(h, label, t), (t, label + 1, h)]
        tables.append(torch.tensor(rows))
    return tables, len(nodes)


class Sums:
    """A sparse matrix of ones with its transpose, so that both passes are fast products."""

    def __init__(self, rows: Tensor, columns: Tensor, shape: tuple[int, int]) -> None:
        entries = torch.sparse_coo_tensor(torch.stack([rows, columns]), torch.ones(len(rows)), shape).coalesce()
        self.matrix, self.transpose = entries.to_sparse_csr(), entries.t().to_sparse_csr()


class Product(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, sums: Sums, states: Tensor) -> Tensor:
        context.sums = sums
        return (sums.matrix @ states.flatten(1)).unflatten(1, (-1, WIDTH))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, (context.sums.transpose @ gradient.flatten(1)).unflatten(1, (-1, WIDTH))


class Graph:
    """The edges of one label into one node share a factor, so their senders are added up first."""

    def __init__(self, arcs: Tensor, nodes: int, labels: int) -> None:
        groups, group_of = torch.unique(arcs[:, 2] * labels + arcs[:, 1], return_inverse=True)
        self.nodes, self.labels = nodes, groups % labels
        self.senders = Sums(group_of, arcs[:, 0], (len(groups), nodes))
        self.receivers = Sums(groups // labels, torch.arange(len(groups)), (nodes, len(groups)))


class Layer(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.factors = nn.Linear(WIDTH, labels * WIDTH)
        self.update = nn.Linear(2 * WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, graph: Graph, states: Tensor, boundary: Tensor, queries: Tensor) -> Tensor:
        factors = self.factors(queries).unflatten(1, (-1, WIDTH)).transpose(0, 1).contiguous()
        messages = Product.apply(graph.senders, states) * factors.index_select(0, graph.labels)
        sums = Product.apply(graph.receivers, messages) + boundary
        return states + self.norm(self.update(torch.cat([states, sums], -1))).relu_()


class NBFNet(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.queries = nn.Embedding(labels, WIDTH)
        self.layers = nn.ModuleList(Layer(labels) for _ in range(LAYERS))
        self.of_state, self.of_query = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, 2 * WIDTH, bias=False)
        self.score = nn.Linear(2 * WIDTH, 1)

    def forward(self, graph: Graph, batch: Tensor) -> Tensor:
        """The score of each node for each query."""
        queries = self.queries(batch[:, 1])
        boundary = torch.zeros(graph.nodes, len(batch), WIDTH)
        boundary[batch[:, 0], torch.arange(len(batch))] = queries
        states = boundary
        for layer in self.layers:
            states = layer(graph, states, boundary, queries)
        return self.score((self.of_state(states) + self.of_query(queries)).relu_()).squeeze(-1).T


class Answers:
    """The known answers of each query."""

    def __init__(self, arcs: Tensor) -> None:
        self.of: dict[tuple[int, int], list[int]] = defaultdict(list)
        for anchor, label, answer in arcs.tolist():
            self.of[anchor, label].append(answer)

    def without_others(self, scores: Tensor, batch: Tensor) -> Tensor:
        others = torch.zeros(scores.shape, dtype=torch.bool)
        for row, (anchor, label, answer) in enumerate(batch.tolist()):
            others[row, self.of[anchor, label]] = True
            others[row, answer] = False
        return scores.masked_fill(others, -torch.inf)


def mean_reciprocal_rank(model: NBFNet, graph: Graph, test: Tensor, known: Answers) -> float:
    total = 0.0
    for batch in test.split(BATCH):
        scores = known.without_others(model(graph, batch), batch)
        own = scores.gather(1, batch[:, 2:])
        ranks = (scores > own).sum(1) + ((scores == own).sum(1) + 1) / 2
        total += float((1 / ranks).sum())
    return total / len(test)


def steps(model: NBFNet, arcs: Tensor, nodes: int, labels: int) -> Iterator[None]:
    """Train without end. A batch's own edges leave the graph."""
    optimizer, known = torch.optim.Adam(model.parameters(), RATE, fused=True), Answers(arcs)
    while True:
        for rows in torch.randperm(len(arcs)).split(BATCH):
            batch, kept = arcs[rows], torch.ones(len(arcs), dtype=torch.bool)
            kept[rows] = kept[rows ^ 1] = False
            scores = known.without_others(model(Graph(arcs[kept], nodes, labels), batch), batch)
            optimizer.zero_grad()
            nn.functional.cross_entropy(scores, batch[:, 2]).backward()
            optimizer.step()
            yield


def main() -> None:
    warnings.filterwarnings("ignore", "Sparse")
    torch.manual_seed(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    split, seconds, goal = sys.argv[1], float(sys.argv[2]), float(sys.argv[3])
    seen, unseen = harness.data("grail") / split, harness.data("grail") / f"{split}_ind"
    relations: dict[str, int] = {}
    (train,), nodes = read([seen / "train.txt"], relations)
    files, new_nodes = read([unseen / f"{name}.txt" for name in ("train", "valid", "test")], relations)
    labels = 2 * len(relations)
    inference, test, known = Graph(files[0], new_nodes, labels), torch.cat(files[1:]), Answers(torch.cat(files))
    model = NBFNet(labels)
    training, spent, queries = steps(model, train, nodes, labels), 0.0, 0
    next(training)  # The first step also loads parts of PyTorch, so it is not timed.
    for share in CHECKS:
        while spent < share * seconds:
            start = time.process_time()
            next(training)
            spent += time.process_time() - start
            queries += BATCH
        start = time.process_time()
        with torch.no_grad():
            mrr = mean_reciprocal_rank(model, inference, test, known)
        check = {"cpu_seconds": spent + time.process_time() - start, "epochs": queries / len(train), "mrr": mrr}
        print(json.dumps(check), flush=True)
        if mrr >= goal:
            break


if __name__ == "__main__":
    main()
