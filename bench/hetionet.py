"""Path patterns on Hetionet against scipy.sparse and scikit-learn.

python bench/hetionet.py [features] [job] [learners]     (default: all)
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import harness
import hetionet_peer as peer
import memory
import numpy as np
import polars as pl
from hetionet_peer import Array
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.tree import DecisionTreeClassifier

SPEC = harness.ROOT / "experiments" / "hetionet-treats.yaml"
RUNS = 3
"""Each side runs this often, and its best time counts."""
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def save(folder: Path, **arrays: Any) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / name, np.asarray(array, np.int32))


def write_fold(folder: Path, steps: list[peer.Step], heads: Array, tails: Array) -> None:
    """Store the peer's graph, its pairs and the whole grid as a plugin gets them."""
    sizes = {step.source: step.matrix.shape[0] for step in steps}
    first = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    relations, edges = [], []
    for number, step in enumerate(step for step in steps if not step.name.startswith("<")):
        symmetric = step.name.endswith("-")
        rows, columns = (
            (sparse.triu(step.matrix, format="csr") if symmetric else step.matrix).sorted_indices().nonzero()
        )
        relations.append({"name": step.name.strip("->"), "symmetric": symmetric})
        edges.append([rows + first[step.source], np.full(len(rows), number), columns + first[step.target]])
    head, relation, tail = np.hstack(edges)
    save(folder, head=head, relation=relation, tail=tail, type_set=np.repeat(range(len(sizes)), list(sizes.values())))
    for name in ("ids", "names"):
        np.save(folder / f"{name}.ends.npy", np.zeros(0, np.int64))
        np.save(folder / f"{name}.bytes.npy", np.zeros(0, np.uint8))
    schema = {"types": list(sizes), "type_sets": [[i] for i in range(len(sizes))], "relations": relations}
    (folder / "schema.json").write_text(json.dumps(schema))

    treats = [r["name"] for r in relations].index("CtD")
    compounds, diseases = (first[kind] + np.arange(sizes[kind]) for kind in (peer.HEAD, peer.TAIL))
    save(folder / "list", head=compounds[heads], relation=np.full(len(heads), treats), tail=diseases[tails])
    save(folder / "grid", anchors=compounds, candidates=diseases)
    (folder / "grid" / "grid.json").write_text(json.dumps({"relation": treats}))


def read_block(folder: Path) -> tuple[list[str], Array]:
    def load(name: str) -> Any:
        return np.load(folder / f"0.{name}.npy")

    names = [text.tobytes().decode() for text in np.split(load("columns.bytes"), load("columns.ends")[:-1])]
    return names, sparse.csr_array((load("value"), load("index"), load("start"))).toarray()


def features() -> None:
    """Both sides start from sorted lists of edges, and must give the same values."""
    edges = peer.read(harness.data("hetionet"))
    fold = peer.draw_fold(peer.treatments(peer.index(edges)), 0)
    edges["CtD"] = (peer.HEAD, peer.TAIL, fold.graph())
    edges = {name: (source, target, m.tocsr().tocoo()) for name, (source, target, m) in edges.items()}
    with tempfile.TemporaryDirectory() as scratch:
        folder, program = Path(scratch), Path(scratch) / "paths.test"
        write_fold(folder, peer.index(edges), *fold.pairs())
        subprocess.run(["go", "test", "-c", "-o", program, "./plugins/extractors/paths"], cwd=harness.ROOT, check=True)
        command = [str(program), "-test.run=^$", "-test.bench=Transform", "-test.benchtime=1x", "-test.cpu=1"]
        printed = "".join(harness.timed(command, {"LINKLAB_BENCH_FOLD": scratch}).stdout for _ in range(RUNS))
        for name, pairs in ("list", fold.pairs()), ("grid", ()):
            seconds = []
            for _ in range(RUNS):
                start = time.perf_counter()
                names, want = peer.Counter(peer.index(edges)).features(*pairs)
                seconds.append(time.perf_counter() - start)
            kept, got = read_block(folder / name)
            np.testing.assert_allclose(got, want[:, [names.index(column) for column in kept]], rtol=1e-6)
            ours = min(float(ns) / 1e9 for ns in re.findall(rf"Transform/{name}\s+1\s+(\d+) ns", printed))
            job = f"Hetionet, path features of a {name} of {len(got):,} pairs, one thread"
            harness.compare(job, ours, "scipy", min(seconds), f"equal values in {len(kept)} columns")


def metrics_of(run: harness.Timed) -> dict[str, float]:
    (result,) = (r for r in run.json()["results"] if r["method"] != "degree")
    return {name: metric["mean"] for name, metric in result["metrics"].items()}


def job() -> None:
    """From the files to the metrics of 10 repeats, on two cores and a cold cache."""
    script: list[str | Path] = [sys.executable, Path(peer.__file__), harness.data("hetionet")]
    ours = min((harness.linklab("run", SPEC, "--jobs", "2") for _ in range(RUNS)), key=lambda run: run.seconds)
    theirs = min((harness.timed(script, ONE_THREAD) for _ in range(RUNS)), key=lambda run: run.seconds)
    quality = [
        f"{name} {metrics_of(ours)[name]:.3f} and {np.mean([r['paths+logistic'][name] for r in theirs.json()]):.3f}"
        for name in ("auroc", "auprc", "matched_auroc")
    ]
    with memory.Watch(0.005) as our_memory:
        harness.linklab("run", SPEC, "--jobs", "2")
    with memory.Watch(0.005) as their_memory:
        harness.timed(script, ONE_THREAD)
    quality.append(f"{our_memory.peak_mb:.0f} MB and {their_memory.peak_mb:.0f} MB in all")
    name = "Hetionet, the whole job of 10 repeats, two cores"
    harness.compare(name, ours.seconds, "scipy + scikit-learn", theirs.seconds, "; ".join(quality))


def exported_rows(folder: Path, part: str, table: pl.DataFrame) -> tuple[Array, Array]:
    rows = pl.read_csv(folder / f"{part}.tsv", separator="\t").join(table, on=["head", "tail"], how="left")
    values = rows.drop("head", "relation", "tail", "label", "part", strict=False).fill_null(0)
    return values.to_numpy(), rows["label"].to_numpy()


def learners() -> None:
    """scikit-learn's learners on the folds and features that linklab exports."""
    peers = {
        "logistic": LogisticRegression(solver="liblinear"),
        "tree": DecisionTreeClassifier(random_state=0),
        "forest": RandomForestClassifier(random_state=0),
        "boost": HistGradientBoostingClassifier(random_state=0),
    }
    theirs: dict[str, list[tuple[float, float]]] = {name: [] for name in peers}
    with tempfile.TemporaryDirectory() as scratch:
        workspace, out = Path(scratch) / "workspace", Path(scratch) / "out"
        for what in ("folds", "features"):
            harness.linklab("export", SPEC, what, "--out", out, workspace=workspace)
        for repeat in range(peer.REPEATS):
            folder = out / str(repeat)
            table = pl.read_csv(folder / "features.tsv", separator="\t", schema_overrides={"value": pl.Float64})
            table = table.pivot("feature", index=["head", "tail"], values="value", sort_columns=True)
            (train, labels), (test, truth) = (exported_rows(folder, part, table) for part in ("train", "test"))
            kept = np.count_nonzero(train, axis=0) >= peer.MIN_SUPPORT
            for name, model in peers.items():
                scores = model.fit(train[:, kept], labels).predict_proba(test[:, kept])[:, 1]
                theirs[name].append((roc_auc_score(truth, scores), average_precision_score(truth, scores)))
        for name, results in theirs.items():
            ours = metrics_of(harness.linklab("run", SPEC, "--set", f"learner={name}", workspace=workspace))
            auroc, auprc = np.mean(results, axis=0)
            quality = f"auroc {ours['auroc']:.4f} and {auroc:.4f}; auprc {ours['auprc']:.4f} and {auprc:.4f}"
            print(f"| Hetionet, paths+{name} on the same folds | | scikit-learn | | {quality} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (features, job, learners)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
