"""Times a training query of pathnet on synthetic graphs with hubs.

    python bench/pathnet_scale.py [NODES ...]

Each node has three edges to nodes that are drawn by Zipf's law, and one to a node near it. A query's time is the
difference of two runs that differ in their number of queries.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from harness import linklab

FEW, MANY = 1_000, 21_000


def write_edges(path: Path, nodes: int) -> None:
    rng = random.Random(1)
    with path.open("w") as edges:
        edges.write("head\trelation\ttail\n")
        for head in range(nodes):
            edges.write(f"n{head}\tnear\tn{(head + rng.randint(1, 5)) % nodes}\n")
            for relation in range(3):
                edges.write(f"n{head}\tr{relation}\tn{int(nodes ** rng.random()) - 1}\n")


def write_spec(folder: Path, nodes: int, queries: int) -> Path:
    split = {"test": 50, "valid": 10, "repeats": 1}
    spec = {
        "dataset": "edges.tsv",
        "protocol": {"task": "rank", "relations": ["r0"], "split": split, "baseline": False},
        "extractor": {"plugin": "pathnet", "params": {"epochs": queries / (2 * nodes)}},
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    return folder / "spec.yaml"


def main() -> None:
    for nodes in [int(arg) for arg in sys.argv[1:]] or [10_000, 1_000_000]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_edges(folder / "edges.tsv", nodes)
            few, many = (linklab("run", write_spec(folder, nodes, n), "--jobs", "1") for n in (FEW, MANY))
        each = 1000 * (many.cpu_seconds - few.cpu_seconds) / (MANY - FEW)
        print(
            f"{nodes:,} nodes: {each:.2f} ms of CPU for a query; the longer run takes {many.cpu_seconds:.0f} s of CPU, "
            f"and its largest process {many.peak_mb:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
