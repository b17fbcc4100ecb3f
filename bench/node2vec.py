"""node2vec against node2vec-c (xgfs/node2vec-c) built with -Ofast, whose binary LINKLAB_PEER_NODE2VEC names.

python bench/node2vec.py [cora] [cores] [cora-2] [million] [million-cores]     (default: cora cores)

Both sides get the same graph and params, and so train on the same number of pairs. The peer's time is its training loop
alone. Ours is the whole extraction: preparing the walks, training, storing the vectors and scoring.
"""

from __future__ import annotations

import json
import os
import re
import struct
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.metrics import roc_auc_score

Pairs = NDArray[np.int64]
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
"""linklab asks for huge pages, so the peer gets them too."""
PEER_FLAGS = {
    "dim": "-dim",
    "walks": "-nwalks",
    "length": "-walklen",
    "window": "-window",
    "negatives": "-nsamples",
    "lr": "-lr",
}


@dataclass(frozen=True)
class Job:
    name: str
    train: Pairs
    positives: Pairs
    negatives: Pairs
    params: Mapping[str, float]

    def pairs(self) -> float:
        """The pairs in all windows, before both sides thin out the most frequent nodes (3% of CORA-ML's pairs)."""
        window, length = int(self.params["window"]), self.params["length"]
        in_a_walk = sum(2 * (length - gap) * (window + 1 - gap) / window for gap in range(1, window + 1))
        return len(np.unique(self.train)) * self.params["walks"] * in_a_walk


@dataclass(frozen=True)
class Outcome:
    seconds: float
    auroc: float


def cora() -> Job:
    """CORA-ML's given split, with the params of the node2vec paper."""
    train, positives, negatives = (
        pl.read_csv(harness.data("cora-ml") / f"{name}.tsv", separator="\t").to_numpy()
        for name in ("train", "test", "test_neg")
    )
    params = {"dim": 128, "walks": 10, "length": 80, "window": 10, "negatives": 5, "lr": 0.025}
    return Job("CORA-ML", train, positives, negatives, params)


def million(nodes: int = 1_000_000, community: int = 20, held_out: int = 10_000) -> Job:
    """A synthetic graph of small communities, numbered at random. One short walk a node keeps the peer to minutes."""
    random = np.random.default_rng(1)
    heads = np.repeat(np.arange(nodes), 4)
    inside = heads // community * community + random.integers(0, community, len(heads))
    tails = np.where(random.random(len(heads)) < 0.95, inside, random.integers(0, nodes, len(heads)))
    edges = np.sort(random.permutation(nodes)[np.c_[heads, tails]], axis=1)
    keys = random.permutation(np.unique(edges[edges[:, 0] < edges[:, 1]] @ [nodes, 1]))
    drawn = np.sort(random.integers(0, nodes, (held_out, 2)), axis=1)
    negatives = drawn[(drawn[:, 0] < drawn[:, 1]) & ~np.isin(drawn @ [nodes, 1], keys)]
    edges = np.c_[keys // nodes, keys % nodes]
    params = {"dim": 128, "walks": 1, "length": 20, "window": 5, "negatives": 5, "lr": 0.2}
    return Job(f"{nodes:,} synthetic nodes", edges[held_out:], edges[:held_out], negatives, params)


def write_spec(job: Job, folder: Path) -> Path:
    parts = {"train": job.train, "test": job.positives, "test_negatives": job.negatives}
    for name, pairs in parts.items():
        pl.DataFrame(pairs, schema=["source", "target"], orient="row").write_csv(folder / f"{name}.tsv", separator="\t")
    spec = {
        "dataset": {name: f"{name}.tsv" for name in parts},
        "protocol": {"baseline": False, "threshold": 0.5, "split": {"valid": 0}},
        "extractor": {"plugin": "node2vec", "params": job.params},
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    return folder / "spec.yaml"


def ours(spec: Path, threads: int) -> Outcome:
    result: Any = harness.linklab("run", spec, "--jobs", str(threads)).json()["results"][0]
    return Outcome(result["seconds"]["extract"], result["metrics"]["auroc"]["mean"])


def peer(job: Job, folder: Path, threads: int) -> Outcome:
    if "LINKLAB_PEER_NODE2VEC" not in os.environ:
        raise SystemExit("set LINKLAB_PEER_NODE2VEC to the binary of node2vec-c")
    nodes = 1 + max(int(pairs.max()) for pairs in (job.train, job.positives, job.negatives))
    both_ways = np.r_[job.train, job.train[:, ::-1]]
    graph = sparse.csr_array((np.ones(len(both_ways)), tuple(both_ways.T)), shape=(nodes, nodes)).sorted_indices()
    arrays = np.r_[graph.indptr[:-1], graph.indices].astype("<i4")
    (folder / "graph.bcsr").write_bytes(b"XGFS" + struct.pack("<qq", nodes, graph.nnz) + arrays.tobytes())
    command: list[str | Path] = [os.environ["LINKLAB_PEER_NODE2VEC"], "-input", folder / "graph.bcsr"]
    command += ["-output", folder / "vectors", "-threads", str(threads), "-seed", "1", "-verbose", "1"]
    for name, value in job.params.items():
        command += [PEER_FLAGS[name], str(value)]
    seconds = float(re.findall(r"took (\S+) s", harness.timed(command, HUGE_PAGES).stdout)[0])
    return Outcome(seconds, centred_cosine_auroc(job, np.fromfile(folder / "vectors", np.float32).reshape(nodes, -1)))


def centred_cosine_auroc(job: Job, vectors: NDArray[np.float32]) -> float:
    """Score the peer's vectors as linklab scores its own."""
    vectors -= vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    ends = vectors[np.r_[job.positives, job.negatives]]
    ends /= np.linalg.norm(ends, axis=2, keepdims=True)
    return float(roc_auc_score(np.arange(len(ends)) < len(job.positives), (ends[:, 0] * ends[:, 1]).sum(axis=1)))


def against_peer(job: Job, threads: int = 1) -> None:
    """One thread by default: the peer's threads share one random generator, which slows them down."""
    with tempfile.TemporaryDirectory() as folder:
        mine, theirs = ours(write_spec(job, Path(folder)), threads), peer(job, Path(folder), threads)
    rates = " against ".join(f"{job.pairs() / side.seconds / 1e6:.1f}" for side in (mine, theirs))
    quality = f"{rates} million pairs a second; AUROC {mine.auroc:.3f} against {theirs.auroc:.3f}"
    harness.compare(f"node2vec, {job.name}, --jobs {threads}", mine.seconds, "node2vec-c", theirs.seconds, quality)


def two_cores(job: Job, runs: int) -> None:
    """Compare what a second thread gains with what a second process does. The best of the runs counts."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        spec = write_spec(job, Path(folder))
        one, two = (min((ours(spec, threads) for _ in range(runs)), key=lambda o: o.seconds) for threads in (1, 2))
        apart = min(sum(outcome.seconds for outcome in pool.map(ours, [spec, spec], [1, 1])) / 2 for _ in range(runs))
    if one.auroc != two.auroc:
        raise SystemExit("the result depends on the number of threads")
    threads_gain, processes_gain = one.seconds / two.seconds, 2 * one.seconds / apart
    quality = f"two processes gain {processes_gain:.2f}x, and two threads {threads_gain / processes_gain:.0%} of that"
    harness.compare(f"node2vec, {job.name}, --jobs 2", two.seconds, "--jobs 1", one.seconds, quality)


def main() -> None:
    benchmarks = {
        "cora": lambda: against_peer(cora()),
        "cores": lambda: two_cores(cora(), runs=3),
        "cora-2": lambda: against_peer(cora(), threads=2),
        "million": lambda: against_peer(million()),
        "million-cores": lambda: two_cores(million(), runs=1),
    }
    for name in sys.argv[1:] or ["cora", "cores"]:
        if name not in benchmarks:
            raise SystemExit(__doc__)
        benchmarks[name]()


if __name__ == "__main__":
    main()
