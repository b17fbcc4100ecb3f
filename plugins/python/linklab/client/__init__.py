"""Run linklab from Python. The binary does the work: this package passes frames in, and makes frames of results."""

from ._binary import InputError, LinklabError
from ._model import Explanation, Model, open_model
from ._run import Comparison, Result, RunError, compare, open_run, run, runs

__all__ = [
    "Comparison",
    "Explanation",
    "InputError",
    "LinklabError",
    "Model",
    "Result",
    "RunError",
    "compare",
    "open_model",
    "open_run",
    "run",
    "runs",
]
