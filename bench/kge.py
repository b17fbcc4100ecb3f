"""Knowledge-graph embeddings on FB15k-237: ranking beside NumPy, and time to quality beside PyTorch and Fast-TransX.

python bench/kge.py [ranking] [degree] [complex] [cores] [transe] [transh] [transr] [transparse] [--target MRR] [--cpu]

The default is all whose peers are there. `ranking` needs NumPy, best from PyPI, whose OpenBLAS is faster than MKL on
AMD processors. The races of training also need torch. LINKLAB_PEER_FAST_TRANSX names a folder with the binaries transe,
transh, transr and transparse of thunlp/Fast-TransX, built with -Ofast, which must all take -size, -epochs, -thread,
-input and -output.

Each side of a race takes its quickest setting that reaches the quality on all validation triples, and every training
runs to its end. The test MRR is only reported. Our time is the whole process: reading the files, training, and scoring
one corruption of each test triple. A Python peer's time is its training loop alone.
With --cpu each side gets one thread and is timed in CPU seconds, for a machine that is busy.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import harness
import kge_ranking

if TYPE_CHECKING:
    import kge_peers

EPOCHS = (1, 2, 3, 4, 6, 8, 12, 16)


@dataclass(frozen=True)
class Bench:
    folder: Path
    data: kge_ranking.Data
    target: float
    cpu: bool

    @property
    def threads(self) -> int:
        return 1 if self.cpu else os.cpu_count() or 1

    @property
    def clock(self) -> Callable[[], float]:
        return time.process_time if self.cpu else time.perf_counter

    def seconds(self, run: harness.Timed) -> float:
        return run.cpu_seconds if self.cpu else run.seconds

    def spec(self, model: str, params: Mapping[str, float], task: str, **more: Any) -> Path:
        protocol = {"task": task, "baseline": model == "degree", "negatives": "corrupt"}
        path = self.folder / f"{model}-{task}.yaml"
        extractor = {"plugin": model, "params": params}
        path.write_text(json.dumps({"dataset": "fb15k-237", "protocol": protocol, "extractor": extractor, **more}))
        return path

    def linklab(self, *args: str | Path, workspace: Path | None = None) -> harness.Timed:
        return harness.linklab(*args, "--jobs", str(self.threads), workspace=workspace)

    def fewest_epochs(self, model: str, dim: int, target: float, most_work: float) -> int | None:
        """The epochs that reach a validation MRR, unless they and the dim multiply to more than some work."""
        for pair in zip(EPOCHS[::2], EPOCHS[1::2], strict=True):
            if dim * pair[0] >= most_work:
                break
            # A sweep ranks the validation triples once it has two candidates to choose from.
            spec = self.spec(model, {"dim": dim}, "rank", sweep={"grid": {"extractor.params.epochs": pair}})
            trials = self.linklab("run", spec, workspace=self.folder / "search").json()["results"][0]["trials"]
            for epochs, trial in zip(pair, trials, strict=True):
                if trial["valid"]["mrr"] >= target and dim * epochs < most_work:
                    return epochs
        return None

    def ours(self, model: str, dims: Sequence[int], target: float) -> tuple[float, str]:
        """Seconds to a validation MRR, and what was chosen. The dims descend."""
        timed, work = [], float("inf")
        for dim in dims:
            epochs = self.fewest_epochs(model, dim, target, work)
            if epochs:
                params, work = {"dim": dim, "epochs": epochs}, dim * epochs
                runs = [self.linklab("run", self.spec(model, params, "classify")) for _ in range(3)]
                timed.append((sorted(runs, key=self.seconds)[1], params))
        if not timed:
            raise SystemExit(f"{model} did not reach a validation MRR of {target:.3f}")
        run, params = min(timed, key=lambda pair: self.seconds(pair[0]))
        mrr = mrr_of(self.linklab("run", self.spec(model, params, "rank"), workspace=self.folder / "search"))
        fit = run.json()["results"][0]["seconds"]["extract"]
        return self.seconds(run), f"test MRR: ours {mrr:.3f} with {params}, whose fit takes {fit:.3g} s"


def mrr_of(run: harness.Timed) -> float:
    return float(run.json()["results"][0]["metrics"]["mrr"]["mean"])


def ranking(b: Bench) -> None:
    """Ours is a run whose fit is cached, less the same run once all is cached. So it includes metrics and files.

    Both sides rank by that model, and take the best of three runs.
    """
    spec, fitted = b.spec("complex", {"dim": 128, "epochs": 4}, "rank"), b.folder / "fitted"
    b.linklab("export", spec, "embeddings", "--out", b.folder / "vectors", workspace=fitted)
    env = {"OPENBLAS_NUM_THREADS": str(b.threads), "MKL_NUM_THREADS": str(b.threads)}
    ours, cached, theirs = [], [], []
    for i in range(3):
        workspace = shutil.copytree(fitted, b.folder / f"fitted-{i}")
        ours.append(b.linklab("run", spec, workspace=workspace))
        cached.append(b.linklab("run", spec, workspace=workspace))
        command: list[str | Path] = [sys.executable, kge_ranking.__file__, b.data.folder, b.folder / "vectors" / "0"]
        theirs += harness.timed(command, env).json()
    whole, idle = min(map(b.seconds, ours)), min(map(b.seconds, cached))
    mrr, clock = mrr_of(ours[0]), "cpu_seconds" if b.cpu else "seconds"
    if any(abs(run["mrr"] - mrr) > 1e-5 for run in theirs):
        raise SystemExit(f"our MRR is {mrr}, and the peer's differs: {theirs}")
    for distinct, name in ((False, "NumPy"), (True, "NumPy, each distinct query once")):
        peer = min((run for run in theirs if run["distinct"] == distinct), key=lambda run: run[clock])
        note = f"MRR {mrr:.6f}, {peer['mrr']:.6f}; {peer['blas']}, blocks of {peer['block']}"
        note += f"; our whole process takes {whole:.3g} s"
        harness.compare("filtered ranking, ComplEx of dim 128", whole - idle, name, peer[clock], note)


def degree(b: Bench) -> None:
    """The baseline has no peer. On one core, the seconds of its stages are their CPU time if the machine is quiet."""
    run = harness.linklab("run", b.spec("degree", {}, "rank"), "--jobs", "1")
    stages = run.json()["results"][0]["seconds"]
    print(
        f"| the baseline's ranking of validation and test triples | {stages['evaluate']:.3g} s | | | "
        f"MRR {mrr_of(run):.4f}; its training takes {stages['extract'] + stages['learn']:.3g} s, "
        f"and the whole run {run.cpu_seconds:.3g} s of CPU |",
        flush=True,
    )


def against_pytorch(b: Bench) -> None:
    import kge_peers

    ours, chosen = b.ours("complex", (128, 64, 32), b.target)
    best: tuple[float, str, kge_ranking.Scorer] | None = None
    kge_peers.COMPLEX_SETTINGS[0].train(b.data, 1, b.threads)  # PyTorch loads much on first use
    for peer in kge_peers.COMPLEX_SETTINGS:
        epoch_seconds = 0.0
        for epochs in EPOCHS:
            if best and epochs * epoch_seconds > best[0]:
                break  # it cannot be the quickest
            start = b.clock()
            score = peer.train(b.data, epochs, b.threads)
            seconds, mrr = b.clock() - start, b.data.mrr(b.data.valid, score)
            epoch_seconds, setting = seconds / epochs, str({**dataclasses.asdict(peer), "epochs": epochs})
            print(f"PyTorch {setting}: {seconds:.1f} s, validation MRR {mrr:.3f}", file=sys.stderr, flush=True)
            if mrr >= b.target:
                best = best if best and best[0] < seconds else (seconds, setting, score)
                break
    if not best:
        raise SystemExit(f"PyTorch did not reach a validation MRR of {b.target}")
    note = f"{chosen}; peer {b.data.mrr(b.data.test, best[2]):.3f} with {best[1]}"
    harness.compare(f"ComplEx to a validation MRR of {b.target}", ours, "PyTorch", best[0], note)


def cores(b: Bench) -> None:
    spec = b.spec("complex", {"epochs": 3}, "classify")

    def run(jobs: int) -> harness.Timed:
        return harness.linklab("run", spec, "--jobs", str(jobs))

    one, two = run(1), run(2)
    with ThreadPoolExecutor() as pool:
        gain = 2 * one.seconds / max(timed.seconds for timed in pool.map(run, (1, 1)))
    same = one.json()["results"][0]["metrics"] == two.json()["results"][0]["metrics"]
    note = f"{one.seconds / two.seconds / gain:.0%} of the {gain:.2f}x of two processes; same metrics: {same}"
    harness.compare("ComplEx on two cores", two.seconds, "one core", one.seconds, note)


def level_off(b: Bench, peer: kge_peers.FastTransX, model: str) -> tuple[int, float, float, kge_ranking.Scorer]:
    """Double the epochs until that gains under 0.005. Gives epochs, seconds, the validation MRR and the model."""
    epochs, last = {"transe": 50, "transh": 25}.get(model, 1), None
    while True:
        seconds, score = b.seconds(peer.train(model, epochs, b.threads)), peer.scorer(model)
        mrr = b.data.mrr(b.data.valid, score)
        if last and mrr < last[2] + 0.005:
            return last
        last = (epochs, seconds, mrr, score)
        epochs *= 2


def against_fast_transx(b: Bench, models: list[str]) -> None:
    """The peer's TransR and TranSparse start from its TransE, whose time counts as theirs."""
    import kge_peers

    peer = kge_peers.FastTransX(b.data, b.folder)
    start_seconds, start_mrr = 0.0, 0.0
    for model in ("transe", "transh", "transr", "transparse"):
        if model not in models and (model != "transe" or models == ["transh"]):
            continue
        epochs, seconds, mrr, score = level_off(b, peer, model)
        if model == "transe":
            start_seconds, start_mrr = seconds, mrr
        elif model != "transh":
            seconds, mrr = seconds + start_seconds, max(mrr, start_mrr)
        if model in models:
            ours, chosen = b.ours(model, (64,), mrr)
            note = f"{chosen}; peer {b.data.mrr(b.data.test, score):.3f} after {epochs} epochs, where it levels off"
            harness.compare(f"{model} to the peer's validation MRR of {mrr:.3f}", ours, "Fast-TransX", seconds, note)


def main() -> None:
    jobs = {"ranking": ranking, "degree": degree, "complex": against_pytorch, "cores": cores}
    translations = ["transe", "transh", "transr", "transparse"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="job")
    parser.add_argument("--target", type=float, default=0.32, help="the validation MRR of the job complex")
    parser.add_argument("--cpu", action="store_true")
    args = parser.parse_args()
    chosen = args.jobs or [*jobs, *(translations if "LINKLAB_PEER_FAST_TRANSX" in os.environ else [])]
    if not set(chosen) <= {*jobs, *translations}:
        parser.error(f"the jobs are {', '.join([*jobs, *translations])}")
    with tempfile.TemporaryDirectory() as folder:
        b = Bench(Path(folder), kge_ranking.Data(harness.data("fb15k-237")), args.target, args.cpu)
        for name in chosen:
            if name in jobs:
                jobs[name](b)
        models = [name for name in chosen if name in translations]
        if models:
            against_fast_transx(b, models)


if __name__ == "__main__":
    main()
