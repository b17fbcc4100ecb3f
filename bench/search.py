"""sweep.search beside Optuna, on standard test functions and on a table of real trials.

    python bench/search.py [--keep DIR] [--seeds 30] [functions] [table] [time]

The table has `complex` on Kinships under each setting of a grid, with its validation MRR at each rung. All searches
replay it, so they drive the same trainer, and only training and validation are charged. A setting that a search tries
again costs nothing. --keep names a folder that holds the table and Optuna's results from one call to the next.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import numpy as np
import optuna
from scipy.stats import mannwhitneyu

TRIALS = 100
BUDGETS = 1, 3, 9  # ninths of a training
GRID: dict[str, list[Any]] = {
    "lr": [0.05, 0.106, 0.224, 0.473, 1],
    "penalty_weight": [0.005, 0.0126, 0.0316, 0.0795, 0.2],
    "reciprocal": [False, True],
    "relation_weight": [0, 1, 2],
    "dim": [16, 32, 64],
}

Point = tuple[float, ...]
# An axis is a range, or a number of choices. Three or more are ordered.
Space = Sequence[tuple[float, float] | int]
# A loss takes a point and a rung. None ends the search.
Loss = Callable[[Point, int], float | None]
Searcher = Callable[[Space, Loss, int, int], None]


def branin(x: Any) -> Any:
    bowl = (x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6) ** 2
    return bowl + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10 - 0.397887


def hartmann(x: Any) -> Any:
    a = [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
    p = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    return 3.32237 - np.dot([1, 1.2, 3, 3.2], np.exp(-np.sum(a * (x - np.divide(p, 1e4)) ** 2, axis=1)))


def ackley(x: Any) -> Any:
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x)))


# Each has its usual domain, and a least value of 0.
FUNCTIONS: dict[str, tuple[Callable[[Any], Any], Space]] = {
    "Branin": (branin, [(-5, 10), (0, 15)]),
    "Hartmann": (hartmann, [(0, 1)] * 6),
    "Rosenbrock": (lambda x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2), [(-5, 10)] * 4),
    "Ackley": (ackley, [(-32.768, 32.768)] * 5),
    "Rastrigin": (lambda x: np.sum(10 + x**2 - 10 * np.cos(2 * np.pi * x)), [(-5.12, 5.12)] * 3),
    "Styblinski-Tang": (lambda x: np.sum((x**4 - 16 * x**2 + 5 * x) / 2 + 39.16617), [(-5, 5)] * 5),
}


def ours(program: Path, strategy: str, halving: bool) -> Searcher:
    def axis(number: int, values: tuple[float, float] | int) -> dict[str, Any]:
        if isinstance(values, int):
            return {"name": str(number), "choices": values, "ordered": values > 2}
        return {"name": str(number), "range": {"min": values[0], "max": values[1]}}

    def search(space: Space, loss: Loss, trials: int, seed: int) -> None:
        axes = [axis(number, values) for number, values in enumerate(space)]
        request = {"strategy": strategy, "space": axes, "halving": halving, "trials": trials, "seed": seed}
        with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdin and process.stdout
            print(json.dumps(request), file=process.stdin, flush=True)
            while step := json.loads(process.stdout.readline()):
                value = loss(tuple(step["Point"]), step["Rung"] if halving else 2)
                print(json.dumps(value), file=process.stdin, flush=True)
                if value is None:
                    return

    return search


def peer(multivariate: bool, pruner: Callable[..., Any] | None = None) -> Searcher:
    def suggest(trial: optuna.Trial, name: str, values: tuple[float, float] | int) -> Any:
        if not isinstance(values, int):
            return trial.suggest_float(name, *values)
        return trial.suggest_int(name, 0, values - 1) if values > 2 else trial.suggest_categorical(name, range(values))

    def search(space: Space, loss: Loss, trials: int, seed: int) -> None:
        sampler = optuna.samplers.TPESampler(seed=seed, multivariate=multivariate)
        study = optuna.create_study(study_name=str(seed), sampler=sampler, pruner=pruner() if pruner else None)
        for _ in range(trials):
            trial = study.ask()
            point = tuple(suggest(trial, str(number), values) for number, values in enumerate(space))
            for rung in range(3) if pruner else [2]:
                value = loss(point, rung)
                if value is None:
                    return
                if rung == 2:
                    study.tell(trial, value)
                    break
                trial.report(value, BUDGETS[rung])
                if trial.should_prune():
                    study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                    break

    return search


@dataclass
class Bench:
    folder: Path
    program: Path
    seeds: int

    def kept(self, name: str, compute: Callable[[], Any]) -> Any:
        path = self.folder / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_text())

    def each_seed(self, job: str, name: str, compute: Callable[[int], Any]) -> Any:
        def all_seeds() -> list[Any]:
            return [compute(seed) for seed in range(self.seeds)]

        return self.kept(f"{job}, {name}, {self.seeds}", all_seeds) if name.startswith("Optuna") else all_seeds()

    def train_table(self) -> list[Any]:
        # A search of one trial is never pruned, and records each rung.
        sweep = {
            "grid": {f"extractor.params.{key}": values for key, values in GRID.items()},
            "search": {"trials": 1, "extractor.params.epochs": [18]},
            "select": "none",
        }
        protocol = {"task": "rank", "baseline": False}
        spec = self.folder / "table.yaml"
        spec.write_text(json.dumps(dict(dataset="kinships", protocol=protocol, extractor="complex", sweep=sweep)))
        results = harness.linklab("run", spec).json()["results"]
        return [[result["condition"], result["trials"][0]] for result in results]

    def table(self) -> tuple[dict[Point, list[float]], list[float]]:
        """Each setting's MRR by rung, and the median seconds of a whole trial by dim."""
        rows = {
            tuple(values.index(setting[f"extractor.params.{key}"]) for key, values in GRID.items()): trial
            for setting, trial in self.kept("table", self.train_table)
        }
        seconds = [statistics.median(t["seconds"] for point, t in rows.items() if point[-1] == i) for i in range(3)]
        return {point: [rung["value"] for rung in t["rungs"]] for point, t in rows.items()}, seconds

    def regret(self, job: str, space: Space, function: Callable[[Point], float]) -> None:
        """Print the median of the least loss after 30 trials and after all."""

        def losses(searcher: Searcher, seed: int) -> list[float]:
            seen: list[float] = []

            def loss(point: Point, _: int) -> float:
                seen.append(function(point))
                return seen[-1]

            searcher(space, loss, TRIALS, seed)
            return [min(seen[:30]), min(seen)]

        searchers = {
            "linklab": ours(self.program, "search", False),
            "Optuna": peer(False),
            "Optuna, multivariate": peer(True),
            "random": ours(self.program, "random", False),
        }
        least = [np.array(self.each_seed(job, n, lambda i, s=s: losses(s, i))) for n, s in searchers.items()]  # type: ignore[misc]
        for column, trials in enumerate([30, TRIALS]):
            medians = [float(np.median(values[:, column])) for values in least]
            p = mannwhitneyu(least[0][:, column], least[1 if medians[1] < medians[2] else 2][:, column]).pvalue
            print(f"| {job} | {trials} |", " | ".join(f"{m:.3g}" for m in medians), f"| {p:.2g} |", flush=True)

    def functions(self) -> None:
        for name, (function, space) in FUNCTIONS.items():
            self.regret(name, space, lambda point, f=function: float(f(np.array(point))))  # type: ignore[misc]

    def real_trials(self) -> None:
        mrr, _ = self.table()
        best = max(rungs[2] for rungs in mrr.values())
        self.regret("Kinships", [len(values) for values in GRID.values()], lambda point: best - mrr[point][2])

    def time(self) -> None:
        """Print the median cost of reaching the MRR of the table's best settings, in average whole trials."""
        mrr, seconds = self.table()
        ranked = sorted((rungs[2] for rungs in mrr.values()), reverse=True)

        def cost(searcher: Searcher, target: float, seed: int) -> float:
            trained: dict[Point, int] = {}
            reached = False

            def loss(point: Point, rung: int) -> float | None:
                nonlocal reached
                trained[point] = max(trained.get(point, 0), BUDGETS[rung])
                reached = rung == 2 and mrr[point][2] >= target
                return None if reached else -mrr[point][rung]

            searcher([len(values) for values in GRID.values()], loss, len(mrr), seed)
            spent = sum(seconds[int(point[-1])] * ninths / 9 for point, ninths in trained.items())
            return spent / statistics.mean(seconds) if reached else math.inf

        searchers = {
            "linklab": ours(self.program, "search", True),
            "Optuna, Hyperband": peer(True, lambda: optuna.pruners.HyperbandPruner(1, 9, 3)),
            "Optuna, halving": peer(True, lambda: optuna.pruners.SuccessiveHalvingPruner(1, 3)),
            "random": ours(self.program, "random", False),
        }
        print("| to the MRR of |", " | ".join(searchers), "|")
        for share in 0.05, 0.01:
            target = ranked[math.ceil(share * len(ranked)) - 1]
            costs = [
                statistics.median(self.each_seed(f"time {share}", n, lambda i, s=s, t=target: cost(s, t, i)))  # type: ignore[misc]
                for n, s in searchers.items()
            ]
            cells = (f"{c:.1f} ({c / costs[0]:.1f}x)" for c in costs)
            print(f"| the best {share:.0%}, {target:.3f} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("jobs", nargs="*", default=["functions", "table", "time"])
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.keep or Path(scratch), Path(scratch) / "asktell", args.seeds)
        bench.folder.mkdir(exist_ok=True)
        subprocess.run(["go", "build", "-o", bench.program, "./bench/asktell"], cwd=harness.ROOT, check=True)
        print("| loss | trials | linklab | Optuna | Optuna, multivariate | random | p |")
        for job in args.jobs:
            {"functions": bench.functions, "table": bench.real_trials, "time": bench.time}[job]()


if __name__ == "__main__":
    main()
