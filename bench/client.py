"""What the Python client adds to the binary: on a small cached run, and on a frame of 10 million synthetic edges."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from harness import ROOT, binary
from reading import generate

import linklab
from linklab.client._workspace import Workspace

EDGES = 10_000_000


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def command(*words: str | Path) -> None:
    subprocess.run([binary(), *words, "--json"], check=True, capture_output=True)


def small_run() -> None:
    spec = ROOT / "experiments" / "quickstart.yaml"
    command("run", spec)
    added = [seconds(linklab.run, spec) - seconds(command, "run", spec) for _ in range(21)]
    print(f"the client adds {1000 * statistics.median(added):.0f} ms to a run")


def large_frame() -> None:
    generate(Path("edges.tsv"), EDGES)
    frame = pl.read_csv("edges.tsv", separator="\t")
    frame.write_parquet("edges.parquet")
    alone = seconds(command, "data", "show", "edges.parquet", "--workspace", "alone")
    print(f"the binary reads {EDGES:,} edges from Parquet in {alone:.2f} s")
    frames = {
        "polars": frame,
        "pandas, Arrow strings": frame.to_pandas(use_pyarrow_extension_array=True),
        "pandas, Python strings": frame.to_pandas().astype(object),
    }
    for name, given in frames.items():
        workspace = Workspace(name)
        start = time.perf_counter()
        command("data", "show", workspace.plain("edges", given), "--workspace", name)
        passed = time.perf_counter() - start
        print(f"passing a frame of {name} and reading it takes {passed:.2f} s, {passed / alone:.2f} times that")


def main() -> None:
    os.environ["PATH"] = f"{binary().parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["MLFLOW_TRACKING_URI"] = ""
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        small_run()
        large_frame()


if __name__ == "__main__":
    main()
