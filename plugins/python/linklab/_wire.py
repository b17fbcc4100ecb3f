"""The messages of plugin.proto as dicts.

They are encoded here so that the SDK puts no bounds on the protobuf package, on which the
libraries that plugins wrap seldom agree.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]

# Each message's fields, numbered from 1. A type in brackets is repeated.
MESSAGES = {
    "DescribeRequest": "",
    "DescribeReply": "plugins:[Description]",
    "Description": "name:string kind:string summary:string version:string schema:string calls:[string] "
    "uses_train:bool uses_valid:bool uses_seed:bool logits:bool files:[string] libraries:[LibrariesEntry] "
    "uses_tables:bool needs_tables:bool inductive:bool shared_features:bool patterns:bool resumable:bool "
    "not_repeatable:bool uses_pilot:bool",
    "LibrariesEntry": "key:string value:string",
    "CheckRequest": "plugin:string params:string size:Size",
    "Size": "nodes:int relations:int edges:int rows:int heads:int tails:int",
    "CheckReply": "refusal:string memory:int",
    "Call": "plugin:string params:string output:string threads:int memory:int",
    "Graph": "schema:string edges:string",
    "Table": "name:string dir:string",
    "Rows": "pairs:string labels:string blocks:[Blocks]",
    "Blocks": "dir:string rows:string",
    "FitRequest": "call:Call graph:Graph train:Rows valid:Rows seed:int tables:[Table] checkpoints:Checkpoints "
    "pilot:string",
    "Checkpoints": "dir:string resume:string interval:double stop_at:double",
    "Query": "call:Call model:string graph:Graph rows:Rows training:bool columns:string limit:int relation:int "
    "tables:[Table]",
    "Event": "done:int total:int log:string point:Point read:[bytes] checkpoint:string params:string",
    "Point": "name:string step:int value:double",
}

_FIELDS = {
    message: {
        number: (name, kind.strip("[]"), kind.startswith("["))
        for number, (name, kind) in enumerate((field.split(":") for field in fields.split()), 1)
    }
    for message, fields in MESSAGES.items()
}
_ZERO = {"string": "", "int": 0, "bool": False, "double": 0.0}
_VARINT, _FIXED64, _SIZED, _FIXED32 = 0, 1, 2, 5


def encode(message: str, values: Message) -> bytes:
    out = bytearray()
    for number, (name, kind, repeated) in _FIELDS[message].items():
        if name in values:
            for value in values[name] if repeated else [values[name]]:
                out += _encode_field(number, kind, value)
    return bytes(out)


def _encode_field(number: int, kind: str, value: Any) -> bytes:
    if kind in ("int", "bool"):
        return _varint(number << 3 | _VARINT) + _varint(int(value) % 2**64)
    if kind == "double":
        return _varint(number << 3 | _FIXED64) + struct.pack("<d", value)
    if kind == "string":
        value = value.encode(errors="replace")
    body: bytes = encode(kind, value) if kind in _FIELDS else value
    return _varint(number << 3 | _SIZED) + _varint(len(body)) + body


def _varint(n: int) -> bytes:
    return bytes([n]) if n < 0x80 else bytes([n & 0x7F | 0x80]) + _varint(n >> 7)


def decode(message: str, data: bytes) -> Message:
    """A request, whose numbers are never negative. An absent message is an empty dict."""
    fields = _FIELDS[message]
    values: Message = {name: [] if repeated else _ZERO.get(kind, {}) for name, kind, repeated in fields.values()}
    for number, value in _raw_fields(data):
        if number not in fields:
            continue
        name, kind, repeated = fields[number]
        if kind == "string":
            value = value.decode()
        elif kind == "double":
            (value,) = struct.unpack("<d", value)
        elif kind in _FIELDS:
            value = decode(kind, value)
        values[name] = [*values[name], value] if repeated else value
    return values


def _raw_fields(data: bytes) -> Iterator[tuple[int, Any]]:
    at = 0
    while at < len(data):
        key, at = _read_varint(data, at)
        size = {_FIXED64: 8, _FIXED32: 4}.get(key & 7)
        if size is None:
            size, at = _read_varint(data, at)
        if key & 7 == _VARINT:
            yield key >> 3, size
        else:
            yield key >> 3, data[at : at + size]
            at += size


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    n = shift = 0
    while data[at] & 0x80:
        n, shift, at = n | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return n | data[at] << shift, at + 1
