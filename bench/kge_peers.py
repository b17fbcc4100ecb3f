"""The peers of bench/kge.py, and the filtered MRR that judges them."""

from __future__ import annotations

import itertools
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

import harness
import numpy as np
import torch
from torch import Tensor

Scorer = Callable[[Tensor, int, bool], Tensor]
"""Scores all entities for some anchors under one relation, as tails or, if the flag is set, as heads."""


def use_threads(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.manual_seed(1)


class Data:
    """A dataset in OpenKE's layout, as rows of head, relation and tail."""

    def __init__(self, folder: Path) -> None:
        def read(name: str) -> Tensor:
            return torch.from_numpy(np.loadtxt(next(folder.glob(name + "*")), skiprows=1, dtype=np.int64)[:, [0, 2, 1]])

        self.folder = folder
        self.train, self.valid, self.test = read("train2id"), read("valid2id"), read("test2id")
        self.known = torch.cat([self.train, self.valid, self.test])
        self.entities, self.relations = int(self.known[:, ::2].max()) + 1, int(self.known[:, 1].max()) + 1

    def sample(self, size: int) -> Tensor:
        return self.test[np.random.default_rng(1).choice(len(self.test), size, replace=False)]

    def mrr(self, scorer: Scorer) -> float:
        sample, ranks = self.sample(2000), []
        for relation in sample[:, 1].unique().tolist():
            asked, known = sample[sample[:, 1] == relation], self.known[self.known[:, 1] == relation]
            for anchor, answer in ((0, 2), (2, 0)):
                with torch.no_grad():
                    scores = scorer(asked[:, anchor], relation, answer == 0)
                target = scores.gather(1, asked[:, answer, None])
                rows, edges = (asked[:, anchor, None] == known[:, anchor]).nonzero().T
                scores[rows, known[edges, answer]] = -torch.inf
                ranks.append(1 + (scores > target).sum(1) + (scores == target).sum(1) / 2)
        return float((1 / torch.cat(ranks)).mean())

    def batches(self, rows: Tensor, size: int) -> Iterator[tuple[float, Tensor]]:
        """Shuffled batches without end, each with the epochs done after it."""
        for epoch in itertools.count():
            for i, batch in enumerate(rows[torch.randperm(len(rows))].split(size)):
                yield epoch + min(1, (i + 1) * size / len(rows)), batch


class Peer(Protocol):
    def steps(self) -> Iterator[float]:
        """Trains a batch at a time, and yields the epochs done."""

    def scores(self, anchors: Tensor, relation: int, heads: bool) -> Tensor: ...


class ComplExN3:
    """Lacroix, Usunier and Obozinski (2018): reciprocal relations, a softmax over all entities, Adagrad."""

    def __init__(self, data: Data, rank: int = 64) -> None:
        self.data = data
        self.nodes = (1e-3 * torch.randn(data.entities, 2 * rank)).requires_grad_()
        self.links = (1e-3 * torch.randn(2 * data.relations, 2 * rank)).requires_grad_()

    def logits(self, anchors: Tensor, links: Tensor) -> Tensor:
        (a, b), (c, d) = anchors.chunk(2, -1), links.chunk(2, -1)
        return torch.cat([a * c - b * d, a * d + b * c], -1) @ self.nodes.T

    def steps(self) -> Iterator[float]:
        # The rate is ours, which gets there sooner than the paper's 0.1.
        optimizer = torch.optim.Adagrad([self.nodes, self.links], lr=0.3)
        inverse = self.data.train.flip(1) + torch.tensor([0, self.data.relations, 0])
        for done, batch in self.data.batches(torch.cat([self.data.train, inverse]), 500):
            head, link, tail = self.nodes[batch[:, 0]], self.links[batch[:, 1]], self.nodes[batch[:, 2]]
            re, im = torch.cat([head, link, tail]).chunk(2, -1)
            cubes = ((re * re + im * im) ** 1.5).sum() / len(batch)
            optimizer.zero_grad()
            (torch.nn.functional.cross_entropy(self.logits(head, link), batch[:, 2]) + 0.05 * cubes).backward()
            optimizer.step()
            yield done

    def scores(self, anchors: Tensor, relation: int, heads: bool) -> Tensor:
        return self.logits(self.nodes[anchors], self.links[relation + heads * self.data.relations])


def pykeen_model(data: Data, name: str, **params: Any) -> Any:
    from pykeen import models, triples

    factory = triples.CoreTriplesFactory.create(data.train, data.entities, data.relations)
    return getattr(models, name)(triples_factory=factory, random_seed=1, **params)


class PyKeenTransE:
    """PyKEEN's model, loss and sampler, in a bare loop that spares it its data loader and callbacks."""

    def __init__(self, data: Data) -> None:
        self.data = data
        loss = {"loss": "marginranking", "loss_kwargs": {"margin": 3}}
        self.model = pykeen_model(data, "TransE", embedding_dim=64, scoring_fct_norm=1, **loss)

    def steps(self) -> Iterator[float]:
        from pykeen.sampling import BasicNegativeSampler

        sampler = BasicNegativeSampler(mapped_triples=self.data.train)
        optimizer = torch.optim.Adam(self.model.parameters(), lr=0.002)
        for done, batch in self.data.batches(self.data.train, 4096):
            positive = self.model.score_hrt(batch)
            negative = self.model.score_hrt(sampler.corrupt_batch(batch).view(-1, 3))
            optimizer.zero_grad()
            self.model.loss.process_slcwa_scores(positive, negative).backward()
            optimizer.step()
            self.model.post_parameter_update()
            yield done

    def scores(self, anchors: Tensor, relation: int, heads: bool) -> Tensor:
        nodes, link = self.model.entity_representations[0](), self.model.relation_representations[0]()[relation]
        return -torch.cdist(nodes[anchors] + (-link if heads else link), nodes, p=1)


def pykeen_ranking(data: Data, dim: int, sample: int, clock: Callable[[], float]) -> float:
    """Seconds for the whole test set, from what a second sample adds to the first."""
    from pykeen.evaluation import RankBasedEvaluator

    model = pykeen_model(data, "ComplEx", embedding_dim=dim)

    def seconds(size: int) -> float:
        start = clock()
        RankBasedEvaluator(metrics=["mrr"], add_defaults=False).evaluate(
            model, data.sample(size), batch_size=128, use_tqdm=False, additional_filter_triples=[data.known]
        )
        return clock() - start

    seconds(1)
    fixed = seconds(1)
    return fixed + (seconds(sample + 1) - fixed) * len(data.test) / sample


class FastTransX:
    """With its own defaults. At five times the rate it levels off sooner, but much lower."""

    DIM = 100

    def __init__(self, data: Data, folder: Path) -> None:
        if "LINKLAB_PEER_FAST_TRANSX" not in os.environ:
            raise SystemExit("set LINKLAB_PEER_FAST_TRANSX to the folder of the Fast-TransX binaries")
        self.binaries, self.folder = Path(os.environ["LINKLAB_PEER_FAST_TRANSX"]), folder
        for name in ("entity2id.txt", "relation2id.txt"):
            shutil.copyfile(data.folder / name, folder / name)
        for name in ("train2id.txt", "triple2id.txt"):
            np.savetxt(folder / name, data.train[:, [0, 2, 1]], "%d", header=str(len(data.train)), comments="")
        (folder / "tranSparsedata").mkdir()
        for table in ("entity2vec", "relation2vec"):
            (folder / "tranSparsedata" / f"{table}.bern").symlink_to(folder / "transe" / f"{table}.vec")
        self.write_patterns(torch.bincount(data.train[:, 1]).numpy())

    def write_patterns(self, sizes: Any) -> None:
        """TranSparse's free cells, row by row. Its score is right only if both sides have the same."""
        random, numbers = np.random.default_rng(1), []
        for size in sizes:
            for row in (random.random((self.DIM, self.DIM)) < size / sizes.max()) | np.eye(self.DIM, dtype=bool):
                numbers += [row.sum(), *row.nonzero()[0]]
        for side in "lr":
            np.savetxt(self.folder / f"set_num_{side}.txt", [len(numbers), *numbers], "%d")

    def train(self, model: str, epochs: int, threads: int) -> harness.Timed:
        (self.folder / model).mkdir(exist_ok=True)
        options = {"size": self.DIM, "sizeR": self.DIM, "epochs": epochs, "thread": threads}
        paths = {"input": self.folder, "output": self.folder / model, "init": self.folder / "transe"}
        flags = [part for key, value in options.items() for part in (f"-{key}", str(value))]
        flags += [part for key, path in paths.items() for part in (f"-{key}", f"{path}/")]
        return harness.timed([self.binaries / model, *flags])

    def scorer(self, model: str) -> Scorer:
        def read(table: str) -> Tensor:
            return torch.from_numpy(np.loadtxt(self.folder / model / f"{table}.vec", dtype=np.float32))

        nodes, links = read("entity2vec"), read("relation2vec")
        weights = links if model == "transe" else read("A").view(-1, self.DIM)

        def project(x: Tensor, relation: int, heads: bool) -> Tensor:
            if model == "transe":
                return x
            if model == "transh":
                return x - torch.outer(x @ weights[relation], weights[relation])
            return (
                x @ weights.view(-1, self.DIM, self.DIM)[relation + (model == "transparse" and not heads) * len(links)]
            )

        def scores(anchors: Tensor, relation: int, heads: bool) -> Tensor:
            moved = project(nodes[anchors], relation, not heads) + (-1 if heads else 1) * links[relation]
            return -torch.cdist(moved, project(nodes, relation, heads), p=1)

        return scores
