"""Measures how often the 95% interval of a single split holds the mean over many such splits.

    python bench/intervals.py LINKLAB [--draws N] [CASE...]

The case on Hetionet needs the dataset in LINKLAB_DATA.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

Spec = dict[str, Any]
METRICS = {"classify": ["auroc", "auprc"], "rank": ["mrr", "hits10"]}


def bursty_graph(path: Path, seed: int) -> str:
    """Writes a synthetic graph whose edges arrive ten at a time for one head, mostly within its group."""
    rng = random.Random(seed)
    edges: dict[tuple[int, int], int] = {}
    for moment in range(300):
        head = rng.randrange(100)
        tails = range(head % 5, 300, 5) if rng.random() < 0.7 else range(300)
        for tail in rng.sample(tails, 10):
            edges.setdefault((head, tail), moment)
    path.write_text("head\ttail\ttime\n" + "".join(f"h{h}\tt{t}\t{moment}\n" for (h, t), moment in edges.items()))
    return str(path)


def bursts(folder: Path, draws: int) -> Spec:
    graphs = [bursty_graph(folder / f"{seed}.tsv", seed) for seed in range(draws)]
    return {"dataset": graphs[0], "protocol": {"split": {"kind": "time"}}, "sweep": {"grid": {"dataset": graphs}}}


def resplits(dataset: str, relation: str, kind: str) -> Callable[[Path, int], Spec]:
    def spec(_: Path, draws: int) -> Spec:
        protocol = {"relations": [relation], "split": {"kind": kind}}
        return {"dataset": dataset, "protocol": protocol, "sweep": {"grid": {"seed": list(range(1, draws + 1))}}}

    return spec


CASES: dict[str, Callable[[Path, int], Spec]] = {
    "bursts": bursts,
    "demo-random": resplits("demo", "treats", "random"),
    "demo-cold": resplits("demo", "treats", "cold-tail"),
    "hetionet-cold": resplits("hetionet", "CtD", "cold-tail"),
}


def measure(linklab: str, case: str, task: str, draws: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        spec = CASES[case](folder, draws)
        spec["extractor"] = "rwr"
        spec["protocol"] |= {"task": task, "candidates": "typed"}
        spec["protocol"]["split"]["repeats"] = 1
        (folder / "spec.yaml").write_text(json.dumps(spec))
        command = [linklab, "run", str(folder / "spec.yaml"), "--json", "--workspace", str(folder / "workspace")]
        results = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["results"]
    estimates: dict[tuple[str, str], list[Spec]] = defaultdict(list)
    for result in results:
        for metric in METRICS[task]:
            estimates[result["method"], metric].append(result["metrics"][metric])
    for (method, metric), found in estimates.items():
        truth = statistics.mean(estimate["mean"] for estimate in found)
        covered = statistics.mean(estimate["ci95"][0] <= truth <= estimate["ci95"][1] for estimate in found)
        print(f"{case}\t{method}\t{metric}\tmean {truth:.3f}\tcovered {covered:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("linklab")
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    given = parser.parse_intermixed_args()
    for case in given.cases or CASES:
        for task in METRICS:
            measure(given.linklab, case, task, given.draws)


if __name__ == "__main__":
    main()
