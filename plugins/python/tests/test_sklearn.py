from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from linklab import testing
from linklab.sklearn import Sklearn


@pytest.mark.parametrize("estimator", ["svm.SVC", "ensemble.ExtraTreesClassifier", "linear_model.Ridge"])
def test_estimators_learn_and_repeat(estimator: str, tmp_path: Path) -> None:
    table = np.random.default_rng(1).normal(size=(200, 2))
    labels = table[:, 0] > 0
    learners = (Sklearn(f"sklearn.{estimator}", scale=True) for _ in range(2))
    first, second = (testing.fit_learner(x, table[:100], labels[:100], tmp_path).score(table[100:]) for x in learners)
    assert roc_auc_score(labels[100:], first) > 0.95
    assert np.array_equal(first, second)


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        ("sklearn.svm.Missing", {}, "cannot import"),
        ("json.dumps", {}, "not a class with a fit method"),
        ("sklearn.svm.SVC", {"c": 1}, "unexpected keyword argument 'c'"),
        (f"{__name__}.Sklearn", {}, "not from an installed package"),
    ],
)
def test_bad_params_are_refused(estimator: str, options: dict[str, int], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        Sklearn(estimator, options)


def test_whole_numbers_stay_keys() -> None:
    weights = {"class_weight": {"0": 1, "1": 5}}
    assert Sklearn("sklearn.svm.SVC", weights).build().class_weight == {0: 1, 1: 5}
    nested = Sklearn("sklearn.neighbors.KNeighborsClassifier", {"metric_params": {"007": [{"-1": 2}]}})
    assert nested.build().metric_params == {"007": [{-1: 2}]}
