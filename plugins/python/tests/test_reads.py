"""What the audit hook reports. Each case runs in a process of its own, since a hook cannot be removed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import linklab

PROGRAM = """
import json, os, sqlite3, subprocess, numpy
from linklab._reads import reads
{}
print(json.dumps(reads.take()))
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("numpy.loadtxt('in put')", ["in put"]),
        ("open('new', 'w').close(); open('new').close()", []),
        ("open('half', 'w').close(); os.replace('half', 'new'); open('new').close()", []),
        ("os.system('cat \"in put\" >new'); open('new').close()", ["in put"]),
        ("subprocess.run(['true', '--table=../in put', '--other=table'], cwd='folder')", ["folder/table", "in put"]),
        ("sqlite3.connect('folder/table').close()", ["folder/table"]),
        ("os.listdir('folder'); os.listdir()", ["folder"]),
        ("os.listdir('folder'); open('folder/new', 'w').close()", []),
    ],
)
def test_inputs_are_reported_and_outputs_are_not(tmp_path: Path, code: str, expected: list[str]) -> None:
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "table").touch()
    (tmp_path / "in put").write_text("1")
    env = {**os.environ, "LINKLAB_PLUGIN": "1", "PYTHONPATH": str(Path(linklab.__file__).parents[1])}
    paths = json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM.format(code)], cwd=tmp_path, env=env))
    assert [str(Path(path).relative_to(tmp_path)) for path in paths if path.startswith(str(tmp_path))] == expected
    assert any(path.endswith("numpy/__init__.py") for path in paths)
