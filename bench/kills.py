"""A search that is killed at random moments, beside one that is not: the same bits, and the training that is lost.

    python bench/kills.py [--kills 20] [--dataset fb15k-237] [--epochs 27] [--trials 9] [--every 40]

The killed runs get one core, so that one stage runs at a time. What a kill loses is then the time since the last stage
or checkpoint that entered the cache, or since the start of the process.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import harness


def without_times(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_times(item) for key, item in value.items() if key != "seconds"}
    return [without_times(item) for item in value] if isinstance(value, list) else value


def bits(run: harness.Timed) -> tuple[Any, dict[Path, bytes]]:
    """The figures, trials and curves of a run, and its score files."""
    record = run.json()
    scores = Path(record["dir"]) / "scores"
    files = {file.relative_to(scores): file.read_bytes() for file in scores.rglob("*") if file.is_file()}
    return without_times(record["results"]), files


def kill_after(seconds: float, spec: Path, workspace: Path) -> float | None:
    """The seconds that were lost, or None if the run ended first."""
    command: list[str | Path] = [harness.binary(), "run", spec, "--jobs=1", "--workspace", workspace]
    started = time.time()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            process.wait(seconds)
            return None
        except subprocess.TimeoutExpired:
            process.kill()
    killed = time.time()
    return killed - max([started, *(entry.stat().st_mtime for entry in workspace.glob("cache/??/*"))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--dataset", default="fb15k-237")
    parser.add_argument("--epochs", type=int, default=27)
    parser.add_argument("--trials", type=int, default=9)
    parser.add_argument("--every", type=float, default=40, help="seconds between checkpoints")
    args = parser.parse_args()
    os.environ |= {"LINKLAB_CHECKPOINT_EVERY": f"{args.every}s", "MLFLOW_TRACKING_URI": ""}
    search = {"trials": args.trials, "extractor.params.lr": {"min": 0.03, "max": 0.5, "log": True}}
    extractor = {"plugin": "complex", "params": {"epochs": args.epochs}}
    with tempfile.TemporaryDirectory() as name:
        spec, calm, killed = (Path(name) / part for part in ("spec.yaml", "calm", "killed"))
        method = {"extractor": extractor, "sweep": {"search": search}}
        spec.write_text(json.dumps({"dataset": args.dataset, "protocol": {"task": "rank"}, **method}))
        reference = harness.linklab("run", spec, workspace=calm)

        # The waits add up to about the whole search on one core. Some must be long enough to reach a checkpoint.
        longest, moments = 2 * reference.cpu_seconds / args.kills, random.Random(1)
        waits = [moments.uniform(0, max(longest, 1.5 * args.every)) for _ in range(args.kills)]
        losses = [lost for wait in waits if (lost := kill_after(wait, spec, killed)) is not None]
        same = bits(harness.linklab("run", spec, workspace=killed)) == bits(reference)
    print(f"| a search of {reference.cpu_seconds:.0f} CPU s, killed {len(losses)} times |", end=" ")
    print(f"{'the same' if same else 'OTHER'} bits | lost at most {max(losses):.1f} s, {sum(losses):.0f} s in all |")
    if not same:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
