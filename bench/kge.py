"""Time to quality of the knowledge-graph embeddings on FB15k-237, against PyTorch, PyKEEN and Fast-TransX.

python bench/kge.py [complex] [pykeen] [ranking] [cores] [transe] [transh] [transr] [transparse] [--cap SECONDS] [--cpu]

The default is all whose peers are there. This needs a Python with torch and pykeen. LINKLAB_PEER_FAST_TRANSX names a
folder with the binaries transe, transh, transr and transparse of thunlp/Fast-TransX, built with -Ofast, which must
all take -size, -epochs, -thread, -input and -output.

Ours is the whole process: reading the files, training with the fewest epochs that reach the quality, and scoring one
corruption of each test triple. A Python peer's time is its training loop alone. A peer that has not reached the quality
when the cap ends gives a lower bound, marked ">". The quality of a peer is taken on a fixed sample of test triples.
With --cpu each side gets one thread and is timed in CPU seconds, for a machine that is busy.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import harness
import kge_peers as peers


@dataclass(frozen=True)
class Bench:
    folder: Path
    data: peers.Data
    cap: float | None
    cpu: bool

    @property
    def threads(self) -> int:
        return 1 if self.cpu else os.cpu_count() or 1

    @property
    def clock(self) -> Callable[[], float]:
        return time.process_time if self.cpu else time.perf_counter

    def seconds(self, run: harness.Timed) -> float:
        return run.cpu_seconds if self.cpu else run.seconds

    def spec(self, model: str, params: Mapping[str, float], task: str) -> Path:
        protocol = {"task": task, "baseline": False, "negatives": "corrupt"}
        path = self.folder / f"{model}-{task}.yaml"
        extractor = {"plugin": model, "params": params}
        path.write_text(json.dumps({"dataset": "fb15k-237", "protocol": protocol, "extractor": extractor}))
        return path

    def run(self, model: str, params: Mapping[str, float], task: str) -> harness.Timed:
        return harness.linklab("run", self.spec(model, params, task), "--jobs", str(self.threads))

    def ours(self, model: str, params: Mapping[str, float], target: float, first: int = 1) -> tuple[float, str]:
        """Seconds to a test MRR, and what was reached."""
        for epochs in (epochs for epochs in (1, 2, 3, 4, 6, 8, 12, 16) if epochs >= first):
            chosen = {**params, "epochs": epochs}
            mrr = self.run(model, chosen, "rank").json()["results"][0]["metrics"]["mrr"]["mean"]
            if mrr >= target:
                return self.seconds(self.run(model, chosen, "classify")), f"ours {mrr:.3f} with {chosen}"
        raise SystemExit(f"{model} did not reach an MRR of {target:.3f}")


def race(b: Bench, job: str, ours: tuple[float, str], name: str, peer: peers.Peer, target: float) -> None:
    """Train a peer until it has the target, by default for at most twelve times our time."""
    cap, spent, mrr = b.cap or 12 * ours[0], 0.0, 0.0
    steps = peer.steps()
    while spent < cap and mrr < target:
        start, share = b.clock(), min(cap - spent, max(cap / 3, 1) if spent < 60 else spent / 4)
        while b.clock() - start < share:
            epochs = next(steps)
        spent += b.clock() - start
        mrr = b.data.mrr(peer.scores)
    bound = "" if mrr >= target else " >"
    harness.compare(job, ours[0], name + bound, spent, f"{ours[1]}; peer {mrr:.3f} after {epochs:.2f} epochs")


def against_pytorch(b: Bench) -> None:
    ours = b.ours("complex", {"dim": 96}, 0.33, first=6)
    race(b, "ComplEx to MRR 0.33", ours, "PyTorch ComplEx-N3", peers.ComplExN3(b.data), 0.33)


def against_pykeen(b: Bench) -> None:
    ours = b.ours("transe", {"dim": 64}, 0.25)
    race(b, "TransE to MRR 0.25", ours, "PyKEEN", peers.PyKeenTransE(b.data), 0.25)


def ranking(b: Bench) -> None:
    """Ours is a whole run with one epoch, less the same run without ranking."""
    params, sample = {"dim": 128, "epochs": 1}, 512
    ours = b.seconds(b.run("complex", params, "rank")) - b.seconds(b.run("complex", params, "classify"))
    peer = peers.pykeen_ranking(b.data, 128, sample, b.clock)
    note = f"ComplEx, dim 128; the peer's time is extrapolated from {sample} triples"
    harness.compare("filtered ranking of the test set", ours, "PyKEEN", peer, note)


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


def level_off(b: Bench, peer: peers.FastTransX, model: str) -> tuple[int, float, float, bool]:
    """Double the epochs until that gains under 0.005. Gives epochs, seconds, MRR, and whether the cap allowed it."""
    epochs, last = {"transe": 50, "transh": 25}.get(model, 1), None
    while True:
        seconds = b.seconds(peer.train(model, epochs, b.threads))
        mrr = b.data.mrr(peer.scorer(model))
        if last and mrr < last[2] + 0.005:
            return *last, True
        last = (epochs, seconds, mrr)
        if 2 * seconds > (b.cap or 30):
            return *last, False
        epochs *= 2


def against_fast_transx(b: Bench, models: list[str]) -> None:
    """The peer's TransR and TranSparse start from its TransE, whose time counts as theirs."""
    peer = peers.FastTransX(b.data, b.folder)
    start = (0, 0.0, 0.0, True)
    for model in ("transe", "transh", "transr", "transparse"):
        if model not in models and (model != "transe" or models == ["transh"]):
            continue
        epochs, seconds, mrr, level = found = level_off(b, peer, model)
        if model == "transe":
            start = found
        elif model != "transh":
            seconds, mrr = seconds + start[1], max(mrr, start[2])
        if model in models:
            ours, reached = b.ours(model, {"dim": 64}, mrr)
            state = "where it levels off" if level else "at the cap, not yet level"
            note = f"{reached}; peer {mrr:.3f} after {epochs} epochs, {state}"
            harness.compare(f"{model} to the peer's MRR", ours, "Fast-TransX", seconds, note)


def main() -> None:
    jobs = {"complex": against_pytorch, "pykeen": against_pykeen, "ranking": ranking, "cores": cores}
    translations = ["transe", "transh", "transr", "transparse"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", choices=[*jobs, *translations])
    parser.add_argument("--cap", type=float, help="seconds that a peer may train")
    parser.add_argument("--cpu", action="store_true")
    args = parser.parse_args()
    chosen = args.jobs or [*jobs, *(translations if "LINKLAB_PEER_FAST_TRANSX" in os.environ else [])]
    with tempfile.TemporaryDirectory() as folder:
        b = Bench(Path(folder), peers.Data(harness.data("fb15k-237")), args.cap, args.cpu)
        peers.use_threads(b.threads)
        for name in chosen:
            if name in jobs:
                jobs[name](b)
        models = [name for name in chosen if name in translations]
        if models:
            against_fast_transx(b, models)


if __name__ == "__main__":
    main()
