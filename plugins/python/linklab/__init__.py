"""Run linklab from Python, and write plugins for it.

`run` takes a spec and a frame of edges. A plugin is a dataclass of params that extends `Extractor` or `Learner`,
and is given to `serve`.
"""

from ._arrays import Dir, Strings
from ._blocks import Block, Factored, Features
from ._graph import Graph, Grid, Pairs, Relation
from ._params import param
from ._plugin import (
    Call,
    Embedding,
    Evidence,
    Examples,
    Extractor,
    ExtractorFit,
    Learner,
    LearnerFit,
    LearnerQuery,
    Path,
    Query,
    Rule,
    Size,
    Uses,
    Weights,
)
from ._server import serve
from ._tables import Attributes, Similarity, Table
from .client import (
    Comparison,
    Explanation,
    InputError,
    LinklabError,
    Model,
    Result,
    RunError,
    compare,
    open_model,
    open_run,
    run,
    runs,
)

__all__ = [
    "Attributes",
    "Block",
    "Call",
    "Comparison",
    "Dir",
    "Embedding",
    "Evidence",
    "Examples",
    "Explanation",
    "Extractor",
    "ExtractorFit",
    "Factored",
    "Features",
    "Graph",
    "Grid",
    "InputError",
    "Learner",
    "LearnerFit",
    "LearnerQuery",
    "LinklabError",
    "Model",
    "Pairs",
    "Path",
    "Query",
    "Relation",
    "Result",
    "Rule",
    "RunError",
    "Similarity",
    "Size",
    "Strings",
    "Table",
    "Uses",
    "Weights",
    "compare",
    "open_model",
    "open_run",
    "param",
    "run",
    "runs",
    "serve",
]
