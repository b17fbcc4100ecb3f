"""cell against its authors' PyTorch code (hheidrich/CELL), whose folder LINKLAB_PEER_CELL names.

python bench/cell.py [cora] [covid] [growth] [sample]     (default: cora)

Both sides take 100 steps on CORA-ML's given split on one thread, and work out their score matrix. The peer's time
leaves out its imports and a first step to warm up. `covid` gives our time and memory on a graph too large for the peer.
`growth` times cell and rwr on synthetic graphs, and `sample` compares cell's sampled softmax with its exact one.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import commands
import harness

RANK, STEPS = 9, 100
ADAM = {"lr": 0.05, "weight_decay": 1e-6}


def run_peer() -> None:
    """Train the authors' model in this process, and print its seconds and AUROC."""
    sys.path.insert(0, str(Path(os.environ["LINKLAB_PEER_CELL"]) / "src"))
    np, sparse, torch, cell, utils = map(
        importlib.import_module, ("numpy", "scipy.sparse", "torch", "cell.cell", "cell.utils")
    )
    train, positives, negatives = (
        np.loadtxt(harness.data("cora-ml") / f"{name}.tsv", dtype=np.int64, skiprows=1)
        for name in ("train", "test", "test_neg")
    )
    both_ways = np.r_[train, train[:, ::-1]]
    graph = sparse.csr_matrix((np.ones(len(both_ways), np.float32), tuple(both_ways.T)))
    torch.manual_seed(1)
    cell.Cell(graph, RANK).train(1, torch.optim.Adam, ADAM)

    start = time.perf_counter()
    model = cell.Cell(graph, RANK)
    model.train(STEPS, torch.optim.Adam, ADAM)
    scores = utils.scores_matrix_from_transition_matrix(model())
    seconds = time.perf_counter() - start
    auroc, _ = utils.link_prediction_performance(scores, positives, negatives)
    print(json.dumps({"seconds": seconds, "auroc": float(auroc)}))


def cora() -> None:
    if "LINKLAB_PEER_CELL" not in os.environ:
        raise SystemExit("set LINKLAB_PEER_CELL to a checkout of hheidrich/CELL")
    params = {"rank": RANK, "steps": STEPS, "stop": "never", **ADAM}
    spec = {"dataset": "cora-ml", "protocol": {"baseline": False}, "extractor": {"plugin": "cell", "params": params}}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "spec.yaml"
        file.write_text(json.dumps(spec))
        ours = harness.linklab("run", file, "--jobs", "1")
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    peer = harness.timed([sys.executable, __file__, "--peer"], one_thread)
    result: Any = ours.json()["results"][0]
    quality = f"AUROC {result['metrics']['auroc']['mean']:.3f} against {peer.json()['auroc']:.3f}"
    quality += f"; {ours.peak_mb:.0f} MB against {peer.peak_mb:.0f} MB"
    harness.compare("cell, CORA-ML, --jobs 1", result["seconds"]["extract"], "CELL", peer.json()["seconds"], quality)


def covid() -> None:
    run = harness.linklab("run", harness.ROOT / "experiments" / "denoising" / "covid.yaml")
    auroc = run.json()["results"][0]["metrics"]["auroc"]["mean"]
    print(f"| cell, COVID-19 graph | {run.seconds:.3g} s | | | AUROC {auroc:.3f}; {run.peak_mb:.0f} MB |")


def growth() -> None:
    """CPU seconds on one thread under each task. On the largest graph, only cell's classify is run."""
    with tempfile.TemporaryDirectory() as folder:
        for edges in (20_000, 200_000, 2_000_000):
            graph, largest = commands.write_graph(Path(folder), edges, edges // 10), edges > 200_000
            for method in ["cell"] if largest else ["cell", "rwr"]:
                for task in ["classify"] if largest else commands.TASKS:
                    run = harness.linklab("run", commands.write_spec(graph, task, {"extractor": method}), "--jobs", "1")
                    cells = f"{run.cpu_seconds:.3g} CPU s | {run.peak_mb:.0f} MB"
                    print(f"| {method} | {task} | {edges:,} edges | {cells} |", flush=True)


def sample() -> None:
    for dataset, protocol in {"wn18rr": {}, "hetionet": {"relations": ["CbG"]}, "covid-cooccurrence": {}}.items():
        for name, params in {"sampled": {}, "exact": {"sample": 100_000}}.items():
            settings = {"task": "classify", "baseline": False, "split": {"repeats": 1}, **protocol}
            spec = {"dataset": dataset, "protocol": settings, "extractor": {"plugin": "cell", "params": params}}
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder) / "spec.yaml"
                file.write_text(json.dumps(spec))
                run = harness.linklab("run", file, "--jobs", "1")
            auroc = run.json()["results"][0]["candidates"][0]["valid"]["auroc"]["mean"]
            print(f"| {dataset} | {name} | {run.cpu_seconds:.3g} CPU s | validation AUROC {auroc:.3f} |", flush=True)


def main() -> None:
    benchmarks = {"cora": cora, "covid": covid, "growth": growth, "sample": sample, "--peer": run_peer}
    for name in sys.argv[1:] or ["cora"]:
        if name not in benchmarks:
            raise SystemExit(__doc__)
        benchmarks[name]()


if __name__ == "__main__":
    main()
