"""The classes that a plugin extends, and what their methods get and give."""

from __future__ import annotations

import abc
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Dir
from ._blocks import Block, Features
from ._checkpoints import Steps, all_steps
from ._graph import Graph, Pairs
from ._tables import Table

T = TypeVar("T")
Report = Callable[[dict[str, Any]], None]


@dataclass(frozen=True)
class Uses:
    """What `fit` depends on beside the graph and the params. A learner always gets the training rows.

    Stages that differ only in something else are computed once.
    """

    train: bool = False
    valid: bool = False
    seed: bool = False
    tables: bool = False
    """The dataset's attributes and similarities, in every call of an extractor.

    A param with `format="table"` names a table, or a list of them. If all such params are set, the extractor gets
    the tables that they name and depends on no other. Otherwise it gets all.
    """
    pilot: bool = False
    """An extractor's `fit.pilot`. It goes with `valid`."""


@dataclass(frozen=True)
class Examples:
    """Pairs with labels, 1 or 0. Only a learner gets features."""

    pairs: Pairs
    labels: Array
    features: Features

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Call:
    """What every call gets. What it prints, and its warnings, are shown to the user."""

    files: Dir
    """The model's directory: `fit` may save arrays there, and later calls map them."""
    threads: int
    """The number of cores to use. Results must not depend on it."""
    memory: int
    """The budget in bytes, or 0 if there is none."""
    _report: Report

    def progress(self, done: int, total: int) -> None:
        """Say how much of the call is done."""
        self._report({"done": int(done), "total": int(total)})

    def metric(self, name: str, step: int, value: float) -> None:
        """Add a point to a learning curve."""
        self._report({"point": {"name": name, "step": int(step), "value": float(value)}})


@dataclass(frozen=True)
class _Fit(Call):
    _train: Examples | None
    _valid: Examples | None
    _seed: int | None
    _steps: Steps = field(default=all_steps, kw_only=True)

    def steps(self, total: int, *state: Any) -> Iterator[int]:
        """Number the steps of a training as `range(total)` does, in a plugin that sets `resumable = True`.

        It starts where a checkpoint left off, and ends early where the fit is asked to stop. `state` is all that the
        steps change: arrays, random generators, dicts, lists, objects such as `self`, and whatever has a `state_dict`.
        They are saved between steps, with the global random streams, and restored in place.
        """
        return self._steps(total, state)

    @property
    def train(self) -> Examples:
        return _declared("train", self._train)

    @property
    def valid(self) -> Examples:
        """The validation rows, which may be none."""
        return _declared("valid", self._valid)

    @property
    def seed(self) -> int:
        """A seed below 2**31, which every library takes."""
        return _declared("seed", self._seed)


def _declared(name: str, value: T | None, call: str = "fit") -> T:
    if value is None:
        raise ValueError(f"to get {call}.{name}, declare it in the class: uses = linklab.Uses({name}=True)")
    return value


@dataclass(frozen=True)
class ExtractorFit(_Fit):
    """The input of `Extractor.fit`."""

    graph: Graph
    _tables: Mapping[str, Table] | None = None
    pilot: Any = field(default=None, kw_only=True)
    """None except in a final model, which has no validation rows. It is the extractor after a fit with the same params,
    which had a part of the links as such rows. Its choices can stand in for those that this fit cannot make."""

    @property
    def tables(self) -> Mapping[str, Table]:
        """The attributes and the similarities, by name."""
        return _declared("tables", self._tables)


@dataclass(frozen=True)
class LearnerFit(_Fit):
    """The input of `Learner.fit`."""


@dataclass(frozen=True)
class Query(Call):
    """Asks a fitted extractor about some pairs."""

    graph: Graph
    pairs: Pairs
    limit: int = 0
    """The most paths that `explain` lists for a column, and the most rules that `list_rules` gives."""
    _tables: Mapping[str, Table] | None = None

    @property
    def tables(self) -> Mapping[str, Table]:
        """Those that `fit` got."""
        return _declared("tables", self._tables, "query")


@dataclass(frozen=True)
class LearnerQuery(Call):
    """Asks a fitted learner about some rows. The features have the columns that `fit` saw."""

    pairs: Pairs
    features: Features


@dataclass(frozen=True)
class Size:
    """What `estimate` knows of a job."""

    nodes: int
    relations: int
    edges: int
    rows: int
    heads: int = 0
    """The nodes with a link at the head of the predicted relation that has the most nodes."""
    tails: int = 0


@dataclass(frozen=True)
class Path:
    """A chain of (head, relation, tail) edges. A higher weight is more specific."""

    edges: Sequence[tuple[int, int, int]]
    weight: float = 1.0


@dataclass(frozen=True)
class Evidence:
    """What lies behind one column for one pair. The count is of all paths, listed or not."""

    column: str
    count: int
    paths: Sequence[Path] = ()
    confidence: float = 0.0
    """Unless 0, this says that `column` is the text of a rule that fired for the pair."""


@dataclass(frozen=True)
class Rule:
    """A statement that an extractor has learned. It fires for `predicted` pairs, of which `correct` are edges."""

    text: str
    confidence: float
    correct: float
    predicted: float


@dataclass(frozen=True)
class Embedding:
    """A table with one row for each node, or for each relation."""

    name: str
    vectors: ArrayLike
    of_relations: bool = False


@dataclass(frozen=True)
class Weights:
    """One weight for each column of the features. Linear weights are coefficients of a logit."""

    columns: ArrayLike
    bias: float = 0.0
    linear: bool = False


class Plugin:
    """A dataclass of params, whose docstring's first line is its summary.

    The instance is pickled after `fit`, so later calls, in any process, find the attributes that
    `fit` set. A ValueError in `__post_init__` refuses the params before any work starts.
    """

    name: ClassVar[str] = ""
    """By default the class's name in lower case."""
    version: ClassVar[str] = "1"
    uses: ClassVar[Uses] = Uses()
    logits: ClassVar[bool] = False
    """Whether scores are logits of a probability."""
    libraries: ClassVar[Sequence[str]] = ()
    """Packages, by pip's names, whose upgrade makes its stages run again. Those that it imports need no entry."""
    data_files: ClassVar[Sequence[str]] = ()
    """Files and folders, relative to its own file, whose change does the same. What Python opens needs no entry."""
    resumable = False
    """Whether `fit` trains in a loop over `fit.steps`, so that it can be stopped early and resumed."""
    repeatable = True
    """Whether the same inputs give the same bits. If not, as on many GPUs, the run's record says so."""

    def estimate(self, size: Size) -> int:
        """The peak memory in bytes, or 0 if unknown. A ValueError refuses the job."""
        return 0

    @classmethod
    def library_versions(cls) -> dict[str, str]:
        """The installed version of each of `libraries`."""
        from importlib import metadata

        return {library: metadata.version(library) for library in cls.libraries}


class Extractor(Plugin, abc.ABC):
    """Turns pairs of nodes into features. It needs `transform`, `score` or both."""

    needs_tables = False
    """Whether a dataset with neither attributes nor similarities is refused. It goes with `Uses(tables=True)`."""
    inductive = False
    """Whether what `fit` keeps is about no node, so that a saved model may score another graph."""
    shared_features = False
    """Whether a column means the same in every fit, as `features: shared` says on a step."""
    column_patterns = False
    """Whether each column is sparse, is named as a pattern of `paths` is, and uses only the relations it names."""

    def fit(self, fit: ExtractorFit) -> None:
        """Learn from the graph, and keep the result in attributes or in fit.files."""

    def transform(self, query: Query) -> Any:
        """One row for each pair: an array, a `Block`, or a list of them. A row must not depend on the other pairs.

        By default the one feature is the score.
        """
        return Block(scores_of(self, query)[:, None], ["score"])

    def score(self, query: Query) -> ArrayLike:
        """The method's own score of each pair, for use without a learner. Higher is likelier."""
        raise NotImplementedError

    def explain(self, query: Query) -> Sequence[Evidence]:
        """What lies behind the features of the query's one pair."""
        raise NotImplementedError

    def list_rules(self, query: Query, relation: int) -> Sequence[Rule]:
        """At most query.limit of the rules that predict a relation, the most confident first."""
        raise NotImplementedError

    def embeddings(self, query: Query) -> Sequence[Embedding]:
        """The tables for `linklab export embeddings`."""
        raise NotImplementedError


class Learner(Plugin, abc.ABC):
    """Turns features into scores. There is one instance for each target relation, and one for the rare ones."""

    @abc.abstractmethod
    def fit(self, fit: LearnerFit) -> None:
        """Learn from fit.train, and keep the result in attributes or in fit.files."""

    @abc.abstractmethod
    def score(self, query: LearnerQuery) -> ArrayLike:
        """One score for each row. Higher is likelier."""

    def weigh(self, query: LearnerQuery) -> Weights:
        """The columns' weights in the model if the query has no row, or else their shares of its one row's score."""
        raise NotImplementedError


def as_scores(result: Any, rows: int) -> Array:
    scores = np.asarray(result, np.float32)
    if scores.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"score must return one number for each of the {rows} rows, not the shape {scores.shape}")
    return scores.reshape(rows)


def scores_of(extractor: Extractor, query: Query) -> Array:
    rows = len(query.pairs)
    return as_scores(extractor.score(query) if rows else [], rows)
