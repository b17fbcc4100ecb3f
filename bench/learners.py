"""logistic, boost and forest beside scikit-learn and LightGBM, on synthetic tables.

    python bench/learners.py [WORD...]

Words pick jobs, such as `boost` or `sparse`. Both sides get the same settings and all cores, and each
peer runs in each of its ways that can be the fastest.
"""

from __future__ import annotations

import argparse
import functools
import json
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import numpy as np
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

THREADS = os.cpu_count() or 1
TEST_ROWS = 20_000
TREES = 100
AUC_SLACK = 0.003


@dataclass(frozen=True)
class Table:
    """Rows, dense or sparse, and their labels."""

    x: Any
    y: Any

    def __getitem__(self, rows: slice) -> Table:
        return Table(self.x[rows], self.y[rows])

    def write(self, folder: Path) -> None:
        folder.mkdir()
        np.save(folder / "label.npy", self.y)
        if not sparse.issparse(self.x):
            np.save(folder / "dense.npy", self.x)
            return
        np.save(folder / "start.npy", self.x.indptr.astype(np.int64))
        np.save(folder / "index.npy", self.x.indices.astype(np.int32))
        np.save(folder / "value.npy", self.x.data)
        (folder / "width.json").write_text(str(self.x.shape[1]))


def labelled(x: Any, logits: Any, rng: np.random.Generator) -> Table:
    return Table(x, (logits + rng.logistic(size=len(logits)) > 0).astype(np.uint8))


@functools.cache
def dense() -> Table:
    """128 standard normal columns; 32 linear terms and 2 products decide the label."""
    rng = np.random.default_rng(1)
    x = rng.standard_normal((TEST_ROWS + 200_000, 128), dtype=np.float32)
    return labelled(x, x[:, :32] @ rng.normal(0, 0.3, 32) + 0.5 * (x[:, 0] * x[:, 1] + x[:, 2] * x[:, 3]), rng)


@functools.cache
def correlated() -> Table:
    """The same rows, with neighbouring columns correlated at 0.95 and scales from 0.1 to 10."""
    steps = np.arange(128)
    mixing = np.linalg.cholesky(0.95 ** np.abs(steps[:, None] - steps)).T
    scales = 10 ** np.random.default_rng(2).uniform(-1, 1, 128)
    return Table(dense().x @ (mixing * scales).astype(np.float32), dense().y)


@functools.cache
def wide() -> Table:
    """500,000 columns of log counts, about 100 in a row, whose frequencies follow Zipf's law."""
    rng = np.random.default_rng(3)
    rows, width, per_row = TEST_ROWS + 50_000, 500_000, 100
    ranks = (20 * ((width / 20 + 1) ** rng.random(rows * per_row) - 1)).astype(np.int32)
    columns = rng.permutation(width).astype(np.int32)
    counts = rng.geometric(0.5, len(ranks)).astype(np.float32)
    starts = np.arange(rows + 1, dtype=np.int32) * per_row
    x = sparse.csr_matrix((counts, columns[ranks], starts), shape=(rows, width))
    x.sum_duplicates()
    x = x.log1p()
    weights = np.zeros(width)
    weights[columns[:2000]] = rng.normal(0, 1, 2000) * (rng.random(2000) < 0.3)
    logits = x @ weights
    return labelled(x, logits - np.median(logits), rng)


@dataclass(frozen=True)
class Job:
    learner: str
    params: dict[str, Any]
    table: Callable[[], Table]
    rows: int
    peers: dict[str, Any]

    @property
    def name(self) -> str:
        settings = "".join(f", {key} {self.params[key]}" for key in ("penalty", "trees") if key in self.params)
        return f"{self.learner}{settings}, {self.rows:,} {TABLE_NAMES[self.table]} rows"


TABLE_NAMES: dict[Callable[[], Table], str] = {dense: "dense", correlated: "correlated", wide: "sparse"}


def logistic_jobs() -> Iterator[Job]:
    def solvers(*names: str) -> dict[str, Any]:
        return {f"scikit-learn ({name})": LogisticRegression(solver=name, max_iter=1000) for name in names}

    yield Job("logistic", {}, dense, 200_000, solvers("lbfgs", "newton-cholesky"))
    yield Job("logistic", {}, correlated, 200_000, solvers("lbfgs", "newton-cholesky"))
    dual = {"scikit-learn (liblinear, dual)": LogisticRegression(solver="liblinear", dual=True)}
    yield Job("logistic", {}, wide, 50_000, solvers("liblinear", "newton-cg") | dual)
    lasso = {"scikit-learn (liblinear)": LogisticRegression(solver="liblinear", l1_ratio=1)}
    yield Job("logistic", {"penalty": "l1"}, wide, 50_000, lasso)


def boost_job(table: Callable[[], Table], rows: int) -> Job:
    params = {"trees": TREES, "lr": 0.1, "leaves": 31, "min_leaf": 20, "l2": 1, "features": 1}
    light = functools.partial(LGBMClassifier, n_estimators=TREES, reg_lambda=1, n_jobs=THREADS, verbose=-1)
    peers: dict[str, Any] = {
        "LightGBM": light(),
        "LightGBM (quantized)": light(use_quantized_grad=True, force_row_wise=True),
    }
    if table is dense:  # scikit-learn's boosting takes no sparse rows
        peers["scikit-learn"] = HistGradientBoostingClassifier(
            max_iter=TREES, l2_regularization=1, early_stopping=False
        )
    return Job("boost", params, table, rows, peers)


def forest_jobs() -> Iterator[Job]:
    for table, rows in (dense, 50_000), (wide, 20_000):
        peers = {"scikit-learn": RandomForestClassifier(TREES, n_jobs=THREADS, random_state=1)}
        if table is dense:  # on the sparse table, its leaves' histograms do not fit in memory
            peers["LightGBM"] = LGBMClassifier(
                boosting_type="rf",
                n_estimators=TREES,
                num_leaves=8192,
                min_child_samples=1,
                subsample=0.632,
                subsample_freq=1,
                feature_fraction_bynode=128**-0.5,
                max_bin=63,
                n_jobs=THREADS,
                verbose=-1,
            )
        yield Job("forest", {"trees": TREES, "min_leaf": 1}, table, rows, peers)


@dataclass(frozen=True)
class Outcome:
    fit: float
    score: float
    auc: float


def best_of(run: Callable[[], Outcome]) -> Outcome:
    """Repeat what takes less than half a second."""
    first = run()
    return min([first, run(), run()], key=lambda outcome: outcome.fit) if first.fit < 0.5 else first


def run_ours(job: Job, folder: Path, test: Table) -> Outcome:
    command: list[str | Path] = [harness.timer(), "learner", job.learner, json.dumps(job.params), str(THREADS), folder]
    seconds = harness.timed(command).json()
    return Outcome(seconds["fit"], seconds["score"], roc_auc_score(test.y, np.load(folder / "test" / "scores.npy")))


def run_peer(model: Any, train: Table, test: Table) -> Outcome:
    start = time.perf_counter()
    model.fit(train.x, train.y)
    fitted = time.perf_counter()
    scores = model.predict_proba(test.x)[:, 1]
    return Outcome(fitted - start, time.perf_counter() - fitted, roc_auc_score(test.y, scores))


def run_job(job: Job) -> None:
    """Compare with the fastest peer that is about as accurate, or else with the fastest."""
    test, train = job.table()[:TEST_ROWS], job.table()[TEST_ROWS : TEST_ROWS + job.rows]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train.write(folder / "train")
        test.write(folder / "test")
        ours = best_of(functools.partial(run_ours, job, folder, test))
    peers = {name: best_of(functools.partial(run_peer, model, train, test)) for name, model in job.peers.items()}
    name, peer = min(peers.items(), key=lambda item: (item[1].auc < ours.auc - AUC_SLACK, item[1].fit))
    others = "".join(f"; {other} {o.fit:.3g} s, {o.auc:.4f}" for other, o in peers.items() if other != name)
    harness.compare(f"fit {job.name}", ours.fit, name, peer.fit, f"AUC {ours.auc:.4f} against {peer.auc:.4f}{others}")
    if job.learner != "logistic":
        name, peer = min(peers.items(), key=lambda item: item[1].score)
        harness.compare(f"score {TEST_ROWS:,} rows with it", ours.score, name, peer.score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    boosts = boost_job(dense, 200_000), boost_job(wide, 50_000)
    for job in *logistic_jobs(), *boosts, *forest_jobs():
        if all(word in job.name for word in args.words):
            run_job(job)


if __name__ == "__main__":
    main()
