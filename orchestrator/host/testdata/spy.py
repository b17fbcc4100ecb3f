"""The twin of the learner `spy` in learner_test.go."""

import tracemalloc

import numpy as np
from numpy.typing import ArrayLike

import linklab


class Spy(linklab.Learner):
    uses = linklab.Uses(valid=True)

    def fit(self, fit: linklab.LearnerFit) -> None:
        blocks = fit.train.features
        names = " ".join(name for b in blocks for name in b.columns or map(str, range(b.values.shape[1])))
        self.rows = blocks.matrix().shape[0]
        print(f"{self.rows} rows, {fit.valid.features.matrix().shape[0]} valid, [{names}]")
        fit.metric("allocated", 0, tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    def weigh(self, query: linklab.LearnerQuery) -> linklab.Weights:
        return linklab.Weights(1000.0 * np.arange(1, query.features.matrix().shape[1] + 1), self.rows)

    def score(self, query: linklab.LearnerQuery) -> ArrayLike:
        return np.asarray(query.features.matrix() @ self.weigh(query).columns + self.rows)


if __name__ == "__main__":
    tracemalloc.start()
    linklab.serve(Spy)
