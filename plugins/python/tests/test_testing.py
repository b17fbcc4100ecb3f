from pathlib import Path

import numpy as np
import pytest
from numpy.typing import ArrayLike

import linklab
from linklab import testing
from linklab._describe import describe


class Tails(linklab.Extractor):
    uses = linklab.Uses(train=True, valid=True)

    def fit(self, fit: linklab.ExtractorFit) -> None:
        self.bonus = float(fit.valid.pairs.tail[fit.valid.labels == 1].sum())

    def score(self, query: linklab.Query) -> ArrayLike:
        return query.pairs.tail + self.bonus


class Mean(linklab.Learner):
    uses = linklab.Uses(valid=True)

    def fit(self, fit: linklab.LearnerFit) -> None:
        self.mean = fit.valid.features.dense()[fit.valid.labels == 1].mean()

    def score(self, query: linklab.LearnerQuery) -> ArrayLike:
        return query.features.dense()[:, 0] - float(self.mean)


def test_an_extractor_gets_validation_rows_and_its_score_is_its_feature(tmp_path: Path) -> None:
    graph = testing.graph("a r b\nb r c")
    train, valid = testing.examples(graph, "a r b", "b r a"), testing.examples(graph, "a r c", "c r b")
    fitted = testing.fit_extractor(Tails(), graph, tmp_path, train, valid=valid)
    assert fitted.transform("a r b\na r c").tolist() == [[3], [4]]
    assert testing.fit_extractor(Tails(), graph, tmp_path, train).score("a r b").tolist() == [2]


def test_a_learner_gets_validation_rows(tmp_path: Path) -> None:
    fitted = testing.fit_learner(Mean(), [[0], [1]], [0, 1], tmp_path, valid=(np.array([[5], [7]]), [0, 1]))
    assert fitted.score([[10]]).tolist() == [3]


def test_an_extractor_needs_features_or_a_score() -> None:
    class Idle(linklab.Extractor):
        pass

    with pytest.raises(TypeError, match="needs the method transform, the method score, or both"):
        describe(Idle)
