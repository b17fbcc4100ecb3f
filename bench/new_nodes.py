"""How true the probabilities of drugs without a link are.

python bench/new_nodes.py [SET] [SHUFFLES] [METHOD...]     (default: gpcr 4, and all methods)

SET is nr, gpcr, ic or synthetic. Each shuffle hides every fifth of the drugs in turn, and adds them as new nodes.
Synthetic data is made anew for each draw.
"""

from __future__ import annotations

import io
import itertools
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd

Array = Any
METHODS = {
    "kronrls": {"extractor": "kronrls"},
    "nrlmf": {"extractor": "nrlmf"},
    "paths": {"extractor": "paths", "learner": "logistic"},
    "attributes": {"extractor": "attributes", "learner": "logistic"},
}
# The bounds of the bands of ranks, as shares of the hidden links.
BANDS = [0, 0.1, 0.35, 1, 3]
# The calibration was designed on lower draws.
FIRST_DRAW = 1000


def synthetic(seed: int) -> tuple[Array, Array]:
    """Links and the drugs' similarity. Three drugs in ten bind the targets of another family than they look like."""
    rng = np.random.default_rng(seed)
    looks, of_targets = rng.integers(20, size=200), rng.integers(20, size=100)
    acts = np.where(rng.random(200) < 0.3, rng.integers(20, size=200), looks)
    links = (acts[:, None] == of_targets) & (rng.random((200, 100)) < 0.8)
    noise = np.triu(rng.random((200, 200)), 1)
    similarity = 0.4 * (looks[:, None] == looks) + 0.4 * (noise + noise.T) + 0.6 * np.eye(200)
    linked = links.any(1)
    return links[linked], similarity[np.ix_(linked, linked)]


def load(name: str, seed: int) -> tuple[Array, Array]:
    if name == "synthetic":
        return synthetic(seed)
    links, similarity = (
        pd.read_csv(harness.data("yamanishi") / f"{name}_{file}.txt", sep="\t", index_col=0)
        for file in ("admat_dgc", "simmat_dc")
    )
    return links.to_numpy().T > 0, similarity.loc[links.columns, links.columns].to_numpy()


def predict(links: Array, similarity: Array, new: Array, method: str) -> pd.DataFrame:
    """The probability and the label of each pair of a new drug."""
    drugs = [f"d{i}" for i in range(len(links))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        known = "".join(f"d{i}\tt{j}\n" for i, j in np.argwhere(links) if i not in new)
        (folder / "binds.tsv").write_text("head\ttail\n" + known)
        (folder / "new.txt").write_text("".join(f"d{i}\n" for i in new))
        pd.DataFrame(similarity, drugs, drugs).to_csv(folder / "alike.tsv", sep="\t", float_format="%.4f")
        table = {"file": "alike.tsv", "add_nodes": True, "neighbors": 5}
        spec = {"dataset": {"edges": "binds.tsv", "similarities": {"alike": table}}, **METHODS[method]}
        (folder / "spec.yaml").write_text(json.dumps(spec))
        flags = ["--heads", str(folder / "new.txt"), "--top", "0", "--out", "-", "--workspace", str(folder / "w")]
        run = harness.timed([harness.binary(), "predict", folder / "spec.yaml", *flags])
    rows = pd.read_csv(io.StringIO(run.stdout), sep="\t")
    rows["label"] = links[rows["head"].str[1:].astype(int), rows["tail"].str[1:].astype(int)]
    return rows[["probability", "label"]]


def measure(name: str, shuffles: int, method: str) -> None:
    draws = []
    for draw in range(FIRST_DRAW, FIRST_DRAW + 5 * shuffles):
        links, similarity = load(name, draw)
        order = np.random.default_rng(draw // 5).permutation(len(links))
        draws.append(predict(links, similarity, order[draw % 5 :: 5], method))
    rows = pd.concat(draws).sort_values("probability", ascending=False, kind="stable")
    bounds = [int(share * rows["label"].sum()) for share in BANDS]
    means = [rows[first:last].mean() for first, last in itertools.pairwise(bounds)]
    bands = " | ".join(f"{mean['probability']:.2f}, {mean['label']:.2f}" for mean in means)
    print(f"| {name} | {method} | {bands} | {rows['probability'].sum() / rows['label'].sum():.2f} |", flush=True)


if __name__ == "__main__":
    chosen, count = [*sys.argv[1:3], *["gpcr", "4"][len(sys.argv[1:3]) :]]
    for each in sys.argv[3:] or METHODS:
        measure(chosen, int(count), each)
