"""An extractor with a seed, mapped tables, a factored block and embeddings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

import linklab

ITERATIONS = 30


@dataclass
class Spectral(linklab.Extractor):
    """A diffusion map: the leading eigenvectors of the normalised adjacency matrix."""

    uses = linklab.Uses(seed=True)
    libraries = ("scipy",)

    dim: int = linklab.param(32, "The number of eigenvectors.", minimum=1)
    time: int = linklab.param(4, "The steps of diffusion: more let the leading eigenvectors count more.", minimum=0)

    def fit(self, fit: linklab.ExtractorFit) -> None:
        adjacency = fit.graph.adjacency()
        scale = np.maximum(adjacency.sum(axis=1), 1)[:, None] ** -0.5

        def diffuse(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
            """Half stays in place, so that the largest eigenvalues win, not the most negative."""
            return np.asarray((vectors + scale * (adjacency @ (scale * vectors))) / 2)

        vectors = np.random.default_rng(fit.seed).normal(size=(fit.graph.num_nodes, self.dim))
        for iteration in range(ITERATIONS):
            vectors = np.linalg.qr(diffuse(vectors))[0].astype(np.float64)
            fit.progress(iteration + 1, ITERATIONS)
        for _ in range(self.time):
            vectors = diffuse(vectors)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        fit.files.save("vectors", (vectors / np.maximum(lengths, 1e-12)).astype(np.float32))

    def transform(self, query: linklab.Query) -> linklab.Factored:
        vectors = query.files.load("vectors")
        return linklab.Factored(vectors, vectors, query.pairs.head, query.pairs.tail, "product")

    def score(self, query: linklab.Query) -> ArrayLike:
        return np.asarray(self.transform(query)[:].sum(axis=1))

    def embeddings(self, query: linklab.Query) -> list[linklab.Embedding]:
        return [linklab.Embedding("nodes", query.files.load("vectors"))]


if __name__ == "__main__":
    linklab.serve(Spectral)
