"""Write linklab plugins in Python.

A plugin is a dataclass of params that extends `Extractor` or `Learner`, and is given to `serve`.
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

__all__ = [
    "Attributes",
    "Block",
    "Call",
    "Dir",
    "Embedding",
    "Evidence",
    "Examples",
    "Extractor",
    "ExtractorFit",
    "Factored",
    "Features",
    "Graph",
    "Grid",
    "Learner",
    "LearnerFit",
    "LearnerQuery",
    "Pairs",
    "Path",
    "Query",
    "Relation",
    "Rule",
    "Similarity",
    "Size",
    "Strings",
    "Table",
    "Uses",
    "Weights",
    "param",
    "serve",
]
