"""Any scikit-learn estimator as a learner.

In a spec: `learner: {plugin: sklearn, params: {estimator: lightgbm.LGBMClassifier, options: {num_leaves: 15}}}`.
"""

from __future__ import annotations

import abc
import inspect
import pkgutil
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

import linklab
from linklab._describe import is_installed


class Adapter(linklab.Learner):
    """A learner that is an estimator. Extend it for a pipeline, or for an estimator of your own."""

    uses = linklab.Uses(seed=True)

    @abc.abstractmethod
    def build(self) -> Any:
        """A new estimator."""

    def fit(self, fit: linklab.LearnerFit) -> None:
        self.fitted = self.build()
        _make_repeatable(self.fitted, fit.seed)
        self.fitted.fit(self._table(fit.train.features), fit.train.labels.astype(int))

    def score(self, query: linklab.LearnerQuery) -> ArrayLike:
        table = self._table(query.features)
        if hasattr(self.fitted, "decision_function"):
            scores = self.fitted.decision_function(table)
        elif hasattr(self.fitted, "predict_proba"):
            scores = self.fitted.predict_proba(table)[:, 1]
        else:
            scores = self.fitted.predict(table)
        return np.asarray(scores)

    def _table(self, features: linklab.Features) -> Any:
        if not any(block.is_sparse for block in features) or not _takes_sparse(self.fitted):
            return features.dense()
        from scipy.sparse import csr_matrix

        return csr_matrix(features.matrix())  # more estimators know it than csr_array


def _takes_sparse(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and bool(estimator.__sklearn_tags__().input_tags.sparse)


def _make_repeatable(estimator: Any, seed: int) -> None:
    """Where the user set none, give the estimator and its parts the seed, and one thread."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for key in [key for key, value in params.items() if value is None]:
        part, _, name = key.rpartition("__")
        # To scikit-learn None means one job; to LightGBM, all cores.
        is_foreign = not type(params.get(part, estimator)).__module__.startswith("sklearn.")
        if name == "random_state" or (name == "n_jobs" and is_foreign):
            estimator.set_params(**{key: seed if name == "random_state" else 1})


@dataclass
class Sklearn(Adapter):
    """Any installed estimator with scikit-learn's interface."""

    estimator: str = linklab.param("sklearn.linear_model.LogisticRegression", "The estimator's class, with its module")
    options: dict[str, Any] = linklab.param({}, "The arguments of that class")
    scale: bool = linklab.param(False, "Divide each column by its standard deviation first")

    def __post_init__(self) -> None:
        self.build()

    def build(self) -> Any:
        try:
            estimator = _estimator_class(self.estimator)(
                **{name: _whole_keys(value) for name, value in self.options.items()}
            )
        except TypeError as error:
            raise ValueError(f"options: {error}") from None
        if not self.scale:
            return estimator
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        return make_pipeline(StandardScaler(with_mean=False), estimator)

    @classmethod
    def library_versions(cls) -> dict[str, str]:
        """Any package may hold the estimator, so all count. The name of each one's record has its version."""
        records = (record for folder in reversed(sys.path) for record in sorted(Path(folder).glob("*.dist-info")))
        return {package: version for package, _, version in (record.stem.partition("-") for record in records)}


def _whole_keys(value: Any) -> Any:
    """Params travel as JSON, which makes text of the keys in `class_weight: {0: 1, 1: 5}`."""
    if isinstance(value, dict):
        return {int(k) if re.fullmatch("0|-?[1-9][0-9]*", str(k)) else k: _whole_keys(v) for k, v in value.items()}
    return [_whole_keys(item) for item in value] if isinstance(value, list) else value


def _estimator_class(name: str) -> Any:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"estimator: {sys.executable} cannot import {name} ({error})") from None
    if not (inspect.isclass(found) and hasattr(found, "fit")):
        raise ValueError(f"estimator: {name} is not a class with a fit method, such as sklearn.svm.LinearSVC")
    if not is_installed(Path(inspect.getfile(found)).resolve()):
        raise ValueError(
            f"estimator: {name} is not from an installed package, so cached results would outlive edits to it; "
            "serve it from a plugin that extends linklab.sklearn.Adapter"
        )
    return found


def main() -> NoReturn:
    linklab.serve(Sklearn)


if __name__ == "__main__":
    main()
