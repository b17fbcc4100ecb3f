"""KronRLS and NRLMF in NumPy, with linklab's defaults and in float32, for drug_targets.py.

python bench/drug_targets_peers.py PEER DIR

It reads and writes the files that bench/timer does, and prints each matrix's seconds as JSON.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import linalg, sparse

Array = Any
NEIGHBORS, DECAY, SIGMA = 5, 0.7, 1.0
RANK, STEPS, RATE, C, LAMBDA, ALPHA, BETA = 50, 100, 0.5, 5.0, 0.125, 0.25, 0.125


def nearest(similarity: Array) -> tuple[Array, Array]:
    """The columns of each row's largest values, and those values."""
    columns = np.argpartition(similarity, -NEIGHBORS, axis=1)[:, -NEIGHBORS:]
    return columns, np.take_along_axis(similarity, columns, axis=1)


def mean_of_nearest(rows: Array, similarity: Array) -> Array:
    columns, weights = nearest(similarity)
    weights *= DECAY ** np.argsort(np.argsort(-weights))
    weights /= np.maximum(weights.sum(1, keepdims=True), 1e-20)
    return np.einsum("ik,ikj->ij", weights, rows[columns])


def fill_unlinked(rows: Array, similarity: Array, linked: Array) -> None:
    rows[~linked] = mean_of_nearest(rows, similarity[~linked] * linked)


def shrinkage(links: Array, similarity: Array) -> Array:
    """For each row 1 or, if it is empty, the slope of the sparsest rows on what filling would make of them."""
    degrees = links.sum(1)
    linked = degrees > 0
    if linked.all():
        return np.ones_like(degrees)
    sparsest = np.flatnonzero(linked & (degrees <= np.quantile(degrees[linked], 0.25, method="lower")))
    others = similarity[sparsest] * linked
    others[np.arange(len(sparsest)), sparsest] = 0
    filled = mean_of_nearest(links, others)
    return np.where(linked, 1, np.clip(np.vdot(filled, links[sparsest]) / np.vdot(filled, filled), 0.05, 1))


def shrink(scores: Array, links: Array, heads: Array, tails: Array) -> Array:
    return scores * np.minimum.outer(shrinkage(links, heads), shrinkage(links.T, tails))


def kernel(profiles: Array, similarity: Array) -> Array:
    k = profiles @ profiles.T
    squares = k.diagonal().copy()
    scale = 1 / squares.mean()
    k *= 2 * scale
    k -= scale * squares
    k -= scale * squares[:, None]
    np.exp(k, out=k)
    k += similarity
    k *= 0.5
    return k


def kernels(links: Array, heads: Array, tails: Array) -> tuple[Array, Array, Array]:
    y = links.copy()
    fill_unlinked(y, heads, links.any(1))
    fill_unlinked(y.T, tails, links.any(0))
    return y, kernel(y, heads), kernel(y.T, tails)


def eigen(k: Array) -> tuple[Array, Array]:
    values, vectors = linalg.eigh(k.T, driver="evd", overwrite_a=True, check_finite=False)
    return np.maximum(values, 0), vectors


def kronrls_eigh(links: Array, heads: Array, tails: Array) -> Array:
    """The published method. SciPy's eigh keeps float32, where NumPy's would not."""
    y, of_heads, of_tails = kernels(links, heads, tails)
    (lam, p), (mu, q) = eigen(of_heads), eigen(of_tails)
    products = np.outer(lam, mu)
    rotated = gemm(p.T, sparse.csr_array(y) @ q)
    rotated *= products / (products + SIGMA)
    return gemm(gemm(p, rotated), q.T)


def gemm(a: Array, b: Array) -> Array:
    """SciPy's own product: next to its eigh, the threads of NumPy's BLAS would compete with those of SciPy's."""
    turn_a, turn_b = not a.flags.f_contiguous, not b.flags.f_contiguous
    return linalg.blas.sgemm(1, a.T if turn_a else a, b.T if turn_b else b, trans_a=turn_a, trans_b=turn_b)


def kronrls_sytrd(links: Array, heads: Array, tails: Array) -> Array:
    """linklab's idea in raw LAPACK calls: the heads' kernel is only reduced to a tridiagonal matrix."""
    y, of_heads, of_tails = kernels(links, heads, tails)
    mu, q = eigen(of_tails)
    lapack, work = linalg.lapack, 64 * len(y) + 8192
    reflectors, diagonal, beside, taus, _ = lapack.ssytrd(of_heads.T, lower=1, lwork=work, overwrite_a=1)
    reflectors = np.asfortranarray(reflectors[1:, :-1])
    a = np.asfortranarray(sparse.csr_array(y) @ q)
    a[1:] = lapack.sormqr("L", "T", reflectors, taus, a[1:], work)[0]
    for j, value in enumerate(mu):
        a[:, j] = lapack.sptsv(value * diagonal + SIGMA, value * beside, a[:, j])[2]
    a[1:] = lapack.sormqr("L", "N", reflectors, taus, a[1:], work)[0]
    return y - SIGMA * gemm(a, q.T)


class Factor:
    """One side of NRLMF."""

    def __init__(self, links: Array, similarity: Array, alpha: float, seed: int) -> None:
        n = len(links)
        self.vectors = np.random.default_rng(seed).standard_normal((n, RANK), np.float32) / RANK**0.5
        self.squares = np.full_like(self.vectors, 1e-20)
        others = similarity.copy()
        np.fill_diagonal(others, 0)
        columns, weights = nearest(others)
        graph = sparse.csr_array((weights.ravel(), columns.ravel(), np.arange(n + 1) * NEIGHBORS), (n, n))
        graph = (graph + graph.T) * (alpha / 2)
        self.penalty = sparse.csr_array(sparse.diags_array(graph.sum(1) + LAMBDA) - graph, dtype=np.float32)
        # Blocks of rows stay in the cache from one product to the next.
        size = max(1, (1 << 20) // links.shape[1])
        self.blocks = [(slice(i, i + size), np.flatnonzero(links[i : i + size])) for i in range(0, n, size)]
        self.scratch = np.empty((min(size, n), links.shape[1]), np.float32)

    def step(self, others: Array) -> None:
        """sigmoid(x) is (1 + tanh(x/2))/2, and tanh is NumPy's quickest way to it."""
        half = others * 0.5
        gradient = self.penalty @ self.vectors + half.sum(0)
        for rows, cells in self.blocks:
            own = self.vectors[rows]
            block = np.matmul(own, half.T, out=self.scratch[: len(own)])
            flat = np.tanh(block, out=block).ravel()
            flat[cells] = C * flat[cells] - (C + 1)
            gradient[rows] += block @ half
        self.squares += gradient * gradient
        self.vectors -= RATE * gradient / np.sqrt(self.squares)


def nrlmf(links: Array, heads: Array, tails: Array) -> Array:
    u, v = Factor(links, heads, ALPHA, 0), Factor(links.T, tails, BETA, 1)
    for _ in range(STEPS):
        u.step(v.vectors)
        v.step(u.vectors)
    fill_unlinked(u.vectors, heads, links.any(1))
    fill_unlinked(v.vectors, tails, links.any(0))
    return 0.5 + 0.5 * np.tanh(u.vectors @ (0.5 * v.vectors.T))


PEERS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "kronrls-eigh": kronrls_eigh,
    "kronrls-sytrd": kronrls_sytrd,
    "nrlmf": nrlmf,
}


def main() -> None:
    peer, folder = PEERS[sys.argv[1]], Path(sys.argv[2])
    heads, tails = ((s + s.T) / 2 for s in (np.load(folder / "heads.npy"), np.load(folder / "tails.npy")))
    seconds = []
    for fold in range(len(list(folder.glob("links*.npy")))):
        links = np.load(folder / f"links{fold}.npy")
        start = time.perf_counter()
        scores = shrink(peer(links, heads, tails), links, heads, tails)
        seconds.append(time.perf_counter() - start)
        np.save(folder / f"scores{fold}.npy", scores)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
