"""Every command and every built-in, on synthetic graphs of growing size.

    python bench/commands.py [commands] [methods] [memory] [--edges N...] [--only METHOD...]

Each row is a whole process on all cores, with one repeat. A method's run starts from a cold cache.
The commands are also timed through the Python client, which must be installed.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import memory
import numpy as np
import pandas as pd

import linklab

TASKS = ["classify", "rank", "denoise"]
OWN_SCORES = "degree neighbors rwr transe transh transr transparse distmult complex rotate deepwalk node2vec line sdne"
METHODS: dict[str, dict[str, Any]] = {
    **{name: {"extractor": name} for name in [*OWN_SCORES.split(), "cell", "pathnet", "rules", "kronrls", "nrlmf"]},
    "attributes+logistic": {"extractor": "attributes", "learner": "logistic"},
    "netgan, 20 iterations": {"extractor": {"plugin": "netgan", "params": {"iterations": 20}}},
    **{f"paths+{name}": {"extractor": "paths", "learner": name} for name in ["logistic", "tree", "forest", "boost"]},
    "line+transe+cascade": {"extractor": ["line", "transe"], "learner": "cascade"},
}
NEED_ATTRIBUTES = {"kronrls", "nrlmf", "attributes+logistic"}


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


def write_attributes(graph: Path) -> Path:
    """32 numbers for each node, which are alike within a community."""
    edges = pd.read_csv(graph, sep="\t")
    nodes = np.unique(pd.concat([edges["head"], edges["tail"]]).str[1:].astype(int))
    random = np.random.default_rng(len(nodes))
    values = random.normal(size=(nodes.max() // 50 + 1, 32))[nodes // 50] + random.normal(size=(len(nodes), 32))
    path = graph.with_suffix(".attributes.tsv")
    table = pd.DataFrame(values, index=[f"n{node}" for node in nodes]).add_prefix("x")
    table.to_csv(path, sep="\t", index_label="id", float_format="%.3f")
    return path


def write_spec(graph: Path, task: str, keys: dict[str, Any], **protocol: Any) -> Path:
    split = {"repeats": 1} | ({"test": 100, "valid": 100} if task == "rank" else {})
    settings = {"task": task, "relations": ["r0"], "split": split, "baseline": False} | protocol
    path = graph.with_suffix(".yaml")
    path.write_text(json.dumps({"dataset": graph.name, "protocol": settings, **keys}))
    return path


def time_method(name: str, graphs: list[Path]) -> None:
    cells, peak = [], 0.0
    for graph in graphs:
        keys = dict(METHODS[name])
        if name in NEED_ATTRIBUTES:
            keys["dataset"] = {"edges": graph.name, "attributes": {"x": write_attributes(graph).name}}
        try:
            runs = [harness.linklab("run", write_spec(graph, task, keys)) for task in TASKS]
        except SystemExit as refusal:
            cells.append(str(refusal).splitlines()[-1])
        else:
            cells.append(" / ".join(f"{run.cpu_seconds:.2g}" for run in runs))
            peak = max(run.peak_mb for run in runs)
    print(f"| {name} | {' | '.join(cells)} | {peak:.0f} MB |", flush=True)


def command_seconds(graph: Path) -> dict[str, float]:
    spec, out = write_spec(graph, "classify", METHODS["paths+logistic"]), graph.with_suffix("")
    model = out.with_suffix(".zip")
    shortlist = [*(f"--head=n{node}" for node in range(10)), "--per=head", "--rank-by=lift", "--evidence=2"]
    commands: dict[str, list[str | Path]] = {
        "data show": ["data", "show", graph],
        "init": ["init", graph, "--out", out.with_suffix(".starter.yaml")],
        "validate": ["validate", spec],
        "run": ["run", spec],
        "run, cached": ["run", spec],
        "compare": ["compare"],
        "predict --head": ["predict", spec, "--head", "n1"],
        "predict, a shortlist": ["predict", spec, *shortlist],
        "explain": ["explain", spec],
        "explain a pair": ["explain", spec, "--head", "n1", "--tail", "n2"],
        "export features": ["export", spec, "features", "--out", out],
        "export pairs": ["export", spec, "pairs", "--out", out.with_suffix(".pairs")],
        "export model": ["export", spec, "model", "--out", model],
        "predict from the model": ["predict", model, "--head", "n1"],
        "report": ["report", "--out", out.with_suffix(".html")],
        "run with ablate": ["run", spec, "--set=ablate=relations"],
        "run with a search": ["run", spec, "--set=sweep.search.trials=20"],
        "export trials": ["export", graph.stem, "trials", "--out", out.with_suffix(".trials")],
        "export figures": ["export", graph.stem, "figures", "--out", out.with_suffix(".figures")],
    }
    workspace = out.with_suffix(".workspace")
    return {name: harness.linklab(*args, workspace=workspace).cpu_seconds for name, args in commands.items()}


def client_seconds(graph: Path) -> dict[str, float]:
    """The same jobs from a data frame."""
    frame, out = pd.read_csv(graph, sep="\t"), graph.with_suffix(".python")
    spec = json.loads(write_spec(graph, "classify", METHODS["paths+logistic"]).read_text())
    del spec["dataset"]
    seconds: dict[str, float] = {}

    def timed(name: str, call: Callable[..., Any], *args: Any, **flags: Any) -> Any:
        start = time.perf_counter()
        result = call(*args, **flags)
        seconds[f"Python: {name}"] = time.perf_counter() - start
        return result

    for name in "run", "run, cached":
        result = timed(name, linklab.run, spec, edges=frame, workspace=out, progress=False)
    timed("predict --head", result.predict, head="n1")
    heads = [f"n{node}" for node in range(10)]
    timed("predict, a shortlist", result.predict, head=heads, per="head", rank_by="lift", evidence=2)
    timed("explain a pair", result.explain, head="n1", tail="n2")
    timed("export model", result.save, out / "model.zip")
    timed("report", result.report, out / "report.html")
    return seconds


def time_commands(graphs: list[Path]) -> None:
    os.environ["PATH"] = f"{harness.binary().parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["MLFLOW_TRACKING_URI"] = ""
    columns = [command_seconds(graph) | client_seconds(graph) for graph in graphs]
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:.2g}' for column in columns)} |", flush=True)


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
    parser.add_argument("--only", nargs="+", choices=METHODS, default=list(METHODS))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        graphs = [write_graph(Path(name), edges, edges // 10) for edges in args.edges]
        if "commands" in args.jobs:
            time_commands(graphs)
        if "methods" in args.jobs:
            for method in args.only:
                time_method(method, graphs)
        if "memory" in args.jobs:
            weigh_ranking(Path(name))


if __name__ == "__main__":
    main()
