"""The calls of an extractor."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from ._arrays import Dir
from ._blocks import as_features, write_blocks
from ._graph import read_pairs
from ._job import Job, load_model, read_examples, save_model
from ._plugin import Extractor, ExtractorFit, Query, scores_of


def _fit(job: Job) -> None:
    extractor, uses = job.new_instance(), job.plugin.uses
    train = read_examples(job.request["train"]) if uses.train else None
    valid = read_examples(job.request["valid"]) if uses.valid else None
    steps = job.checkpoints(1).steps_of(0)
    pilot = load_model(Dir(job.request["pilot"])) if uses.pilot and job.request["pilot"] else None
    fit = ExtractorFit(
        *job.call(job.output), train, valid, job.seed(), job.graph(), job.tables(), _steps=steps, pilot=pilot
    )
    extractor.fit(fit)
    save_model(extractor, job.output)


def _query(job: Job) -> tuple[Extractor, Query]:
    extractor, files = job.model()
    pairs = read_pairs(job.request["rows"].get("pairs", ""))
    return extractor, Query(*job.call(files), job.graph(), pairs, job.request["limit"], job.tables())


def _transform(job: Job) -> None:
    extractor, query = _query(job)
    write_blocks(job.output, as_features(extractor.transform(query)), query.files)


def _score(job: Job) -> None:
    extractor, query = _query(job)
    job.output.save("scores", scores_of(extractor, query))


def _explain(job: Job) -> None:
    extractor, query = _query(job)
    if job.request["rows"]:
        job.output.save_json("explanation", {"evidence": _evidence(extractor, query)})
    else:
        rules = extractor.list_rules(query, job.request["relation"])
        job.output.save_json("explanation", {"rules": [asdict(rule) for rule in rules]})


def _evidence(extractor: Extractor, query: Query) -> list[dict[str, object]]:
    return [
        {
            "column": found.column,
            "count": found.count,
            "confidence": found.confidence,
            "paths": [
                {"edges": [{"head": h, "relation": r, "tail": t} for h, r, t in path.edges], "weight": path.weight}
                for path in found.paths
            ],
        }
        for found in extractor.explain(query)
    ]


def _embed(job: Job) -> None:
    extractor, query = _query(job)
    tables = extractor.embeddings(query)
    for i, table in enumerate(tables):
        job.output.share(f"{i}.vectors", np.asarray(table.vectors, np.float32), query.files)
    job.output.save_json("embeddings", [{"name": t.name, "of_relations": t.of_relations} for t in tables])


CALLS: dict[str, Callable[[Job], None]] = {
    "Fit": _fit,
    "Transform": _transform,
    "Score": _score,
    "Explain": _explain,
    "Embed": _embed,
}
