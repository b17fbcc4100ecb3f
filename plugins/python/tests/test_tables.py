"""Attributes and similarities as a plugin gets them."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from scipy.sparse import csr_array

import linklab
from linklab import testing
from linklab._tables import read_table

GRAPH = testing.graph("a binds b\nc binds d")


class Heads(linklab.Extractor):
    def transform(self, query: linklab.Query) -> Any:
        table = query.tables["mass"]
        assert isinstance(table, linklab.Attributes)
        return np.nan_to_num(table.of(query.pairs.head), nan=-1)


class DeclaredHeads(Heads):
    uses = linklab.Uses(tables=True)


def test_an_extractor_gets_the_tables_that_it_declares(tmp_path: Path) -> None:
    tables = {"mass": testing.attributes(GRAPH, {"c": [3, 4], "a": [1, 2]})}
    fitted = testing.fit_extractor(DeclaredHeads(), GRAPH, tmp_path, tables=tables)
    assert fitted.transform("c binds b\nb binds a\nd binds a").tolist() == [[3, 4], [-1, -1], [-1, -1]]
    with pytest.raises(ValueError, match=r"Uses\(tables=True\)"):
        testing.fit_extractor(Heads(), GRAPH, tmp_path, tables=tables).transform("a binds b")


def test_a_sparse_similarity_agrees_with_a_dense_one(tmp_path: Path) -> None:
    dense = testing.similarity(GRAPH, {"a": [1, 0.5], "c": [0, 1]})
    sparse, files = csr_array(dense.values), linklab.Dir(tmp_path)
    arrays = {"nodes": dense.nodes, "start": sparse.indptr.astype(np.int64), "index": sparse.indices}
    for name, values in {**arrays, "value": sparse.data}.items():
        files.save(name, values)
    for table in (dense, read_table(files.path)):
        assert isinstance(table, linklab.Similarity)
        assert table.between([2, 1, 0], [0, 2, 3]).tolist() == [[0, 1, 0], [0, 0, 0], [1, 0.5, 0]]
