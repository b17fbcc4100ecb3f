"""What the side-by-side benchmarks share: the binary, timing, and the table of ratios."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Timed:
    """A finished process."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    """The peak of its largest process."""
    stdout: str

    def json(self) -> Any:
        return json.loads(self.stdout)


def data(name: str) -> Path:
    """The folder of a catalogue dataset."""
    if "LINKLAB_DATA" not in os.environ:
        raise SystemExit("set LINKLAB_DATA to the folder that holds the datasets")
    return Path(os.environ["LINKLAB_DATA"]).resolve() / name


@functools.cache
def binary() -> Path:
    """linklab, built from this checkout unless LINKLAB_BINARY names one."""
    if "LINKLAB_BINARY" in os.environ:
        return Path(os.environ["LINKLAB_BINARY"]).resolve()
    path = ROOT / ".tools" / "linklab"
    subprocess.run(["go", "build", "-o", path, "."], cwd=ROOT, check=True)
    return path


@functools.cache
def timer() -> Path:
    """Build bench/timer, which times single steps."""
    path = ROOT / ".tools" / "timer"
    subprocess.run(["go", "build", "-o", path, "./bench/timer"], cwd=ROOT, check=True)
    return path


def timed(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Timed:
    """Run a command to its end."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=err, env={**os.environ, **(env or {})})
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise SystemExit(f"{command} failed:\n{err.read()[-4000:]}")
        return Timed(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())


def linklab(*args: str | Path, workspace: Path | None = None) -> Timed:
    """Run linklab with --json, on a cold cache unless a workspace is given."""
    with tempfile.TemporaryDirectory() as cold:
        command = [binary(), *args, "--json", "--workspace", workspace or cold]
        return timed(command, {"MLFLOW_TRACKING_URI": ""})


def compare(job: str, ours: float, peer_name: str, peer: float, quality: str = "") -> None:
    """Print a row of the table: seconds for linklab and for the peer, and their ratio."""
    print(f"| {job} | {ours:.3g} s | {peer_name} {peer:.3g} s | {peer / ours:.1f}x | {quality} |", flush=True)
