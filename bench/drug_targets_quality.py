"""Test AUPRC on Yamanishi's sets, beside the published KronRLS and NRLMF in NumPy on the same folds.

python bench/drug_targets_quality.py [cells] [drugs] [targets]     (default: all)

Every node of these sets has a link, so one without any in a fold's graph must have a held-out one. The second half of
each row leaves out the test pairs with such a node. In a cold split, that concerns the end that is not cold.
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
COLD = "protocol.split={kind: cold-%s, test: 0.1, valid: 0, repeats: 30}"
# The spec, a change to it, and whether the head and the tail should have a link in the graph.
SETTINGS = {
    "cells": ("yamanishi-cells.yaml", "sweep.grid.seed=[1, 2, 3]", (True, True)),
    "drugs": ("drug-targets.yaml", COLD % "head", (False, True)),
    "targets": ("drug-targets.yaml", COLD % "tail", (True, False)),
}
PEERS = {"KronRLS in NumPy": peers.kronrls_eigh, "NRLMF in NumPy": peers.nrlmf}


def areas(setting: str, family: str) -> dict[str, Any]:
    """Each method's mean AUPRC on all test pairs, and on those whose ends have links."""
    spec, change, (warm_head, warm_tail) = SETTINGS[setting]
    links, heads, tails = drug_targets.yamanishi(family)
    names = pd.read_csv(harness.data("yamanishi") / f"{family}_admat_dgc.txt", sep="\t", index_col=0)
    found = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        changes = ["--set", f"dataset=yamanishi-{family}", "--set", change]
        run = harness.linklab("run", harness.ROOT / "experiments" / spec, *changes, workspace=Path(folder))
        for number, result in enumerate(run.json()["results"]):
            for file in Path(folder).glob(f"runs/*/scores/{number}/*/scores.tsv"):
                rows = pd.read_csv(file, sep="\t")
                i, j = names.columns.get_indexer(rows["head"]), names.index.get_indexer(rows["tail"])
                graph = links.copy()
                graph[i, j] = 0
                warm = (graph.any(1)[i] | (not warm_head)) & (graph.any(0)[j] | (not warm_tail))
                scores = {result["method"]: rows["score"].to_numpy()}
                for name, peer in PEERS.items() if result["baseline"] else ():
                    scores[name] = peer(graph, (heads + heads.T) / 2, (tails + tails.T) / 2)[i, j]
                labels = links[i, j]
                for name, score in scores.items():
                    of_warm = average_precision_score(labels[warm], score[warm]) if labels[warm].any() else np.nan
                    found[name].append((average_precision_score(labels, score), of_warm))
    return {name: np.nanmean(values, axis=0) for name, values in found.items()}


def main() -> None:
    peers.DECAY = 1
    for setting in sys.argv[1:] or SETTINGS:
        if setting not in SETTINGS:
            raise SystemExit(__doc__)
        results = [areas(setting, family) for family in FAMILIES]
        for name in results[0]:
            halves = (" / ".join(f"{result[name][half]:.3f}" for result in results) for half in (0, 1))
            print(f"| {setting} | {name} | {' | '.join(halves)} |", flush=True)


if __name__ == "__main__":
    main()
