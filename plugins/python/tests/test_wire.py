"""The SDK's encoding against protobuf's own, generated from plugin.proto."""

import importlib
from pathlib import Path
from typing import Any

import pytest
from grpc_tools import protoc

from linklab import _wire

WIRE = Path(__file__).resolve().parents[2] / "sdk" / "wire"


@pytest.fixture
def generated(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Any:
    assert protoc.main(["protoc", f"-I{WIRE}", f"--python_out={tmp_path}", "plugin.proto"]) == 0
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.import_module("plugin_pb2")


def test_each_message_has_the_fields_of_the_proto(generated: Any) -> None:
    for name, message in generated.DESCRIPTOR.message_types_by_name.items():
        ours = {number: (field, repeated) for number, (field, _, repeated) in _wire._FIELDS[name].items()}
        assert ours == {field.number: (field.name, field.is_repeated) for field in message.fields}


def test_requests_are_decoded(generated: Any) -> None:
    call = {"plugin": "é" * 200, "params": "{}", "output": "", "threads": 0, "memory": 1 << 40}
    train = {"pairs": "p", "labels": "l", "blocks": [{"dir": "a", "rows": ""}, {"dir": "b", "rows": "r"}]}
    checkpoints = {"dir": "d", "resume": "", "interval": 0.0, "stop_at": 1 / 3}
    request = {"call": call, "train": train, "seed": 2**64 - 1, "checkpoints": checkpoints}
    data = generated.FitRequest(**request).SerializeToString()
    from_a_later_version = b"\x78\x01" + b"\x72\x02hi" + b"\x69" + bytes(8)
    decoded = _wire.decode("FitRequest", from_a_later_version + data)
    assert decoded == {**request, "graph": {}, "valid": {}, "tables": [], "pilot": ""}


def test_replies_are_encoded(generated: Any) -> None:
    event = {"done": 300, "log": "ü" * 100, "point": {"name": "loss", "step": -1, "value": 0.1}, "read": [b"/\xff"]}
    assert generated.Event.FromString(_wire.encode("Event", event)) == generated.Event(**event)
    description = {"calls": ["score", "embed"], "logits": True}
    data = _wire.encode("Description", {**description, "libraries": [{"key": "torch", "value": "2"}]})
    assert generated.Description.FromString(data) == generated.Description(**description, libraries={"torch": "2"})
