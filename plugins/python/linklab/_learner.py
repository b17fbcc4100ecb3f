"""The calls of a learner, which has a model for each relation and one for the rare ones."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._arrays import Array, Dir
from ._graph import Pairs, read_pairs
from ._job import Job, load_model, read_examples, save_model
from ._plugin import Examples, Learner, LearnerFit, LearnerQuery, Report, as_scores
from ._rows import Columns, Source, cut, pick, pick_pairs, read_sources

_FEWEST_OF_A_CLASS = 20
"""So many positive rows, and so many negative ones, earn a relation its own model."""
_CHUNK_VALUES = 1 << 22
"""So many values of factored rows are built for one call of `score`."""


@dataclass(frozen=True)
class _Part:
    """One of a learner's models."""

    learner: Learner
    columns: list[Columns]
    files: Dir

    def query(self, job: Job, pairs: Pairs, sources: list[Source], rows: Array) -> LearnerQuery:
        return LearnerQuery(*job.call(self.files), pick_pairs(pairs, rows), cut(self.columns, sources, rows))


@dataclass
class _Models:
    """Says which model serves a relation."""

    own: dict[int, int] = field(default_factory=dict)
    other: int = 0
    """Serves the rare relations, and those without a training row."""
    _open: dict[int, _Part] = field(default_factory=dict)

    def of(self, relation: int) -> int:
        return self.own.get(relation, self.other)

    def split(self, pairs: Pairs) -> dict[int, Array]:
        """The rows that each model serves, if it serves any."""
        if len(pairs) == 0:
            return {}
        if pairs.grid or (pairs.relation == pairs.relation[0]).all():
            return {self.of(pairs.grid.relation if pairs.grid else int(pairs.relation[0])): np.arange(len(pairs))}
        return _rows_by(np.array([self.of(r) for r in range(pairs.relation.max() + 1)])[pairs.relation])

    def part(self, model: int, files: Dir) -> _Part:
        if model not in self._open:
            files = Dir(files.file(str(model)))
            learner, columns = load_model(files)
            self._open[model] = _Part(learner, columns, files)
        return self._open[model]


def _rows_by(keys: Array) -> dict[int, Array]:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=True))


def _smaller_class(labels: Array) -> int:
    positives = int(np.count_nonzero(labels))
    return min(positives, len(labels) - positives)


def _plan(train: Examples) -> tuple[_Models, list[Array]]:
    """The models, and the training rows of each. The rare relations' model learns from all rows if theirs are few."""
    if _smaller_class(train.labels) == 0:
        raise ValueError(f"a learner needs positive and negative training rows, and the {len(train)} rows lack one")
    models = _Models()
    rows: list[Array] = []
    rare = np.zeros(len(train), bool)
    for relation, own in _rows_by(train.pairs.relation).items():
        if _smaller_class(train.labels[own]) < _FEWEST_OF_A_CLASS:
            rare[own] = True
        else:
            models.own[relation] = len(rows)
            rows.append(own)
    if rare.any():
        models.other = len(rows)
        rows.append(np.flatnonzero(rare | (_smaller_class(train.labels[rare]) < _FEWEST_OF_A_CLASS)))
    else:
        models.other = int(np.argmax([len(own) for own in rows]))
    return models, rows


def _fit(job: Job) -> None:
    uses_valid = job.plugin.uses.valid
    train_rows, valid_rows = job.request["train"], job.request["valid"] if uses_valid else {}
    train, train_sources = read_examples(train_rows), read_sources(train_rows)
    valid, valid_sources = read_examples(valid_rows), read_sources(valid_rows)
    models, planned = _plan(train)
    validating = models.split(valid.pairs)
    checkpoints = job.checkpoints(len(planned))

    def fit_model(model: int, files: Dir) -> None:
        rows = planned[model]
        columns = [Columns.of_training(source, rows) for source in train_sources]
        held_out = validating.get(model, rows[:0])
        if _smaller_class(valid.labels[held_out]) == 0:  # one class cannot tell a better model from a worse one
            held_out = rows[:0]
        os.mkdir(files.path)
        learner = job.new_instance()
        learner.fit(
            LearnerFit(
                *dataclasses.replace(job, report=_report_part(job.report, model, len(planned))).call(files),
                _cut_examples(train, columns, train_sources, rows),
                _cut_examples(valid, columns, valid_sources, held_out) if uses_valid else None,
                job.seed(),
                _steps=checkpoints.steps_of(model),
            )
        )
        save_model((learner, columns), files)

    for model in range(len(planned)):
        folder = job.output.file(str(model))
        checkpoints.once(folder, functools.partial(fit_model, model, Dir(folder)))
    checkpoints.close()
    save_model(models, job.output)


def _cut_examples(examples: Examples, columns: list[Columns], sources: list[Source], rows: Array) -> Examples:
    return Examples(pick_pairs(examples.pairs, rows), pick(examples.labels, rows), cut(columns, sources, rows))


def _report_part(report: Report, model: int, models: int) -> Report:
    """One model's progress is a share of the whole, and its curves are its own."""

    def part(event: dict[str, Any]) -> None:
        if "point" in event:
            event["point"]["name"] += f".model{model}"
        elif event["total"]:
            event = {"done": model * 1000 + event["done"] * 1000 // event["total"], "total": models * 1000}
        report(event)

    return report if models == 1 else part


def _open(job: Job) -> tuple[_Models, Dir, Pairs, list[Source]]:
    rows = job.request["rows"]
    return *job.model(), read_pairs(rows.get("pairs", "")), read_sources(rows)


def _score(job: Job) -> None:
    models, files, pairs, sources = _open(job)
    scores = np.empty(len(pairs), np.float32)
    built = sum(source.built_width for source in sources)
    for model, rows in models.split(pairs).items():
        part, size = models.part(model, files), max(_CHUNK_VALUES // built, 1) if built else len(rows)
        for start in range(0, len(rows), size):
            chunk = rows[start : start + size]
            scores[chunk] = as_scores(part.learner.score(part.query(job, pairs, sources, chunk)), len(chunk))
    job.output.save("scores", scores)


def _explain(job: Job) -> None:
    models, files, pairs, sources = _open(job)
    part = models.part(models.of(int(pairs.relation[0]) if len(pairs) else job.request["relation"]), files)
    query = part.query(job, pairs, sources, np.arange(min(len(pairs), 1)))
    weights = part.learner.weigh(query)
    names = [(c.extractor, name) for c in part.columns for name in c.names or map(str, range(c.width))]
    values = query.features.dense().sum(axis=0)
    listed = [
        {"extractor": extractor, "column": name, "weight": weight, "value": value}
        for (extractor, name), weight, value in zip(names, np.ravel(weights.columns), values, strict=True)
        if weight or value
    ]
    job.output.save_json("explanation", {"weights": listed, "bias": weights.bias, "linear": weights.linear})


CALLS: dict[str, Callable[[Job], None]] = {"Fit": _fit, "Score": _score, "Explain": _explain}
