"""`pathnet` beside an NBFNet in PyTorch: the CPU seconds that each takes, on one thread, to the same MRR.

python bench/nbfnet.py [SECONDS]

linklab's time is that of the whole command. The peer's leaves out imports and reading, and the peer stops at the first
check at which its test MRR is high enough, or after SECONDS.
"""

from __future__ import annotations

import json
import sys

import harness

LENGTHS = {"0.1 epochs": {"epochs": 0.1}, "0.5 epochs": {"epochs": 0.5}, "default params": {}}
# glibc would otherwise give the pages of each large tensor back to the system.
KEEP_PAGES = {"MALLOC_TRIM_THRESHOLD_": "1000000000", "MALLOC_MMAP_THRESHOLD_": "1000000000"}


def ours(params: dict[str, float]) -> tuple[float, float]:
    """The MRR and the CPU seconds."""
    keys = ["protocol.baseline=false", "extractor=" + json.dumps({"plugin": "pathnet", "params": params})]
    run = harness.linklab("run", harness.ROOT / "experiments" / "grail.yaml", "--jobs=1", *(f"--set={k}" for k in keys))
    return run.json()["results"][0]["metrics"]["mrr"]["mean"], run.cpu_seconds


def main() -> None:
    limit = sys.argv[1] if sys.argv[1:] else "240"
    runs = {name: ours(params) for name, params in LENGTHS.items()}
    goal = max(mrr for mrr, _ in runs.values())
    peer = [sys.executable, str(harness.ROOT / "bench" / "nbfnet_peer.py"), "WN18RR_v1", limit, str(goal)]
    checks = [json.loads(line) for line in harness.timed(peer, KEEP_PAGES).stdout.splitlines()]
    print("NBFNet:", ", ".join(f"{check['mrr']:.3f} after {check['cpu_seconds']:.0f} s" for check in checks))
    for name, (mrr, seconds) in runs.items():
        equal = next((check for check in checks if check["mrr"] >= mrr), checks[-1])
        quality = f"MRR {mrr:.3f} against {equal['mrr']:.3f}"
        harness.compare(f"GraIL's WN18RR v1, {name}", seconds, "NBFNet", equal["cpu_seconds"], quality)


if __name__ == "__main__":
    main()
