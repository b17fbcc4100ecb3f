"""Runs, and their results."""

from __future__ import annotations

import functools
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._binary import LinklabError
from ._frames import dataset_of, frame_of, is_graph
from ._model import Model, open_model
from ._workspace import PathLike, Workspace

if TYPE_CHECKING:
    import pandas as pd


class Comparison:
    """Results side by side. It shows as the tables of `linklab compare`."""

    def __init__(self, runs: list[str], workspace: Workspace, **options: Any) -> None:
        self._compare = functools.partial(workspace.call, "compare", *runs, **options)

    @functools.cached_property
    def metrics(self) -> pd.DataFrame:
        """A row for each method, condition and test metric: the mean, its 95% interval, and each repeat's value."""
        return frame_of(
            {
                "method": result["method"],
                **result["condition"],
                "metric": metric,
                "mean": estimate["mean"],
                **dict(zip(("low", "high"), estimate["ci95"] or (None, None), strict=True)),
                "values": estimate["values"],
                "run": result["run"],
            }
            for result in self._document["results"]
            for metric, estimate in result["metrics"].items()
        )

    @functools.cached_property
    def differences(self) -> pd.DataFrame:
        """A row for each paired test of the methods `a` and `b`."""
        return frame_of(self._document["comparisons"])

    @functools.cached_property
    def _document(self) -> Any:
        return json.loads(self._compare(json=True))

    def table(self, format: str = "text", **options: Any) -> str:
        """The tables as text, markdown, latex or csv. Keyword arguments are the flags of `linklab compare`."""
        return self._compare(format=format, **options)

    def __repr__(self) -> str:
        return self.table().rstrip()

    def _repr_markdown_(self) -> str:
        return self.table("markdown")


class Result(Comparison, Model):
    """A run: its comparison, and its final model."""

    def __init__(self, folder: str, workspace: Workspace) -> None:
        Comparison.__init__(self, [folder], workspace)
        Model.__init__(self, folder, workspace)
        self.folder = Path(folder)
        """The folder of the run record."""

    @functools.cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each candidate and repeat, with its params, its validation metrics, its state and its time."""
        import pandas as pd

        with tempfile.TemporaryDirectory() as scratch:
            self.export("trials", scratch)
            file = Path(scratch, "trials.tsv")
            texts = {"method": str, "dataset": str, "state": str, "error": str}
            return pd.read_csv(file, sep="\t", dtype=texts, keep_default_na=False, na_values=[""])

    def report(self, file: PathLike | None = None) -> Path:
        """Write the report, by default into the run's folder, and return its path."""
        return Path(self._workspace.json("report", self.folder, out=file)["report"])

    def export(self, what: str, out: PathLike, **options: Any) -> list[Path]:
        """Write folds, scores, features or anything else that `linklab export` knows, and return the files."""
        return [Path(file) for file in self._workspace.json("export", self.folder, what, out=out, **options)["files"]]

    def save(self, file: PathLike, **options: Any) -> Model:
        """Save the final model as a zip file, which needs neither the spec nor the data."""
        self.export("model", file, **options)
        return open_model(file, trust=True, workspace=self._workspace.folder)


class RunError(LinklabError):
    """Some trials failed. `result` has the others, and the causes."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result


def run(
    spec: PathLike | Mapping[str, Any],
    edges: Any = None,
    *,
    set: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Run a spec, given as a file or as a dict in which a frame may stand wherever a file may.

    `edges` is a pandas or polars frame, a NetworkX graph or a file. `set` changes dotted keys of the spec.
    Other keyword arguments, such as `jobs` and `memory`, are the flags of `linklab run`.
    """
    place = Workspace(workspace)
    file = place.spec_file(spec) if isinstance(spec, Mapping) else spec
    changes = {f"dataset.{key}": value for key, value in _dataset(edges).items()} | dict(set or {})
    try:
        return Result(place.json("run", file, set=changes, progress=progress, **options)["dir"], place)
    except LinklabError as error:
        if not error.output:
            raise
        raise RunError(str(error), Result(json.loads(error.output)["dir"], place)) from None


def _dataset(edges: Any) -> dict[str, Any]:
    if is_graph(edges):
        return dataset_of(edges)
    if isinstance(edges, str | Path):
        return {"edges": Path(edges).expanduser().absolute()}  # the spec's folder may be another
    return {} if edges is None else {"edges": edges}


def open_run(name: PathLike | None = None, *, workspace: PathLike | None = None) -> Result:
    """A past run, by its identifier, its spec's name or its folder. By default it is the latest."""
    place = Workspace(workspace)
    return Result(place.json("runs", name or "")[0]["dir"], place)


def runs(*, workspace: PathLike | None = None) -> pd.DataFrame:
    """A row for each run of the workspace, the oldest first."""
    return frame_of(Workspace(workspace).json("runs"))


def compare(*results: Result | PathLike, workspace: PathLike | None = None, **options: Any) -> Comparison:
    """Set several runs side by side. Keyword arguments are the flags of `linklab compare`."""
    names = [str(result.folder if isinstance(result, Result) else result) for result in results]
    return Comparison(names, Workspace(workspace), **options)
