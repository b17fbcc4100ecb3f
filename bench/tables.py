"""Reading a similarity matrix from text and attributes from Parquet, beside pandas and polars.

Each reader ends with a float32 array that has a row for each node, in the order of the graph's nodes. The files list
the nodes in another order, as users' files do. linklab's time also holds the checks of identifiers and values and the
file's SHA-256 checksum. The peers' holds no imports, and is given both with and without putting the rows in order.
The last figure is the whole of `linklab data show`, which also reads the graph and writes the cache.

Usage: python bench/tables.py [SHARE [JOB...]]

SHARE scales the number of values: at 1, the default, the matrix is 10,000 x 10,000 and the attributes are
1,000,000 x 128. The jobs are text, digits (the same with all digits), pandas-parquet, polars-parquet and lists.
"""

from __future__ import annotations

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness

JOBS = {
    "text": "similarities as text with 6 decimals",
    "digits": "similarities as text with all digits",
    "pandas-parquet": "attributes as pandas writes Parquet",
    "polars-parquet": "attributes as polars writes Parquet",
    "lists": "attributes as a Parquet column of lists",
}
TEXT_JOBS = ("text", "digits")
COLUMNS = 128
Read = tuple[Any, Any, Any]
"""The identifiers of the rows, those of the columns or None, and the array."""


def generate(folder: Path, job: str, share: float) -> None:
    """Write synthetic values for nodes in random order, and a graph that joins these nodes in a ring."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(1)
    nodes = round(10_000 * share**0.5) if job in TEXT_JOBS else round(1_000_000 * share)
    ids = pl.Series("id", [f"CHEMBL{i:07d}" for i in random.permutation(nodes)])
    ring = pl.DataFrame({"head": ids, "tail": ids.shift(1, fill_value=ids[-1])})
    ring.write_csv(folder / "edges.tsv", separator="\t")
    if job in TEXT_JOBS:
        frame = pl.from_numpy(random.random((nodes, nodes)), schema=ids.to_list(), orient="col").insert_column(0, ids)
        frame.write_csv(folder / "table", separator="\t", float_precision=6 if job == "text" else None)
        return
    values = random.standard_normal((nodes, COLUMNS), dtype=np.float32)
    frame = pl.DataFrame({"vector": values}) if job == "lists" else pl.from_numpy(values, orient="row")
    frame.insert_column(0, ids)
    if job == "polars-parquet":
        frame.write_parquet(folder / "table")
    else:
        frame.write_parquet(folder / "table", use_pyarrow=True, compression="snappy")


def header_of(path: Path) -> list[str]:
    with path.open() as text:
        return text.readline().split()[1:]


def with_pandas(path: Path, job: str) -> Read:
    import numpy as np
    import pandas as pd

    if job in TEXT_JOBS:
        types = dict.fromkeys(header_of(path), np.float32)
        # The pyarrow engine takes a minute and 7 GB for so many columns.
        frame = pd.read_csv(path, sep="\t", index_col=0, dtype=types)
        return frame.index.to_numpy(), frame.columns.to_numpy(), frame.to_numpy()
    if job == "lists":
        frame = pd.read_parquet(path, dtype_backend="pyarrow")
        return frame["id"], None, frame["vector"].list.flatten().to_numpy().reshape(-1, COLUMNS)
    frame = pd.read_parquet(path)
    return frame.pop("id"), None, frame.to_numpy()


def with_polars(path: Path, job: str) -> Read:
    import polars as pl

    if job in TEXT_JOBS:
        columns = header_of(path)
        schema = pl.Schema({"id": pl.String} | dict.fromkeys(columns, pl.Float32))
        frame = pl.read_csv(path, separator="\t", schema=schema, quote_char=None)
        return frame["id"], columns, frame.drop("id").to_numpy()
    frame = pl.read_parquet(path)
    return frame["id"], None, frame["vector"].to_numpy() if job == "lists" else frame.drop("id").to_numpy()


PEERS: dict[str, Callable[[Path, str], Read]] = {"pandas": with_pandas, "polars": with_polars}


def run_peer(name: str, job: str, folder: Path) -> None:
    import numpy as np
    import polars as pl
    import pyarrow.parquet  # noqa: F401

    __import__(name)
    start = time.perf_counter()
    rows, columns, values = PEERS[name](folder / "table", job)
    read = time.perf_counter() - start
    order = pl.Series(rows).arg_sort().to_numpy()
    values = values.T.take(order, axis=1).T if values.flags.f_contiguous else values.take(order, axis=0)
    if columns is not None:
        values = values[:, pl.Series(columns).arg_sort().to_numpy()]
    ordered = time.perf_counter() - start
    sample = np.ascontiguousarray(values[:: max(1, len(values) // 100)]).view(np.uint32).ravel().astype(np.uint64)
    check = int((sample * np.arange(1, len(sample) + 1, dtype=np.uint64)).sum())
    print(json.dumps({"read": read, "ordered": ordered, "check": check}))


def measure(job: str, share: float) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In a process of its own, as a child's peak memory starts at its parent's.
        harness.timed([sys.executable, __file__, "generate", folder, job, str(share)])
        kind = "similarities" if job in TEXT_JOBS else "attributes"
        ours = harness.timed([harness.timer(), "table", folder / "edges.tsv", kind, folder / "table"]).json()
        whole = harness.linklab("data", "show", folder / "edges.tsv", "--set", f"{kind}.table={folder / 'table'}")
        memory = whole.peak_mb * 2**20 / (4 * ours["values"])
        for peer in PEERS:
            theirs = harness.timed([sys.executable, __file__, "peer", peer, job, folder]).json()
            same = "the same bits" if theirs["check"] == ours["check"] else "other bits"
            quality = (
                f"{same}; {theirs['ordered'] / ours['seconds']:.1f}x if the peer orders its rows; "
                f"data show takes {whole.seconds:.2f} s and {memory:.2f} times the values' memory"
            )
            harness.compare(f"{JOBS[job]}, {ours['values']:,} values", ours["seconds"], peer, theirs["read"], quality)


def main(share: float, jobs: list[str]) -> None:
    for job in jobs or JOBS:
        measure(job, share)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["generate", place, job_name, size]:
            generate(Path(place), job_name, float(size))
        case ["peer", peer_name, job_name, place]:
            run_peer(peer_name, job_name, Path(place))
        case arguments:
            main(float(arguments[0]) if arguments else 1, arguments[1:])
