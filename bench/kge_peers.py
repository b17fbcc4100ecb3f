"""The trainers that bench/kge.py races against."""

from __future__ import annotations

import math
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import numpy as np
import torch
from kge_ranking import Data, Floats, Ints, Scorer, complex_scorer, processor_has
from torch import Tensor


@dataclass(frozen=True)
class ComplExN3:
    """Lacroix, Usunier and Obozinski (2018), with reciprocal relations and Adagrad, whose rate falls to 0.

    The softmax is over negatives that a batch shares, which is many times faster than over all entities.
    """

    dim: int
    batch: int
    negatives: int
    rate: float = 0.5
    penalty: float = 0.05
    bfloat16: bool = processor_has("avx512_bf16")

    def train(self, data: Data, epochs: int, threads: int) -> Scorer:
        torch.set_num_threads(threads)
        torch.manual_seed(1)
        rows = torch.from_numpy(data.both_ways(data.train))
        nodes = (1e-2 * torch.randn(data.entities, 2 * self.dim)).requires_grad_()
        links = (1e-2 * torch.randn(2 * data.relations, 2 * self.dim)).requires_grad_()
        optimizer = torch.optim.Adagrad([nodes, links], lr=self.rate, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * math.ceil(len(rows) / self.batch))
        for _ in range(epochs):
            for batch in rows[torch.randperm(len(rows))].split(self.batch):
                optimizer.zero_grad()
                self.loss(nodes, links, batch).backward()
                optimizer.step()
                schedule.step()
        return complex_scorer(nodes.detach().numpy(), links.detach().numpy())

    def loss(self, nodes: Tensor, links: Tensor, batch: Tensor) -> Any:
        # One gather makes one dense gradient.
        picked = torch.cat([batch[:, 0], batch[:, 2], torch.randint(len(nodes), (self.negatives,))])
        anchors, answers, negatives = nodes.index_select(0, picked).split([len(batch), len(batch), self.negatives])
        (a, b), (c, d) = anchors.chunk(2, 1), links.index_select(0, batch[:, 1]).chunk(2, 1)
        queries = torch.cat([a * c - b * d, a * d + b * c], 1)
        with torch.autocast("cpu", enabled=self.bfloat16):
            logits = queries @ negatives.T
        # This is the log of the sum of the exponentials, by the kernel that is fused.
        rivals = logits[:, 0].float() - logits.log_softmax(1)[:, 0].float()
        fit = torch.nn.functional.softplus(rivals - (queries * answers).sum(1)).sum()
        # There are fewer links than rows in a batch.
        cubes = moduli_cubed(links) @ torch.bincount(batch[:, 1], minlength=len(links)).float()
        return fit + self.penalty * (cubes + moduli_cubed(anchors).sum() + moduli_cubed(answers).sum())


# The likeliest to win come first, since they spare the others their longest trainings.
COMPLEX_SETTINGS = (
    ComplExN3(dim=32, batch=2048, negatives=1024),
    ComplExN3(dim=64, batch=2048, negatives=1024),
    ComplExN3(dim=64, batch=2048, negatives=512),
    ComplExN3(dim=32, batch=2048, negatives=512, penalty=0.08),
    ComplExN3(dim=32, batch=1024, negatives=1024, penalty=0.08),
    ComplExN3(dim=32, batch=4096, negatives=2048),
    ComplExN3(dim=48, batch=2048, negatives=768, rate=0.3, bfloat16=False),
)


def moduli_cubed(vectors: Tensor) -> Tensor:
    real, imaginary = vectors.square().chunk(2, 1)
    squares = real + imaginary
    return (squares * (squares + 1e-20).sqrt()).sum(1)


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
        self.write_patterns(np.bincount(data.train[:, 1]))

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

        def score(anchors: Ints, relations: Ints, out: Floats) -> None:
            for way in np.unique(relations).tolist():
                rows, relation, heads = relations == way, way % len(links), way >= len(links)
                moved = project(nodes[anchors[rows]], relation, not heads) + (-1 if heads else 1) * links[relation]
                out[rows] = -torch.cdist(moved, project(nodes, relation, heads), p=1).numpy()

        return score
