from dataclasses import dataclass
from typing import Literal

import pytest

import linklab
from linklab._params import schema_of, with_params


@dataclass
class Params:
    needed: str
    rate: float = linklab.param(0.5, "A rate.", minimum=0)
    mode: Literal["a", "b"] = "a"
    depth: int | None = None
    layers: list[float] = linklab.param([1.5], "Sizes.")


def test_fields_give_the_schema() -> None:
    schema = schema_of(Params)
    assert schema["required"] == ["needed"]
    assert schema["properties"] == {
        "needed": {"type": "string"},
        "rate": {"type": "number", "description": "A rate.", "minimum": 0, "default": 0.5},
        "mode": {"enum": ["a", "b"], "default": "a"},
        "depth": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": None},
        "layers": {"type": "array", "items": {"type": "number"}, "description": "Sizes.", "default": [1.5]},
    }


def test_whole_numbers_take_their_fields_type() -> None:
    params = with_params(Params, '{"needed": "", "rate": 1, "depth": 2, "layers": [3]}')
    assert repr((params.rate, params.depth, params.layers)) == "(1.0, 2, [3.0])"


def test_a_forgotten_dataclass_is_named() -> None:
    class Forgetful:
        dim: int = 8

    with pytest.raises(TypeError, match="put @dataclass before Forgetful"):
        schema_of(Forgetful)


def test_search_gives_the_space() -> None:
    @dataclass
    class Searched:
        rate: float = linklab.param(0.5, "A rate.", search={"min": 0.01, "max": 1, "log": True})
        mode: str = linklab.param("a", "A mode.", search=["a", "b"])

    schema = schema_of(Searched)
    assert schema["x-search"] == {"rate": {"min": 0.01, "max": 1, "log": True}, "mode": {"values": ["a", "b"]}}
    assert schema["properties"]["mode"] == {"type": "string", "description": "A mode.", "default": "a"}
    assert "x-search" not in schema_of(Params)
