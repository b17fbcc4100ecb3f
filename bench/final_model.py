"""How well `predict` finds treatments that are hidden from linklab, and how true its probabilities are.

python bench/final_model.py [SEED...]     (default: 1 to 5)

Each seed hides another fifth of Hetionet's treatments. LINKLAB_BEFORE may name an earlier binary to run beside.
"""

from __future__ import annotations

import gzip
import json
import os
import random
import sys
import tempfile
from pathlib import Path

import harness
import yaml

SPEC = harness.ROOT / "experiments" / "hetionet-treats.yaml"


def edges() -> list[list[str]]:
    """The rows of head, relation and tail that the spec reads."""
    relations = yaml.safe_load(SPEC.read_text())["dataset"]["relations"]
    with gzip.open(harness.data("hetionet") / "edges.sif.gz", "rt") as file:
        return [row for row in (line.rstrip("\n").split("\t") for line in file) if row[1] in relations]


def treatments(rows: list[list[str]]) -> list[tuple[str, str]]:
    return [(head, tail) for head, relation, tail in rows if relation == "CtD"]


def write_spec(folder: Path, seed: int) -> tuple[Path, set[tuple[str, str]]]:
    """A default spec on the graph without a fifth of its treatments, and those."""
    data, rows = harness.data("hetionet"), edges()
    known = treatments(rows)
    hidden = set(random.Random(seed).sample(known, len(known) // 5))
    kept = (row for row in rows if row[1] != "CtD" or (row[0], row[2]) not in hidden)
    (folder / "edges.tsv").write_text("head\trelation\ttail\n" + "".join("\t".join(row) + "\n" for row in kept))
    spec = {
        "dataset": {"edges": "edges.tsv", "nodes": str(data / "nodes.tsv"), "symmetric": ["CrC", "DrD", "GcG", "GiG"]},
        "protocol": {"relations": ["CtD"]},
        "extractor": "paths",
        "learner": "logistic",
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    return folder / "spec.yaml", hidden


def measure(seed: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        spec, hidden = write_spec(Path(scratch), seed)
        for binary in filter(None, (str(harness.binary()), os.environ.get("LINKLAB_BEFORE"))):
            run = harness.timed([binary, "predict", spec, "--top", "500", "--json", "--workspace", Path(scratch) / "w"])
            links = run.json()["predictions"]
            found = [(link["head"]["id"], link["tail"]["id"]) in hidden for link in links]
            mean = sum(link["probability"] for link in links[:100]) / 100
            print(
                f"| seed {seed}, {binary} | {sum(found)} of {len(hidden)} in the top 500 | "
                f"top 100: mean probability {mean:.2f}, found {sum(found[:100]) / 100:.2f} | {run.seconds:.2f} s |",
                flush=True,
            )


if __name__ == "__main__":
    for argument in sys.argv[1:] or "12345":
        measure(int(argument))
