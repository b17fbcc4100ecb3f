"""Test MRR and time of `rules` with default params, each from a cold cache.

python bench/rules.py [DATASET ...]
"""

from __future__ import annotations

import sys

import harness

DATASETS = ["wn18rr", "fb15k-237", "umls"] + [
    f"grail-{source}-v{version}" for source in ("wn18rr", "fb15k-237") for version in (1, 2)
]


def main() -> None:
    spec = harness.ROOT / "experiments" / "wn18rr-rules.yaml"
    for dataset in sys.argv[1:] or DATASETS:
        run = harness.linklab("run", spec, "--set", f"dataset={dataset}")
        metrics = run.json()["results"][0]["metrics"]
        quality = f"MRR {metrics['mrr']['mean']:.3f}, hits@10 {metrics['hits10']['mean']:.3f}"
        print(f"{dataset}: {quality}, {run.cpu_seconds:.1f} CPU s, {run.seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
