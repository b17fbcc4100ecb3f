"""A training loop with validation, learning curves, checkpoints and a search space."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import rankdata

import linklab

BATCH = 256
MARGIN = 4


@dataclass
class Translation(linklab.Extractor):
    """TransE: a pair's score is the higher, the nearer its head and its relation add up to its tail."""

    uses = linklab.Uses(seed=True, valid=True)
    resumable = True

    dim: int = linklab.param(32, "The size of a vector.", minimum=1, search=[16, 32, 64])
    rate: float = linklab.param(
        0.1, "Adagrad's learning rate.", exclusiveMinimum=0, search={"min": 0.03, "max": 1.0, "log": True}
    )
    epochs: int = linklab.param(30, "The most passes over the edges.", minimum=1)
    patience: int = linklab.param(5, "Stop after this many epochs without a better validation AUROC.", minimum=1)

    def fit(self, fit: linklab.ExtractorFit) -> None:
        random = np.random.default_rng(fit.seed)
        self.relations_from = fit.graph.num_nodes
        vectors = random.normal(0, 0.1, (fit.graph.num_nodes + len(fit.graph.relations), self.dim))
        squares = np.full_like(vectors, 1e-8)
        self.vectors, self.best_auroc, self.best_epoch = vectors.copy(), 0.0, 0
        edges = self.rows_of(fit.graph.edges)
        # All that an epoch changes is named here, so that a checkpoint holds it.
        for epoch in fit.steps(self.epochs, self, vectors, squares, random):
            batches = np.array_split(random.permutation(edges), len(edges) // BATCH + 1)
            losses = [self.learn(vectors, squares, batch, random) for batch in batches]
            fit.metric("loss", epoch, sum(losses) / len(losses))
            fit.progress(epoch + 1, self.epochs)
            if len(set(fit.valid.labels)) < 2:  # the final model has no validation rows
                self.vectors = vectors.copy()
                continue
            value = auroc(fit.valid.labels, scores_of(vectors, self.rows_of(fit.valid.pairs)))
            fit.metric("valid_auroc", epoch, value)
            if value > self.best_auroc:
                self.vectors, self.best_auroc, self.best_epoch = vectors.copy(), value, epoch
            elif epoch - self.best_epoch >= self.patience:
                print(f"stopped early, with the model of epoch {self.best_epoch}")
                break

    def learn(
        self,
        vectors: NDArray[np.float64],
        squares: NDArray[np.float64],
        edges: NDArray[np.int64],
        random: np.random.Generator,
    ) -> float:
        """Take a step on some edges and on as many false ones, and give the loss."""
        false = edges.copy()
        false[np.arange(len(false)), random.choice([0, 2], len(false))] = random.integers(
            self.relations_from, size=len(false)
        )
        rows, signs = np.concatenate([edges, false]), np.repeat([1.0, -1.0], len(edges))
        margins = signs * scores_of(vectors, rows)
        slopes = 2 * (signs * expit(-margins))[:, None] * gaps_of(vectors, rows)
        gradient = np.zeros_like(vectors)
        np.add.at(gradient, rows.T, np.stack([slopes, slopes, -slopes]))
        squares += gradient**2
        vectors -= self.rate * gradient / np.sqrt(squares)
        return float(np.logaddexp(0, -margins).mean())

    def rows_of(self, pairs: linklab.Pairs) -> NDArray[np.int64]:
        """For each pair, where its head, its relation and its tail are among the vectors."""
        return np.stack([pairs.head, self.relations_from + pairs.relation, pairs.tail], axis=1, dtype=np.int64)

    def score(self, query: linklab.Query) -> NDArray[np.float64]:
        return scores_of(self.vectors, self.rows_of(query.pairs))


def gaps_of(vectors: NDArray[np.float64], rows: NDArray[np.int64]) -> NDArray[np.float64]:
    head, relation, tail = vectors[rows.T]
    return np.asarray(head + relation - tail)


def scores_of(vectors: NDArray[np.float64], rows: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.asarray(MARGIN - (gaps_of(vectors, rows) ** 2).sum(axis=1))


def auroc(labels: NDArray[np.uint8], scores: NDArray[np.float64]) -> float:
    positives = int(labels.sum())
    return float((rankdata(scores)[labels == 1].mean() - (positives + 1) / 2) / (len(labels) - positives))


if __name__ == "__main__":
    linklab.serve(Translation)
