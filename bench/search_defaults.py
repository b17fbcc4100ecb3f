"""`search: {trials: 30}` with the built-in spaces, beside the same method with its defaults.

    python bench/search_defaults.py [DATASET ...]

Both are tested on the same rows, by the metric that the search selects on. Without names it runs the small datasets.
"""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import harness

RANK: dict[str, Any] = {"task": "rank"}
CLASSIFY: dict[str, Any] = {"split": {"repeats": 3}}
DRUG_TARGETS: dict[str, Any] = {**CLASSIFY, "imbalance": {"train": "1:10", "test": "all"}}
COMPLEX, KRONRLS = {"extractor": "complex"}, {"extractor": "kronrls"}
PATHS = {"extractor": "paths", "learner": "logistic"}

# Each dataset's protocol and method.
SMALL = {
    "kinships": (RANK, COMPLEX),
    "umls": (RANK, COMPLEX),
    "yamanishi-nr": ({**DRUG_TARGETS, "split": {"repeats": 10, "valid": 0.12, "test": 0.12}}, KRONRLS),
    "yamanishi-gpcr": (DRUG_TARGETS, KRONRLS),
    "yamanishi-ic": (DRUG_TARGETS, KRONRLS),
    "cora-ml": ({"split": {"repeats": 1}}, {"extractor": "rwr"}),
}
LARGE = {
    "fb15k-237": (RANK, COMPLEX),
    "wn18rr": (RANK, COMPLEX),
    "hetionet": ({**CLASSIFY, "relations": ["CtD"], "imbalance": "1:10"}, PATHS),
}


def measure(dataset: str) -> None:
    protocol, method = (SMALL | LARGE)[dataset]
    methods = [{"name": "defaults", **method}, {"name": "search", **method, "sweep": {"search": {"trials": 30}}}]
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder) / "spec.yaml"
        spec.write_text(json.dumps(dict(dataset=dataset, protocol={**protocol, "baseline": False}, methods=methods)))
        run = harness.linklab("run", spec)
    results = run.json()["results"]
    metric = results[1]["select"]
    means = " | ".join(f"{result['metrics'][metric]['mean']:.3f}" for result in results)
    p = next(test["p"] for test in run.json()["comparisons"] if test["metric"] == metric)
    print(f"| {dataset} | {'+'.join(method.values())} | {metric} | {means} | {p:.2g} |", flush=True)


if __name__ == "__main__":
    print("| dataset | method | metric | defaults | search | p |")
    for name in sys.argv[1:] or SMALL:
        measure(name)
