"""Test AUPRC on Yamanishi's sets, beside the published KronRLS and NRLMF in NumPy on the same folds.

python bench/drug_targets_quality.py [cells] [drugs] [targets] [nr] [gpcr] [ic] [uncovered]

The default is all three splits of all three sets. `uncovered` sets `split.cover: false`, as the literature tests them.
"""

from __future__ import annotations

import collections
import sys
import tempfile
from pathlib import Path
from typing import Any

import drug_targets
import drug_targets_peers as peers
import harness
import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

FAMILIES = ["nr", "gpcr", "ic"]
COLD = "protocol.split={kind: cold-%s, folds: %d, valid: 0}"
# The spec, and the changes to it.
SETTINGS = {
    "cells": ("yamanishi-cells.yaml", []),
    "drugs": ("drug-targets.yaml", [COLD % ("head", 10)]),
    "targets": ("drug-targets.yaml", [COLD % ("tail", 5)]),  # of ten folds, the cover leaves some of nr no positive
}
PEERS = {"KronRLS in NumPy": peers.kronrls_eigh, "NRLMF in NumPy": peers.nrlmf}


def areas(setting: str, family: str, covered: bool) -> dict[str, float]:
    """Each method's mean AUPRC over the folds of three seeds."""
    spec, changes = SETTINGS[setting]
    if not covered:
        changes = [COLD % ("tail", 10)] if setting == "targets" else changes
        changes = [*changes, "protocol.split.cover=false"]
    changes = [*changes, f"sweep.grid={{dataset: [yamanishi-{family}], seed: [1, 2, 3]}}"]
    links, heads, tails = drug_targets.yamanishi(family)
    names = pd.read_csv(harness.data("yamanishi") / f"{family}_admat_dgc.txt", sep="\t", index_col=0)

    def cells(rows: pd.DataFrame) -> tuple[Any, Any]:
        return names.columns.get_indexer(rows["head"]), names.index.get_indexer(rows["tail"])

    found = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        flags = [word for change in changes for word in ("--set", change)]
        run = harness.linklab("run", harness.ROOT / "experiments" / spec, *flags, workspace=folder)
        (record,) = folder.glob("runs/*")
        for number, result in enumerate(run.json()["results"]):
            seed = result["condition"]["seed"]
            folds = folder / f"folds{seed}"
            if result["baseline"]:
                choice = ["--method", "kronrls", "--set", f"seed={seed}"]
                harness.linklab("export", record, "folds", *choice, "--out", folds, workspace=folder)
            for file in record.glob(f"scores/{number}/*/scores.tsv"):
                rows = pd.read_csv(file, sep="\t")
                scores = {result["method"]: rows["score"].to_numpy()}
                for name, peer in PEERS.items() if result["baseline"] else ():
                    graph = np.zeros_like(links)
                    graph[cells(pd.read_csv(folds / file.parent.name / "graph.tsv", sep="\t"))] = 1
                    scores[name] = peer(graph, (heads + heads.T) / 2, (tails + tails.T) / 2)[cells(rows)]
                for name, score in scores.items():
                    found[name].append(average_precision_score(links[cells(rows)], score))
    return {name: float(np.mean(values)) for name, values in found.items()}


def main() -> None:
    peers.DECAY = 1
    words = sys.argv[1:]
    if not set(words) <= {*SETTINGS, *FAMILIES, "uncovered"}:
        raise SystemExit(__doc__)
    families = [word for word in words if word in FAMILIES] or FAMILIES
    for setting in [word for word in words if word in SETTINGS] or SETTINGS:
        results = [areas(setting, family, "uncovered" not in words) for family in families]
        for name in results[0]:
            print(f"| {setting} | {name} | {' / '.join(f'{result[name]:.3f}' for result in results)} |", flush=True)


if __name__ == "__main__":
    main()
