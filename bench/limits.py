"""Whether commands keep to --memory, and how soon they end after Ctrl-C, on large synthetic graphs.

    python bench/limits.py [links|memory|interrupt] [WORD ...]

`links` lists all 25 million pairs of a graph under --memory 500MB, in each format. `memory` gives each command 300MB.
`interrupt` sends SIGINT at several moments of each command. Words choose the jobs whose name has one of them.
"""

from __future__ import annotations

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import binary
from memory import Watch

GROUPS = 50
# The seconds after its start at which a command is interrupted.
MOMENTS = (0.1, 0.5, 1.5, 4, 10)
USUAL = (0, 130, -signal.SIGINT)

LINKS = {
    "tsv": "predict square.yaml --top 0 --out links.tsv",
    "csv of a saved model": "predict model.zip --top 0 --out links.csv",
    "lift for each head": "predict square.yaml --top 0 --per head --rank-by lift --out links.tsv",
    "table": "predict square.yaml --top 0",
    "json": "predict square.yaml --top 0 --json",
    "graphml": "predict square.yaml --top 0 --out links.graphml",
}
# The first word says whether the command finds the run `large` in its workspace.
COMMANDS = {
    "init": "cold init huge.tsv --out new.yaml",
    "data show": "cold data show huge.tsv",
    "validate a ratio": "cold validate large.yaml --set protocol.imbalance=1:500",
    "validate a sweep": "cold validate sweep.yaml",
    "run": "cold run large.yaml",
    "run a ratio": "cold run large.yaml --set protocol.imbalance=1:20",
    "run a sweep": "cold run sweep.yaml",
    "predict": "warm predict large --top 0 --heads heads.txt --out out/links.tsv",
    "explain": "warm explain large --head d1 --tail t2",
    "export folds": "warm export large.yaml folds --set protocol.imbalance=1:20 --out out",
    **{
        f"export {kind}": f"warm export large {kind} --out out"
        for kind in ("pairs", "scores", "features", "embeddings")
    },
    **{f"export {kind}": f"warm export large {kind} --out out" for kind in ("trials", "figures")},
    "export model": "warm export large model --out out/model.zip",
    "report": "warm report large --out out/report.html",
    "compare": "warm compare large",
    "plugin check": "cold plugin check pathnet",
}


def write_edges(path: Path, side: int, each: int) -> None:
    """Most edges of a head lead into its group."""
    rng = random.Random(1)
    with path.open("w") as edges:
        edges.write("head\trelation\ttail\n")
        for head in range(side):
            edges.write(f"d{head}\tbinds\tt{head}\n")
            for _ in range(each - 1):
                tails = range(head % GROUPS, side, GROUPS) if rng.random() < 0.8 else range(side)
                edges.write(f"d{head}\tbinds\tt{rng.choice(tails)}\n")


def write_inputs() -> None:
    write_edges(Path("square.tsv"), 5_000, 10)
    write_edges(Path("large.tsv"), 15_000, 10)
    write_edges(Path("huge.tsv"), 300_000, 10)
    Path("heads.txt").write_text("".join(f"d{head}\n" for head in range(300)))
    method = {"extractor": {"plugin": "complex", "params": {"dim": 16, "epochs": 5}}}
    once = {"split": {"repeats": 1}}
    specs = {
        "square": {"dataset": "square.tsv", "protocol": once, **method},
        "large": {"dataset": "large.tsv", "protocol": once, "learner": "logistic", **method},
        "sweep": {
            "dataset": "demo",
            "protocol": {"relations": ["treats"], "split": {"repeats": 100}},
            "extractor": "paths",
            "learner": "logistic",
            "sweep": {"grid": {"learner.params.c": [(i + 1) / 100 for i in range(990)]}},
        },
    }
    for name, spec in specs.items():
        Path(f"{name}.yaml").write_text(json.dumps({"name": name, **spec}))


def start(command: str, workspace: str) -> subprocess.Popen[bytes]:
    env = {**os.environ, "MLFLOW_TRACKING_URI": "", "TMPDIR": str(Path("tmp").resolve())}
    with Path("messages").open("w") as messages:
        words = [str(binary()), *command.split(), "--workspace", workspace]
        return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=messages, env=env)


def prepare(command: str) -> None:
    if start(command, "warm").wait() != 0:
        raise SystemExit(Path("messages").read_text())


def start_afresh(job: str) -> subprocess.Popen[bytes]:
    state, command = job.split(" ", 1)
    for folder in ("workspace", "out"):
        shutil.rmtree(folder, ignore_errors=True)
    Path("new.yaml").unlink(missing_ok=True)
    if state == "warm":
        shutil.copytree("warm", "workspace")
    return start(command, "workspace")


def measure(name: str, job: str) -> None:
    with Watch(0.05) as watch:
        process, began = start_afresh(job), time.perf_counter()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds, cpu_seconds = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    end = Path("messages").read_text().splitlines()[-1] if process.returncode else "done"
    print(
        f"| {name} | {seconds:.1f} s | {cpu_seconds:.1f} s of CPU | {watch.peak_mb:.0f} MB in all processes | {end} |"
    )


def leftovers() -> list[str]:
    """The cut or temporary files, and the processes that have this folder's TMPDIR."""
    left = [
        str(path) for pattern in ("**/.partial-*", "tmp/*", "workspace/cache/tmp/*") for path in Path().glob(pattern)
    ]
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            if f"TMPDIR={Path('tmp').resolve()}\0".encode() in environment.read_bytes():
                left.append(f"process {environment.parent.name}")
        except OSError:  # it has ended, or is another user's
            pass
    return left


def interrupt(name: str, job: str) -> None:
    delays, left = [], []
    for moment in MOMENTS:
        process = start_afresh(job)
        try:
            process.wait(moment)
            break
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
        began = time.perf_counter()
        status = process.wait()
        delays.append(f"{time.perf_counter() - began:.2f} s" + ("" if status in USUAL else f" (status {status})"))
        time.sleep(0.1)
        left += leftovers()
    print(f"| {name} | {', '.join(delays) or 'it ends before'} | left: {', '.join(left) or 'nothing'} |")


def main() -> None:
    part, *words = sys.argv[1:] or ["links"]
    binary()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # commands would inherit a shell's order to ignore it
    jobs = {name: f"warm {command}" for name, command in LINKS.items()} if part == "links" else COMMANDS
    jobs = {name: job for name, job in jobs.items() if not words or any(word in name for word in words)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("tmp").mkdir()
        write_inputs()
        if any(job.startswith("warm") for job in jobs.values()):
            prepare("export square.yaml model --out model.zip" if part == "links" else "run large.yaml")
        for name, job in jobs.items():
            if part == "interrupt":
                interrupt(name, job)
            elif (part, name) != ("memory", "run a sweep"):  # with room for its plan, it would go on for an hour
                measure(name, f"{job} --memory {'500MB' if part == 'links' else '300MB'}")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
