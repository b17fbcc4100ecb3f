import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import linklab

REPOSITORY = Path(__file__).resolve().parents[3]
SPEC = {"protocol": {"split": {"repeats": 2}, "baseline": False}, "extractor": "neighbors", "learner": "logistic"}
AWKWARD = ["007", "7", "NA", "1e5", "=A1", "-x", "null", 'é "q"']


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    if shutil.which("go") is None:
        pytest.skip("the client's tests need Go, to build the binary")
    folder = tmp_path_factory.mktemp("bin")
    subprocess.run(["go", "build", "-ldflags=-s -w", "-o", folder / "linklab", "."], cwd=REPOSITORY, check=True)
    return folder


@pytest.fixture(autouse=True)
def in_empty_folder(binary, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{binary}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY / "plugins" / "python"))
    for name in ("LINKLAB_WORKSPACE", "MLFLOW_TRACKING_URI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def graph():
    names = AWKWARD + [f"n{i}" for i in range(52)]
    return nx.relabel_nodes(nx.watts_strogatz_graph(len(names), 6, 0.1, seed=1), dict(enumerate(names)))


@pytest.fixture
def edges(graph):
    return nx.to_pandas_edgelist(graph, "head", "tail")


def means(result):
    return result.metrics.set_index(["method", "metric"])["mean"].to_dict()


def test_frames_graphs_and_files_give_the_same_figures(graph, edges):
    Path("spec.yaml").write_text(json.dumps(SPEC))
    edges.to_parquet("edges.parquet")
    printed = subprocess.check_output(["linklab", "run", "spec.yaml", "--set=dataset.edges=edges.parquet", "--json"])
    [recorded] = json.loads(printed)["results"]
    want = {(recorded["method"], metric): estimate["mean"] for metric, estimate in recorded["metrics"].items()}
    shuffled = edges.sample(frac=1, random_state=1).astype("category")
    for given in (shuffled, pl.from_pandas(edges), pl.from_pandas(edges).lazy(), graph, "edges.parquet"):
        assert means(linklab.run("spec.yaml", edges=given)) == want
    halves = [edges[:50], {"file": edges[50:], "relation": "link"}]
    assert means(linklab.run({**SPEC, "dataset": {"edges": halves}})) == want


def test_identifiers_stay_as_they_are_through_runs_and_saved_models(edges):
    result = linklab.run(SPEC, edges=edges)
    pairs = pd.DataFrame({"head": AWKWARD, "tail": "n30"})
    scored = result.predict(pairs=pairs)
    assert [{*ends} for ends in zip(scored["head"], scored["tail"], strict=True)] == [{n, "n30"} for n in AWKWARD]
    assert scored.attrs["method"] == "neighbors+logistic"
    for model in (linklab.open_run(), result.save("model.zip"), linklab.open_model("model.zip")):
        pd.testing.assert_frame_equal(model.predict(pairs=pairs), scored)
    best = result.predict(head=pd.Series(["007", "-x"]), per="head", top=2)
    assert sorted(best["head"]) == ["-x", "-x", "007", "007"]
    assert list(result.predict(head="007", min_probability=1)["tail"]) == []
    reasons = result.explain(head="007", tail="NA")
    assert "007" in repr(reasons)
    assert reasons.data["known"]
    assert len(reasons.table) > 0
    assert {"relation", "name", "weight"} <= {*result.explain().table}


def test_a_graph_keeps_its_directions_keys_and_lone_nodes(graph):
    def read(given):
        result = linklab.run({**SPEC, "learner": None, "extractor": "degree"}, edges=given)
        [dataset] = json.loads((result.folder / "record.json").read_text())["datasets"]
        return dataset["nodes"], dataset["edges"], dataset["relations"]

    nodes, links = len(graph), graph.number_of_edges()
    directed = nx.convert_node_labels_to_integers(nx.DiGraph(list(graph.edges)))
    directed.add_edges_from([(tail, head) for head, tail in list(directed.edges)[:5]])
    directed.add_node("alone")
    assert read(directed) == (nodes + 1, links + 5, 1)
    keyed = nx.MultiDiGraph(
        (head, tail, "binds" if i % 2 else "treats", {}) for i, (head, tail) in enumerate(graph.edges)
    )
    assert read(keyed) == (nodes, links, 2)
    directed.add_node("1")
    with pytest.raises(linklab.InputError, match="the same as text"):
        read(directed)


def test_a_sweep_has_conditions_trials_and_a_comparison(edges):
    grid = {"learner.params.c": np.array([0.1, 10]), "protocol.imbalance": ("1:1", "1:2")}
    result = linklab.run({**SPEC, "sweep": {"grid": grid}}, edges=edges, set={"protocol.baseline": True}, jobs=1)
    assert set(result.metrics["protocol.imbalance"]) == {"1:1", "1:2"}
    assert len(result.trials.query("method == 'neighbors+logistic'")) == 2 * 2 * 2
    assert {*result.differences["a"], *result.differences["b"]} == {"neighbors+logistic", "degree"}
    assert "| method |" in result._repr_markdown_()
    assert repr(linklab.compare(result)) == repr(result)
    assert list(linklab.runs()["dir"]) == [str(result.folder)]
    assert "<html" in result.report().read_text()


def test_errors_have_a_type_and_linklabs_own_message(edges):
    with pytest.raises(linklab.InputError, match=r'unknown extractor "pathz"; did you mean "paths"'):
        linklab.run({"extractor": "pathz"}, edges=edges)
    with pytest.raises(linklab.InputError, match="unknown flag: --jbs"):
        linklab.run(SPEC, edges=edges, jbs=1)
    with pytest.raises(linklab.InputError, match=r"column tail.*one type"):
        linklab.run(SPEC, edges=pd.DataFrame({"head": ["a", "b"], "tail": ["c", 1]}))
    for empty in (edges[:0], pl.from_pandas(edges[:0])):
        with pytest.raises(linklab.InputError, match="no rows"):
            linklab.run(SPEC, edges=empty)
    with pytest.raises(linklab.InputError, match="pass it as `edges`"):
        linklab.run({**SPEC, "dataset": {"edges": nx.path_graph(3)}})
    with pytest.raises(linklab.InputError, match="no run"):
        linklab.open_run()
    methods = [{"extractor": "degree"}, {"name": "broken", "extractor": {"command": ["false"]}}]
    with pytest.raises(linklab.RunError, match="failed") as caught:
        linklab.run({"protocol": SPEC["protocol"], "methods": methods}, edges=edges)
    assert set(caught.value.result.metrics["method"]) == {"degree"}
    with pytest.raises(linklab.InputError, match="empty list"):
        caught.value.result.predict(head=[])


SLEEPER = """
import dataclasses, os, pathlib, time, linklab

@dataclasses.dataclass
class Sleeper(linklab.Extractor):
    def fit(self, fit):
        pathlib.Path("pid.new").write_text(str(os.getpid()))
        os.rename("pid.new", "pid")
        time.sleep(600)

    def transform(self, query): ...

linklab.serve(Sleeper)
"""


def test_an_interrupt_stops_the_run_and_its_plugins():
    Path("sleeper.py").write_text(SLEEPER)
    spec = {**SPEC, "dataset": "demo", "extractor": {"command": [sys.executable, "sleeper.py"]}}
    script = f"import linklab\ntry: linklab.run({spec}, jobs=1)\nexcept KeyboardInterrupt: print('stopped')"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as caller:
        while not Path("pid").exists() and caller.poll() is None:
            time.sleep(0.02)
        caller.send_signal(signal.SIGINT)
        assert caller.communicate(timeout=120)[0] == "stopped\n"
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_importing_loads_neither_grpc_nor_pandas():
    script = "import sys, linklab; print({'grpc', 'pandas', 'pyarrow', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
