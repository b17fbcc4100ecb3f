"""PyKEEN's models as one extractor, trained on linklab's graphs and judged by linklab's metrics."""

import logging
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from pykeen.models import model_resolver
from pykeen.training import training_loop_resolver
from pykeen.triples import CoreTriplesFactory

import linklab

SCORES_AT_ONCE = 1 << 15


@dataclass
class PyKEEN(linklab.Extractor):
    """A knowledge-graph embedding from PyKEEN. Its one feature is its score."""

    uses = linklab.Uses(seed=True)
    libraries = ("pykeen", "torch")

    model: str = linklab.param("RotatE", "The name of a PyKEEN model.")
    dim: int = linklab.param(64, "The size of an embedding.", minimum=1)
    options: dict[str, Any] = linklab.param({}, "Further arguments of the model, such as loss.")
    loop: Literal["slcwa", "lcwa"] = linklab.param("slcwa", "Train against sampled negatives, or against all nodes.")
    inverse: bool = linklab.param(False, "Add an inverse of each relation.")
    epochs: int = linklab.param(50, "Passes over the edges.", minimum=1)
    batch: int = linklab.param(512, "Edges in a step.", minimum=1)
    lr: float = linklab.param(0.01, "Adam's learning rate.", exclusiveMinimum=0)

    def __post_init__(self) -> None:
        try:
            model_resolver.lookup(self.model)
        except KeyError:
            raise ValueError(f"PyKEEN has no model {self.model}; it has {sorted(model_resolver.options)}") from None

    def fit(self, fit: linklab.ExtractorFit) -> None:
        graph = fit.graph
        triples = CoreTriplesFactory(
            torch.from_numpy(both_ways(graph)), graph.num_nodes, len(graph.relations), self.inverse
        )
        self.network = model_resolver.make(
            self.model, self.options, triples_factory=triples, embedding_dim=self.dim, random_seed=fit.seed
        )
        loop = training_loop_resolver.make(
            self.loop,
            model=self.network,
            triples_factory=triples,
            optimizer_kwargs={"lr": self.lr},
            automatic_memory_optimization=False,
        )
        batch = min(self.batch, triples.num_triples)
        losses = loop.train(triples, num_epochs=self.epochs, batch_size=batch, use_tqdm=False, pin_memory=False)
        for epoch, loss in enumerate(losses):
            fit.metric("loss", epoch, loss)

    def score(self, query: linklab.Query) -> ArrayLike:
        with torch.inference_mode():
            # A pair has one score here, but PyKEEN would score candidate heads through the inverse relation.
            if query.pairs.grid and not (self.inverse and query.pairs.grid.anchors_are_tails):
                return self.score_grid(query.pairs.grid)
            batches = torch.from_numpy(as_rows(query.pairs)).split(SCORES_AT_ONCE)
            return np.concatenate([self.network.predict_hrt(batch).numpy().ravel() for batch in batches])

    def score_grid(self, grid: linklab.Grid) -> ArrayLike:
        candidates = torch.tensor(grid.candidates, dtype=torch.long)
        rows = []
        for anchors in torch.tensor(grid.anchors, dtype=torch.long).split(SCORES_AT_ONCE // len(candidates) + 1):
            relations = torch.full_like(anchors, grid.relation)
            if grid.anchors_are_tails:
                rows.append(self.network.predict_h(torch.stack([relations, anchors], 1), heads=candidates))
            else:
                rows.append(self.network.predict_t(torch.stack([anchors, relations], 1), tails=candidates))
        return np.asarray(torch.cat(rows)).ravel()

    def transform(self, query: linklab.Query) -> linklab.Block:
        return linklab.Block(self.score(query) if len(query.pairs) else [], ["score"])


def as_rows(pairs: linklab.Pairs) -> NDArray[np.int64]:
    return np.stack([pairs.head, pairs.relation, pairs.tail], axis=1, dtype=np.int64)


def both_ways(graph: linklab.Graph) -> NDArray[np.int64]:
    """The edges, with the mirror of each one whose relation is symmetric."""
    edges = as_rows(graph.edges)
    symmetric = np.array([relation.symmetric for relation in graph.relations])[graph.edges.relation]
    return np.unique(np.concatenate([edges, edges[symmetric, ::-1]]), axis=0)


if __name__ == "__main__":
    logging.getLogger("pykeen").setLevel(logging.ERROR)
    linklab.serve(PyKEEN)
