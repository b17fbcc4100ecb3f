"""Sweeps of learners on Hetionet's treatments beside the same loops in scikit-learn, and a stage's overhead.

    python bench/sweep.py [--full] [quality] [logistic] [forest] [boost] [overhead]

Both sides start from ready features and use all cores. linklab's time is that of its whole process;
scikit-learn's is that of the loop alone, in workers that are already running. Without --full, the
sweeps of forest and boost have 10 settings and 2 repeats, and not 100 and 10.
"""

from __future__ import annotations

import argparse
import itertools
import json
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import numpy as np
import polars as pl
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.tree import DecisionTreeClassifier

SPEC = harness.ROOT / "experiments" / "hetionet-treats.yaml"
REPEATS = 10
MIN_SUPPORT = 5
PAIR = ["head", "relation", "tail"]

Params = dict[str, Any]
Grid = dict[str, list[Any]]


@dataclass(frozen=True)
class Fold:
    """Sparse features and labels by split."""

    x: dict[str, Any]
    y: dict[str, Any]


def read_fold(folder: Path) -> Fold:
    def read(name: str) -> pl.DataFrame:
        return pl.read_csv(folder / f"{name}.tsv", separator="\t", infer_schema=False)

    features = read("features").with_columns(column=pl.col("feature").rank("dense") - 1)
    width = features["feature"].n_unique()
    x, y = {}, {}
    for split in "train", "valid", "test":
        rows = read(split).with_row_index("row")
        cells = rows.join(features, on=PAIR)
        values = cells["value"].cast(pl.Float64).to_numpy()
        x[split] = sparse.csr_matrix((values, (cells["row"], cells["column"])), shape=(len(rows), width))
        y[split] = rows["label"].cast(pl.Int8).to_numpy()
    supported = x["train"].getnnz(axis=0) >= MIN_SUPPORT
    return Fold({split: table[:, supported] for split, table in x.items()}, y)


def peer(learner: str, params: Params) -> Any:
    """scikit-learn's model with its own defaults, and params under linklab's names."""
    if learner == "logistic":
        l1_ratio = int(params.get("penalty") == "l1")
        return LogisticRegression(C=params.get("c", 1), l1_ratio=l1_ratio, solver="liblinear", random_state=1)
    if learner == "tree":
        return DecisionTreeClassifier(random_state=1)
    names = {"min_leaf": "min_samples_leaf", "lr": "learning_rate", "leaves": "max_leaf_nodes"}
    names |= {"features": "max_features", "l2": "l2_regularization"}
    if learner == "forest":
        model, names["trees"] = RandomForestClassifier, "n_estimators"
    else:
        model, names["trees"] = HistGradientBoostingClassifier, "max_iter"
    return model(random_state=1, **{names[key]: value for key, value in params.items() if key != "patience"})


def peer_test_auroc(learner: str, settings: list[Params], fold: Fold) -> float:
    """Fit each setting, and test the best by validation AUPRC."""
    x = fold.x if learner == "logistic" else {split: table.toarray() for split, table in fold.x.items()}
    models = [peer(learner, params).fit(x["train"], fold.y["train"]) for params in settings]
    best = max(models, key=lambda m: average_precision_score(fold.y["valid"], m.predict_proba(x["valid"])[:, 1]))
    return float(roc_auc_score(fold.y["test"], best.predict_proba(x["test"])[:, 1]))


class Bench:
    """A workspace that holds the features, and the same features for scikit-learn."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.ready = folder, folder / "ready"
        for what in "folds", "features":
            harness.linklab("export", SPEC, what, "--out", folder / "export", workspace=self.ready)
        harness.linklab("run", SPEC, "--set", "learner=tree", workspace=self.ready)
        self.folds = [read_fold(folder / "export" / str(repeat)) for repeat in range(REPEATS)]
        self.workers = Parallel(n_jobs=-1)
        self.run_peer("logistic", [{}], REPEATS)

    def run_peer(self, learner: str, settings: list[Params], repeats: int) -> tuple[float, float]:
        start = time.perf_counter()
        aurocs = self.workers(delayed(peer_test_auroc)(learner, settings, fold) for fold in self.folds[:repeats])
        return time.perf_counter() - start, float(np.mean(aurocs))

    def run(self, *changes: str) -> tuple[float, float]:
        workspace = Path(tempfile.mkdtemp(dir=self.folder)) / "workspace"
        shutil.copytree(self.ready, workspace)
        run = harness.linklab("run", SPEC, *(f"--set={change}" for change in changes), workspace=workspace)
        result = next(result for result in run.json()["results"] if result["method"] != "degree")
        return run.seconds, result["metrics"]["auroc"]["mean"]

    def quality(self) -> None:
        for learner in "tree", "forest", "boost":
            ours, theirs = self.run(f"learner={learner}")[1], self.run_peer(learner, [{}], REPEATS)[1]
            print(f"| paths+{learner}, defaults | | | | AUROC {ours:.4f} against {theirs:.4f} |", flush=True)

    def sweep(self, learner: str, grid: Grid, repeats: int) -> None:
        settings = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
        seconds, auroc = self.run(f"learner={learner}", f"protocol.split.repeats={repeats}", sweep_of(grid))
        peer_seconds, peer_auroc = self.run_peer(learner, settings, repeats)
        job = f"sweep of {len(settings)} {learner} settings x {repeats} repeats"
        harness.compare(job, seconds, "scikit-learn", peer_seconds, f"AUROC {auroc:.4f} against {peer_auroc:.4f}")


def sweep_of(grid: Grid) -> str:
    return "sweep=" + json.dumps({"grid": {f"learner.params.{key}": values for key, values in grid.items()}})


def spread(low: float, high: float, count: int) -> list[float]:
    return [float(f"{value:.6g}") for value in np.geomspace(low, high, count)]


def overhead(folder: Path) -> None:
    """Time stages that have next to nothing to compute."""
    spec = folder / "overhead.yaml"
    protocol = {"relations": ["treats"], "split": {"repeats": REPEATS}}
    spec.write_text(json.dumps({"dataset": "demo", "protocol": protocol, "extractor": "degree", "learner": "logistic"}))
    run = harness.linklab("run", spec, "--set", sweep_of({"c": spread(0.01, 100, 500)}))
    stages = run.json()["stages"]["run"]
    each = f"{1000 * run.seconds / stages:.2f} ms a stage, {1000 * run.cpu_seconds / stages:.2f} ms of CPU"
    print(f"| {stages:,} trivial stages | {run.seconds:.3g} s | | | {each} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="100 settings and 10 repeats in every sweep")
    parser.add_argument("jobs", nargs="*", default=["quality", "logistic", "forest", "boost", "overhead"])
    args = parser.parse_args()
    steps, repeats = (20, REPEATS) if args.full else (2, 2)
    sweeps: dict[str, tuple[Grid, int]] = {
        "logistic": ({"c": spread(0.01, 100, 50), "penalty": ["l2", "l1"]}, REPEATS),
        "forest": ({"trees": [100], "min_leaf": [1, 2, 3, 5, 8], "features": spread(0.05, 0.2, steps)}, repeats),
        "boost": ({"patience": [0], "leaves": [7, 11, 15, 23, 31], "lr": spread(0.03, 0.2, steps)}, repeats),
    }
    with tempfile.TemporaryDirectory() as name:
        if "overhead" in args.jobs:
            overhead(Path(name))
        if set(args.jobs) == {"overhead"}:
            return
        bench = Bench(Path(name))
        if "quality" in args.jobs:
            bench.quality()
        for learner, (grid, count) in sweeps.items():
            if learner in args.jobs:
                bench.sweep(learner, grid, count)


if __name__ == "__main__":
    main()
