"""The semantic-pattern pipeline on a synthetic graph of SemMedDB's shape.

python bench/semmeddb.py            a tenth of the size
python bench/semmeddb.py 0.1 1      and then the full size: 3 million nodes, 14 million edges, 77,000 pairs
python bench/semmeddb.py --rotate   one split under the default protocol, in place of the paper's 100 of one pool
"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import harness
import memory
import numpy as np
import polars as pl
from numpy.typing import NDArray

Array = NDArray[Any]
NODES, EDGES, POSITIVES, MIN_SUPPORT, SPLITS = 3_000_000, 14_000_000, 7_000, 500, 100
TYPES, PREDICATES = 130, 60
DRUG, DISEASE, TREATS = 0, 1, 0


def zipf(size: int, power: float, offset: float = 1) -> Array:
    weights = (np.arange(size, dtype=float) + offset) ** -power
    return np.asarray(weights / weights.sum())


def draw(random: np.random.Generator, shares: Array, size: int) -> Array:
    """Draws with replacement, far quicker than Generator.choice on millions of values."""
    return random.permutation(np.repeat(np.arange(len(shares), dtype=np.int32), random.multinomial(size, shares)))


def named(prefix: str, numbers: Array) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String)


def write_nodes(random: np.random.Generator, count: int, path: Path) -> Array:
    """Give each node a main type, a quarter of them a second one, and a few a third. Returns the main types."""
    main = draw(random, zipf(TYPES, 1.7, 2), count)
    sizes = 1 + draw(random, np.array([0.75, 0.21, 0.04]), count)
    types = pl.DataFrame({"first": named("T", main)})
    for place in (1, 2):
        extra = 2 + (main + 7 * place + draw(random, zipf(6, 1.5), count)) % (TYPES - 2)
        types = types.with_columns(pl.when(pl.Series(sizes > place)).then(named("T", extra)).alias(str(place)))
    nodes = types.select(
        id=named("C", np.arange(count)), types=pl.concat_str(pl.all(), separator="|", ignore_nulls=True)
    )
    nodes.write_csv(path, separator="\t")
    return main


def generate(folder: Path, scale: float) -> str:
    """Write the graph and the curated positives, and describe them.

    Degrees follow a power law, and each pair of types has its favourite predicates. As with curated
    treatments, the positives are well-known concepts: their ends are drawn in proportion to degree.
    """
    random, nodes, edges = np.random.default_rng(1), round(scale * NODES), round(scale * EDGES)
    types = write_nodes(random, nodes, folder / "nodes.tsv")
    popularity, drawn = zipf(nodes, 0.87, 5)[random.permutation(nodes)], round(1.05 * edges)  # some edges repeat
    ends = random.permutation(np.concatenate([np.arange(nodes), draw(random, popularity, 2 * drawn - nodes)]))
    heads, tails = ends[:drawn], ends[drawn:]
    favourite = random.integers(PREDICATES, size=(TYPES, TYPES))[types[heads], types[tails]]
    predicates = 1 + (favourite + draw(random, zipf(PREDICATES, 2), drawn)) % (PREDICATES - 1)
    predicates[(types[heads] == DRUG) & (types[tails] == DISEASE) & (random.random(drawn) < 0.5)] = TREATS
    table = pl.DataFrame({"head": heads, "relation": predicates, "tail": tails}).unique(maintain_order=True).head(edges)
    hub = np.bincount(np.concatenate([table["head"], table["tail"]])).max()
    table.select(
        named(prefix, table[column].to_numpy()).alias(column)
        for prefix, column in zip("CPC", table.columns, strict=True)
    ).write_csv(folder / "edges.tsv", separator="\t")

    positives = round(scale * POSITIVES)
    drugs, diseases = (named("C", random.choice(ends[types[ends] == t], 2 * positives)) for t in (DRUG, DISEASE))
    labels = pl.DataFrame({"head": drugs, "relation": f"P{TREATS}", "tail": diseases, "label": 1})
    labels.unique(maintain_order=True).head(positives).write_csv(folder / "labels.tsv", separator="\t")
    return f"{nodes:,} nodes, {len(table):,} edges, {hub:,} at the largest hub, {11 * positives:,} pairs"


def write_spec(folder: Path, scale: float, rotate: bool) -> Path:
    spec = {
        "name": "synthetic-semmeddb",
        "dataset": {"edges": "edges.tsv", "nodes": "nodes.tsv", "labels": "labels.tsv"},
        "protocol": {
            "relations": [f"P{TREATS}"],
            "graph": "auto" if rotate else "without-examples",
            "negatives": "typed",
            "imbalance": "1:10",
            "split": {"repeats": 1 if rotate else SPLITS},
        },
        "extractor": {"plugin": "paths", "params": {"min_support": max(1, round(scale * MIN_SUPPORT))}},
        "learner": "logistic",
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    return folder / "spec.yaml"


def measure(scale: float, rotate: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shape = generate(folder, scale)
        harness.binary()
        with memory.Watch(0.2) as watch:
            run = harness.linklab("run", write_spec(folder, scale, rotate), "--jobs", "2")
    result = run.json()["results"][0]
    steps = ", ".join(f"{step} {seconds:.0f} s" for step, seconds in result["seconds"].items())
    quality = f"{watch.peak_mb:,.0f} MB in all; {steps}; auroc {result['metrics']['auroc']['mean']:.3f}"
    splits = "one split in rotation" if rotate else f"{SPLITS} splits"
    print(f"| synthetic SemMedDB: {shape}, {splits} | {run.seconds:.3g} s | | | {quality} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scales", nargs="*", type=float, default=[0.1], help="shares of SemMedDB's size")
    parser.add_argument("--rotate", action="store_true")
    given = parser.parse_args()
    for share in given.scales:
        measure(share, given.rotate)
