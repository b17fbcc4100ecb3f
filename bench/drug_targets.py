"""kronrls and nrlmf against NumPy scripts, from the matrices in memory to the scores of all cells.

python bench/drug_targets.py [ic] [synthetic] [small]     (default: ic and synthetic)

`ic` is Yamanishi's ion channels in ten folds of all cells. `synthetic` is 5,000 by 2,000 with a tenth of the cells
held out, and `small` the same at half that size. Each side gets two threads, or one where that is quicker, and its
time is the median of its folds.
"""

from __future__ import annotations

import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import harness
import numpy as np
from sklearn.metrics import average_precision_score

Array = Any
PEERS = {"kronrls": ["kronrls-eigh", "kronrls-sytrd"], "nrlmf": ["nrlmf"]}
FOLDS = 10


def yamanishi(family: str) -> tuple[Array, Array, Array]:
    def read(name: str) -> Array:
        lines = (harness.data("yamanishi") / f"{family}_{name}.txt").read_text().splitlines()[1:]
        return np.array([line.split()[1:] for line in lines], np.float32)

    return read("admat_dgc").T, read("simmat_dc"), read("simmat_dg")


def synthetic(drugs: int, targets: int) -> tuple[Array, Array, Array]:
    """Families of nodes in a latent space, Tanimoto similarities of noisy fingerprints, and 0.5% of links."""
    random = np.random.default_rng(1)

    def side(count: int) -> tuple[Array, Array]:
        families = random.standard_normal((count // 20, 16))
        latent = families[random.integers(len(families), size=count)] + 0.5 * random.standard_normal((count, 16))
        signal = latent @ random.standard_normal((16, 1024)) / 4
        bits = (signal + random.standard_normal(signal.shape) > 1.5).astype(np.float32)
        shared = bits @ bits.T
        return latent, shared / (shared.diagonal() + shared.diagonal()[:, None] - shared)

    (u, heads), (v, tails) = side(drugs), side(targets)
    affinity = u @ v.T + 2 * random.standard_normal((drugs, targets))
    return (affinity > np.quantile(affinity, 0.995)).astype(np.float32), heads, tails


def measure(name: str, data: tuple[Array, Array, Array], folds: int, threads: Sequence[int]) -> None:
    links, heads, tails = data
    fold_of = np.random.default_rng(2).permutation(links.size).reshape(links.shape) % FOLDS
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        np.save(folder / "heads.npy", heads)
        np.save(folder / "tails.npy", tails)
        for fold in range(folds):
            np.save(folder / f"links{fold}.npy", np.ascontiguousarray(links * (fold_of != fold)))

        def run(command: Sequence[str | Path], count: int) -> tuple[float, float]:
            """Seconds and AUPRC."""
            done = harness.timed([*command, folder], {"OPENBLAS_NUM_THREADS": str(count)})
            areas = []
            for fold in range(folds):
                file, held = folder / f"scores{fold}.npy", fold_of == fold
                areas.append(average_precision_score(links[held], np.load(file)[held]))
                file.unlink()
            return statistics.median(done.json()), float(np.mean(areas))

        script = Path(__file__).with_name("drug_targets_peers.py")
        for method, peers in PEERS.items():
            seconds, area = min(run([harness.timer(), "matrix", method, "{}", str(count)], count) for count in threads)
            for peer in peers:
                theirs = min(run([sys.executable, script, peer], count) for count in threads)
                quality = f"AUPRC {area:.3f} against {theirs[1]:.3f}"
                harness.compare(f"{method}, {name}", seconds, peer, theirs[0], quality)


def main() -> None:
    benchmarks = {
        "ic": lambda: measure("ic", yamanishi("ic"), FOLDS, [1, 2]),
        "synthetic": lambda: measure("synthetic 5,000 by 2,000", synthetic(5000, 2000), 1, [2]),
        "small": lambda: measure("synthetic 2,500 by 1,000", synthetic(2500, 1000), 1, [2]),
    }
    for name in sys.argv[1:] or ["ic", "synthetic"]:
        if name not in benchmarks:
            raise SystemExit(__doc__)
        benchmarks[name]()


if __name__ == "__main__":
    main()
