"""A training that was stopped and resumed equals one that was not."""

import random
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from linklab._checkpoints import Checkpoints, Steps, all_steps

TOTAL = 9


class Counter:
    """It has the two methods of PyTorch's modules, and cannot be pickled."""

    def __init__(self) -> None:
        self.count, self.rate = 0, lambda: 1

    def state_dict(self) -> dict[str, int]:
        return {"count": self.count}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self.count = state["count"]


def train(steps: Steps) -> tuple[list[int], list[Any]]:
    """The steps that were made, and the result."""
    random.seed(1)
    np.random.seed(1)
    weights, counter, history = np.zeros(3), Counter(), [0.0]
    streams: list[Any] = [np.random.default_rng(1), np.random.RandomState(1), random.Random(1)]
    model = SimpleNamespace(weights=weights, best=weights, rebound=np.ones(2))
    made = []
    for step in steps(TOTAL, [model, counter, history, *streams]):
        weights += sum(stream.random() for stream in streams) + random.random() + np.random.random()
        model.rebound = np.append(model.rebound, weights[0])
        if step == 1:
            model.best, model.late = weights.copy(), step
        counter.count += 1
        history.append(weights[1])
        made.append(step)
    return made, [
        model.weights.tolist(),
        model.best.tolist(),
        model.rebound.tolist(),
        model.late,
        counter.count,
        history,
    ]


def call(folder: Path, resume: Path | str = "", models: int = 1, **request: float) -> tuple[Checkpoints, list[Path]]:
    announced: list[Path] = []
    whole = {"dir": str(folder), "resume": str(resume), "interval": 1e9, "stop_at": 0, **request}
    return Checkpoints(whole, lambda event: announced.append(folder / event["checkpoint"]), models), announced


def test_rungs_make_each_step_once(tmp_path: Path) -> None:
    resume: Path | str = ""
    for share, expected in (1 / 3, [0, 1, 2]), (0.5, [3, 4]), (0.55, []):
        checkpoints, announced = call(tmp_path / str(share), resume, stop_at=share)
        assert train(checkpoints.steps_of(0))[0] == expected
        (resume,) = announced
    checkpoints, announced = call(tmp_path / "whole", resume)
    assert train(checkpoints.steps_of(0)) == ([5, 6, 7, 8], train(all_steps)[1])
    assert announced == []
    assert not (tmp_path / "whole" / "1").exists()


def test_every_checkpoint_leads_to_the_same_result(tmp_path: Path) -> None:
    checkpoints, announced = call(tmp_path / "first", interval=0)
    _, result = train(checkpoints.steps_of(0))
    assert len(announced) == TOTAL
    for done, resume in enumerate(announced, 1):
        checkpoints, _ = call(tmp_path / str(done), resume)
        assert train(checkpoints.steps_of(0)) == (list(range(done, TOTAL)), result)


def test_a_complete_model_is_not_fitted_again(tmp_path: Path) -> None:
    first, announced = call(tmp_path / "first", models=2, interval=0)
    (tmp_path / "a" / "0").mkdir(parents=True)
    first.once(str(tmp_path / "a" / "0"), lambda: (tmp_path / "a" / "0" / "model").touch())
    train(first.steps_of(1))
    second, _ = call(tmp_path / "second", announced[0], models=2)
    second.once(str(tmp_path / "b" / "0"), lambda: pytest.fail("it was fitted again"))
    assert (tmp_path / "b" / "0" / "model").exists()


def test_misuse_is_refused(tmp_path: Path) -> None:
    with pytest.raises(TypeError, match="cannot restore a float in place"):
        all_steps(1, [0.5])
    steps = call(tmp_path)[0].steps_of(0)
    list(steps(1, []))
    with pytest.raises(ValueError, match="only one loop"):
        list(steps(1, []))
