"""Frames and graphs as Parquet files, and linklab's JSON as frames."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._binary import InputError

if TYPE_CHECKING:
    import pandas as pd


def _is(value: object, package: str, name: str) -> bool:
    """Whether value is of a package's class. A package that nobody has imported has made no value."""
    return package in sys.modules and isinstance(value, getattr(sys.modules[package], name))


def is_frame(value: object) -> bool:
    return _is(value, "pandas", "DataFrame") or _is(value, "polars", "DataFrame") or _is(value, "polars", "LazyFrame")


def is_graph(value: object) -> bool:
    return _is(value, "networkx", "Graph")


def write_parquet(frame: Any, path: Path) -> None:
    if not _is(frame, "pandas", "DataFrame"):
        frame.lazy().sink_parquet(path, compression="snappy", statistics=False)
        return
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pa.Table.from_pandas(frame.rename(columns=str))
    except (pa.ArrowException, ValueError) as error:
        cause = "; ".join(map(str, error.args))
        raise InputError(f"the frame cannot be read: {cause}. Give each column its own name and one type") from None
    pq.write_table(table, path, write_statistics=False)


def dataset_of(graph: Any) -> dict[str, Any]:
    """The keys of `dataset` for a NetworkX graph. The attributes of its edges become columns."""
    import networkx as nx
    import pandas as pd

    ids = {node: str(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise InputError("two nodes of the graph are the same as text, such as 1 and '1'; relabel one of them")
    named_keys = graph.is_multigraph() and all(
        isinstance(key, str) and "relation" not in data for _, _, key, data in graph.edges(keys=True, data=True)
    )
    edges = nx.to_pandas_edgelist(graph, "head", "tail", edge_key="relation" if named_keys else None)
    # The frame's own columns would have turned the node 1 into 1.0, if another node were 2.5.
    edges["head"], edges["tail"] = ([ids[edge[end]] for edge in graph.edges] for end in (0, 1))
    dataset: dict[str, Any] = {"edges": edges, "identifiers": "shared"}
    if not graph.is_directed() or "relation" not in edges:
        dataset["symmetric"] = not graph.is_directed()
    nodes = pd.DataFrame({"id": list(ids.values())})
    for column in ("name", "type"):
        values = nx.get_node_attributes(graph, column)
        if values:
            nodes[column] = [str(values[node]) if node in values else None for node in graph]
    if len(nodes.columns) > 1 or nx.number_of_isolates(graph):
        dataset["nodes"] = nodes
    return dataset


def frame_of(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each JSON object. A node, such as `head`, becomes the columns head, head_name and head_type."""
    import pandas as pd

    return pd.DataFrame([dict(_cells(row)) for row in rows])


def _cells(row: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict) and "id" in value:
            yield from ((key if part == "id" else f"{key}_{part}", cell) for part, cell in value.items())
        else:
            yield key, value
