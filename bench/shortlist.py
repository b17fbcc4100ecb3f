"""How varied and how good the shortlists for Hetionet's diseases are, and how long their explanations.

python bench/shortlist.py [SEED...]     (default: 1 to 5)

The first rows are for all of Hetionet. Each seed then hides another fifth of the treatments from linklab.
"""

from __future__ import annotations

import collections
import random
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import final_model
import harness

RANKINGS = ("probability", "lift")
Link = dict[str, Any]


def save_model(spec: Path, folder: Path) -> Path:
    model = folder / "model.zip"
    harness.linklab("export", spec, "model", "--out", model, workspace=folder / "w")
    return model


def predict(model: Path, *flags: str) -> list[Link]:
    links: list[Link] = harness.linklab("predict", model, *flags).json()["predictions"]
    return links


def ends(link: Link) -> tuple[str, str]:
    return link["head"]["id"], link["tail"]["id"]


def commonest_drug(lists: list[Link], treated: set[str]) -> str:
    """The drug that most of the untreated diseases' lists have."""
    untreated = [link for link in lists if link["tail"]["id"] not in treated]
    drug, count = collections.Counter(link["head"]["name"] for link in untreated).most_common(1)[0]
    return f"{drug} in {count} of {len({link['tail']['id'] for link in untreated})} lists"


def measure_whole(folder: Path) -> None:
    model = save_model(final_model.SPEC, folder)
    treated = {tail for _, tail in final_model.treatments(final_model.edges())}
    for ranking in RANKINGS:
        lists = predict(model, "--per", "tail", "--top", "10", "--rank-by", ranking)
        print(f"| all of Hetionet, by {ranking} | {commonest_drug(lists, treated)} |", flush=True)

    lengths: dict[str, list[int]] = {"default": [], "--all": []}
    for link in random.Random(1).sample(lists, 40):
        head, tail = ends(link)
        command: list[str | Path] = [harness.binary(), "explain", model, "--head", head, "--tail", tail]
        lengths["default"].append(harness.timed(command).stdout.count("\n"))
        lengths["--all"].append(harness.timed([*command, "--all"]).stdout.count("\n"))
    for name, lines in lengths.items():
        print(f"| explain, {name} | median {statistics.median(lines):.0f} lines, at most {max(lines)} |")

    untreated = folder / "untreated.txt"
    untreated.write_text("\n".join(sorted({link["tail"]["id"] for link in lists} - treated)))
    shortlists = ["--tails", str(untreated), "--per", "tail", "--top", "10"]
    jobs = {
        "predict --head": ["--head", "Bupropion"],
        "10 for each untreated disease": shortlists,
        "the same by lift": [*shortlists, "--rank-by", "lift"],
        "the same with --evidence 3": [*shortlists, "--rank-by", "lift", "--evidence", "3"],
    }
    for name, flags in jobs.items():
        run = min((harness.linklab("predict", model, *flags) for _ in range(3)), key=lambda run: run.cpu_seconds)
        print(f"| {name} | {run.seconds:.2f} s | {run.cpu_seconds:.2f} s of CPU time |", flush=True)


def measure_hidden(folder: Path, seed: int) -> None:
    spec, hidden = final_model.write_spec(folder, seed)
    model = save_model(spec, folder)
    kept = set(final_model.treatments(final_model.edges())) - hidden
    used, treated = {head for head, _ in kept}, {tail for _, tail in kept}
    of_unused = {(head, tail) for head, tail in hidden if head not in used}
    for ranking in RANKINGS:
        lists = predict(model, "--per", "tail", "--top", "10", "--rank-by", ranking)
        listed = set(map(ends, lists))
        best = set(map(ends, predict(model, "--top", "500", "--rank-by", ranking)))
        print(
            f"| seed {seed}, by {ranking} | {commonest_drug(lists, treated)} | "
            f"{len(listed & hidden)} of {len(hidden)} hidden in the lists, {len(best & hidden)} in the top 500 | "
            f"{len(listed & of_unused)} of the {len(of_unused)} whose drug has no known use |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure_whole(Path(scratch))
    for argument in sys.argv[1:] or "12345":
        with tempfile.TemporaryDirectory() as scratch:
            measure_hidden(Path(scratch), int(argument))
