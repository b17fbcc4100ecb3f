import dataclasses
import os
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import coo_array

from linklab import Block, Dir, Factored, Relation, Strings, testing
from linklab._blocks import as_features, read_blocks, write_blocks


def test_arrays_pass_to_and_from_numpy(tmp_path: Path) -> None:
    files, table = Dir(tmp_path), np.arange(6, dtype=np.float32).reshape(2, 3).T
    for name, array in {"table": table, "empty": table[:0], "number": np.array(2.0)}.items():
        files.save(name, array)
        np.save(tmp_path / f"numpy-{name}", array)
        assert np.array_equal(np.load(tmp_path / f"{name}.npy"), array)
        assert np.array_equal(files.load(f"numpy-{name}"), array)
    with pytest.raises(ValueError, match="read-only"):
        files.load("table")[0] = 1


def test_strings_are_picked() -> None:
    assert list(Strings.of(["é", "", "bc", "d"]).pick(np.array([0, 1, 3]))) == ["é", "", "d"]


def test_blocks_survive_their_files(tmp_path: Path) -> None:
    (tmp_path / "model").mkdir()
    model = Dir(tmp_path / "model")
    model.save("vectors", np.array([[1], [5]], np.float32))
    vectors = model.load("vectors")
    with_a_repeat = coo_array(([1, 2, 4], ([0, 0, 0], [1, 0, 1])), shape=(2, 2))
    grid = Factored(vectors, vectors, np.array([0]), np.array([0, 1]), "abs-difference", grid=True)
    write_blocks(Dir(tmp_path), as_features([np.array([7, 8]), Block(with_a_repeat, ["a", "b"]), grid]), model)
    assert as_features(read_blocks(str(tmp_path))).dense().tolist() == [[7, 2, 5, 0], [8, 0, 0, 4]]
    assert os.path.samefile(model.file("vectors.npy"), tmp_path / "2.left.npy")


def test_adjacency_mirrors_only_what_is_symmetric() -> None:
    graph = testing.graph("a r b \n a s b \n b s b")
    graph = dataclasses.replace(graph, relations=[Relation("r"), Relation("s", symmetric=True)])
    assert graph.adjacency(0).toarray().tolist() == [[0, 1], [0, 0]]
    assert graph.adjacency(1).toarray().tolist() == [[0, 1], [1, 1]]
    assert graph.adjacency().toarray().tolist() == [[0, 2], [2, 1]]
