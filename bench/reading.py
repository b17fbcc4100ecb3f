"""Reading a TSV of triples into a graph, beside pandas and polars.

All three read the file, number nodes and relations by name, drop duplicates and sort the edges by
relation, head and tail. linklab's time also holds checksums, types, the search for symmetric and
inverse relations, writing its cache, and the counts of `data show`. The peers' holds no imports.

Usage: python bench/reading.py [TRIPLES]
"""

from __future__ import annotations

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import harness

RELATIONS = 60
Counts = tuple[int, int]
"""Nodes and distinct edges."""


def generate(path: Path, triples: int) -> None:
    """Write a synthetic graph with ten triples a node, hubs, and 2% repeated lines, in random order."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(1)
    nodes, distinct = triples // 10, triples - triples // 50
    rows = random.permutation(np.arange(triples) % distinct)
    names = pl.Series([f"CONCEPT:{i:07d}" for i in random.permutation(nodes)])
    predicates = pl.Series([f"predicate_{i}" for i in range(RELATIONS)])

    def skewed(values: pl.Series) -> pl.Series:
        return values.gather((len(values) * random.random(distinct) ** 2).astype(np.int64)[rows])

    table = pl.DataFrame({"head": skewed(names), "relation": skewed(predicates), "tail": skewed(names)})
    table.write_csv(path, separator="\t")


def with_pandas(path: str) -> Counts:
    import numpy as np
    import pandas as pd

    table = pd.read_csv(path, sep="\t", engine="pyarrow", dtype_backend="pyarrow", keep_default_na=False)
    ends, nodes = pd.factorize(pd.concat([table["head"], table["tail"]]), sort=True)
    relations, _ = pd.factorize(table["relation"], sort=True)
    keys = np.sort((relations * len(nodes) + ends[: len(table)]) * len(nodes) + ends[len(table) :])
    return len(nodes), len(keys[np.append(True, keys[1:] != keys[:-1])])


def with_polars(path: str) -> Counts:
    import numpy as np
    import polars as pl

    names = pl.Categories("node"), pl.Categories("relation")
    node, relation = map(pl.Categorical, names)
    table = pl.read_csv(path, separator="\t", schema={"head": node, "relation": relation, "tail": node})
    nodes, relations = (kind.to_series().drop_nulls().rank("ordinal").cast(pl.Int64) - 1 for kind in names)
    head, tail = (nodes.gather(table[end].to_physical()) for end in ("head", "tail"))
    keys = np.sort(
        ((relations.gather(table["relation"].to_physical()) * len(nodes) + head) * len(nodes) + tail).to_numpy()
    )
    return len(nodes), len(keys[np.append(True, keys[1:] != keys[:-1])])


PEERS: dict[str, Callable[[str], Counts]] = {"pandas": with_pandas, "polars": with_polars}


def run_peer(name: str, path: str) -> None:
    for module in (name, "numpy"):
        __import__(module)
    start = time.perf_counter()
    counts = PEERS[name](path)
    print(json.dumps({"seconds": time.perf_counter() - start, "counts": counts}))


def main(triples: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, workspace = Path(folder) / "triples.tsv", Path(folder) / "workspace"
        # In a process of its own, as a child's peak memory starts at its parent's.
        harness.timed([sys.executable, __file__, "generate", path, str(triples)])
        cold = harness.linklab("data", "show", path, workspace=workspace)
        warm = harness.linklab("data", "show", path, workspace=workspace)
        counts = [cold.json()["nodes"], cold.json()["edges"]]
        for name in PEERS:
            peer = harness.timed([sys.executable, __file__, name, path])
            if peer.json()["counts"] != counts:
                raise SystemExit(f"{name} has {peer.json()['counts']} nodes and edges, linklab {counts}")
            per_edge = [f"{run.peak_mb * 2**20 / counts[1]:.0f}" for run in (cold, peer)]
            quality = f"{' against '.join(per_edge)} bytes an edge; a second run takes {warm.seconds:.2f} s"
            harness.compare(f"reading {triples:,} triples", cold.seconds, name, peer.json()["seconds"], quality)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["generate", file, count]:
            generate(Path(file), int(count))
        case [peer_name, file]:
            run_peer(peer_name, file)
        case arguments:
            main(int(arguments[0]) if arguments else 10_000_000)
