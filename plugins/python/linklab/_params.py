"""A dataclass as the JSON Schema of a plugin's params."""

from __future__ import annotations

import copy
import dataclasses
import functools
import inspect
import json
import types
import typing
from typing import Any, Literal, TypeVar

T = TypeVar("T")

_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}


def param(default: T, doc: str, **rules: Any) -> T:
    """A dataclass field with its documentation, and with JSON Schema's rules, such as minimum=1.

    `search` has the values that a search tries: a list, or a range such as {"min": 0.01, "max": 1, "log": True}.
    """
    return dataclasses.field(default_factory=lambda: copy.deepcopy(default), metadata={"description": doc, **rules})


def schema_of(cls: Any) -> dict[str, Any]:
    properties, required, space = {}, [], {}
    for field, hint in _fields(cls):
        schema = properties[field.name] = {**_schema_of_type(hint, field.name), **field.metadata}
        if "search" in schema:
            axis = schema.pop("search")
            space[field.name] = axis if isinstance(axis, dict) else {"values": axis}
        if field.default_factory is not dataclasses.MISSING:
            schema["default"] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            schema["default"] = field.default
        else:
            required.append(field.name)
    whole = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return whole | {"x-search": space} if space else whole


def with_params(cls: Any, text: str) -> Any:
    """An instance with the params in a JSON object."""
    values = json.loads(text or "{}")
    for field, hint in _fields(cls):
        if field.name in values:
            values[field.name] = _convert(values[field.name], hint)
    return cls(**values)


@functools.cache
def _fields(cls: Any) -> list[tuple[dataclasses.Field[Any], Any]]:
    hints = typing.get_type_hints(cls)
    declared = [name for name in inspect.get_annotations(cls) if typing.get_origin(hints[name]) is not typing.ClassVar]
    if declared and "__dataclass_fields__" not in vars(cls):
        raise TypeError(f"put @dataclass before {cls.__name__}, so that {declared[0]} becomes a param")
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    return [(field, hints[field.name]) for field in fields if field.init]


def _schema_of_type(hint: Any, name: str) -> dict[str, Any]:
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint is Any:
        return {}
    if origin in _SCALARS:
        return {"type": _SCALARS[origin]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_schema_of_type(argument, name) for argument in arguments]}
    if origin is list:
        return {"type": "array", "items": _schema_of_type(arguments[0] if arguments else Any, name)}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema_of_type(arguments[1] if arguments else Any, name)}
    raise TypeError(
        f"a spec cannot give {name} a value of type {hint}: use bool, int, float, str, Literal, list or dict, "
        "or field(init=False) if it is not a param"
    )


def _convert(value: Any, hint: Any) -> Any:
    """JSON does not tell 1.0 from 1."""
    choices = (hint, *typing.get_args(hint))
    if isinstance(value, list):
        return [_convert(item, hint) for item in value]
    return float(value) if type(value) is int and float in choices and int not in choices else value
