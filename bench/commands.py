"""Every command and every built-in through the CLI, on synthetic graphs of growing size.

    python bench/commands.py [commands] [methods] [memory] [--edges N...]

Each row is a whole process on all cores, with one repeat. A method's run starts from a cold cache.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import harness
import memory
import numpy as np

TASKS = ["classify", "rank", "denoise"]
OWN_SCORES = "degree neighbors rwr transe transh transr transparse distmult complex rotate deepwalk node2vec line sdne"
METHODS: dict[str, dict[str, Any]] = {
    **{name: {"extractor": name} for name in [*OWN_SCORES.split(), "cell"]},
    "netgan, 20 iterations": {"extractor": {"plugin": "netgan", "params": {"iterations": 20}}},
    **{f"paths+{name}": {"extractor": "paths", "learner": name} for name in ["logistic", "tree", "forest", "boost"]},
    "line+transe+cascade": {"extractor": ["line", "transe"], "learner": "cascade"},
}


def write_graph(folder: Path, edges: int, nodes: int) -> Path:
    """Four relations among communities of 50 nodes, some of which are far more popular than others."""
    random = np.random.default_rng(edges)
    heads = random.permutation(nodes)[(nodes * random.random(edges) ** 1.5).astype(int)]
    near = heads // 50 * 50 + random.integers(50, size=edges)
    tails = np.where(random.random(edges) < 0.8, near, random.integers(nodes, size=edges))
    rows = zip(heads, random.integers(4, size=edges), tails, strict=True)
    path = folder / f"edges-{edges}.tsv"
    path.write_text("head\trelation\ttail\n" + "".join(f"n{h}\tr{r}\tn{t}\n" for h, r, t in rows))
    return path


def write_spec(graph: Path, task: str, method: dict[str, Any], **protocol: Any) -> Path:
    split = {"repeats": 1} | ({"test": 100, "valid": 100} if task == "rank" else {})
    settings = {"task": task, "relations": ["r0"], "split": split, "baseline": False} | protocol
    path = graph.with_suffix(".yaml")
    path.write_text(json.dumps({"dataset": graph.name, "protocol": settings, **method}))
    return path


def time_methods(graphs: list[Path]) -> None:
    for name, method in METHODS.items():
        runs = [[harness.linklab("run", write_spec(graph, task, method)) for task in TASKS] for graph in graphs]
        cells = [" / ".join(f"{run.seconds:.2g}" for run in by_task) for by_task in runs]
        print(f"| {name} | {' | '.join(cells)} | {max(run.peak_mb for run in runs[-1]):.0f} MB |", flush=True)


def time_commands(graphs: list[Path]) -> None:
    rows: dict[str, list[str]] = {}
    for graph in graphs:
        spec, out = write_spec(graph, "classify", METHODS["paths+logistic"]), graph.with_suffix("")
        commands: dict[str, list[str | Path]] = {
            "data show": ["data", "show", graph],
            "init": ["init", graph, "--out", out.with_suffix(".starter.yaml")],
            "validate": ["validate", spec],
            "run": ["run", spec],
            "run, cached": ["run", spec],
            "compare": ["compare"],
            "predict --head": ["predict", spec, "--head", "n1"],
            "explain": ["explain", spec],
            "explain a pair": ["explain", spec, "--head", "n1", "--tail", "n2"],
            "export features": ["export", spec, "features", "--out", out],
            "report": ["report", "--out", out.with_suffix(".html")],
        }
        for name, args in commands.items():
            seconds = harness.linklab(*args, workspace=out.with_suffix(".workspace")).seconds
            rows.setdefault(name, []).append(f"{seconds:.2g}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def weigh_ranking(folder: Path) -> None:
    """Rank 10,000 triples against 300,000 entities."""
    method = {"extractor": {"plugin": "complex", "params": {"dim": 32, "epochs": 1}}}
    split = {"repeats": 1, "test": 10_000, "valid": 100}
    spec = write_spec(write_graph(folder, 1_500_000, 300_000), "rank", method, split=split)
    harness.binary()
    with memory.Watch(0.2) as watch:
        run = harness.linklab("run", spec)
    nodes, seconds = run.json()["datasets"][0]["nodes"], run.json()["results"][0]["seconds"]["evaluate"]
    print(f"| 10,000 triples against {nodes:,} entities | {seconds:.3g} s | {watch.peak_mb:.0f} MB in all |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["commands", "methods"])
    parser.add_argument("--edges", nargs="+", type=int, default=[2_000, 20_000, 200_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        graphs = [write_graph(Path(name), edges, edges // 10) for edges in args.edges]
        if "commands" in args.jobs:
            time_commands(graphs)
        if "methods" in args.jobs:
            time_methods(graphs)
        if "memory" in args.jobs:
            weigh_ranking(Path(name))


if __name__ == "__main__":
    main()
