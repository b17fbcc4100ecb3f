"""Tests on every free pair of a synthetic square grid, under a small memory budget.

    python bench/all_pairs.py [SIDE]

SIDE is the number of heads and of tails, 10,000 by default. Each head has ten edges, most within its group.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from harness import linklab

GROUPS = 100


def write_spec(folder: Path, side: int) -> Path:
    rng = random.Random(1)
    with (folder / "edges.tsv").open("w") as edges:
        edges.write("head\trelation\ttail\n")
        for head in range(side):
            for _ in range(10):
                tails = range(head % GROUPS, side, GROUPS) if rng.random() < 0.8 else range(side)
                edges.write(f"d{head}\tbinds\tt{rng.choice(tails)}\n")
    spec = {
        "dataset": "edges.tsv",
        "protocol": {"imbalance": "all", "split": {"repeats": 1}},
        "extractor": {"plugin": "complex", "params": {"dim": 16, "epochs": 10}},
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    return folder / "spec.yaml"


def main() -> None:
    side = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        done = linklab("run", write_spec(folder, side), "--memory", "500MB", workspace=folder / "workspace")
        record = done.json()
        size = sum(file.stat().st_size for file in Path(record["dir"]).rglob("*.*"))
    print(f"{done.seconds:.0f} s, {done.cpu_seconds:.0f} s of CPU")
    print(f"the largest process takes {done.peak_mb:.0f} MB, and the record {size / 1e6:.0f} MB")
    for result in record["results"]:
        negatives = result["repeats"][0]["audit"]["test"]["negatives"]
        auprc, auroc = (result["metrics"][metric]["mean"] for metric in ("auprc", "auroc"))
        print(f"{result['method']}: {negatives:,} test negatives, AUPRC {auprc:.4f}, AUROC {auroc:.4f}")


if __name__ == "__main__":
    main()
