"""Predictions and their reasons, from a run's final model or from a saved one."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ._frames import frame_of
from ._workspace import PathLike, Workspace

if TYPE_CHECKING:
    import pandas as pd


class Model:
    """A trained method.

    Keyword arguments are the flags of `linklab predict` and `linklab explain`, with `_` for `-`.
    Where a flag takes a file, it takes a frame too.
    """

    def __init__(self, target: str, workspace: Workspace, **options: Any) -> None:
        self._target, self._workspace, self._options = target, workspace, options

    def predict(
        self,
        *,
        head: str | Iterable[str] | None = None,
        tail: str | Iterable[str] | None = None,
        top: int | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The best new links. The frame's `attrs` name the method, and the ratio at which the probabilities hold."""
        options = {**self._options, "head": head, "tail": tail, "top": top, **options}
        document = self._workspace.json("predict", self._target, **options)
        rows = [row for key in ("predictions", "chains", "edges") for row in document.pop(key, ())]
        frame = frame_of(rows)
        if not rows:
            frame = frame.reindex(columns=["head", "relation", "tail", "probability", "score"])
        frame.attrs.update(document)
        return frame

    def explain(self, *, head: str | None = None, tail: str | None = None, **options: Any) -> Explanation:
        """What the method has learned, or with `head` and `tail`, why it scores that pair as it does."""
        options = {**self._options, "head": head, "tail": tail, **options}
        return Explanation(
            self._workspace.call("explain", self._target, **options),
            lambda: self._workspace.json("explain", self._target, **options),
        )

    def __repr__(self) -> str:
        return f"<linklab model {self._target}>"


class Explanation:
    """It shows as the text of `linklab explain`."""

    def __init__(self, text: str, fetch: Callable[[], Any]) -> None:
        self._text, self._fetch = text, fetch

    @functools.cached_property
    def data(self) -> dict[str, Any]:
        """The document of `linklab explain --json`."""
        return dict(self._fetch())

    @property
    def table(self) -> pd.DataFrame:
        """A row for each feature that adds to the pair's score, or for each pattern or rule of the method."""
        if "relations" not in self.data:
            return frame_of(self.data.get("contributions") or ())
        return frame_of(
            {"relation": relation["relation"], **row}
            for relation in self.data["relations"]
            for row in relation.get("rules") or relation["patterns"] or ()
        )

    def __repr__(self) -> str:
        return self._text.rstrip()


def open_model(file: PathLike, *, trust: bool = False, workspace: PathLike | None = None) -> Model:
    """A saved model. One with an outside plugin needs `trust`, which lets it run its commands and load its pickles."""
    os.stat(file)  # a wrong path fails here, and not at the first prediction
    return Model(os.path.abspath(file), Workspace(workspace), trust=trust or None)
