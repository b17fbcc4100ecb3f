"""The state of a training: written to a file, and read back into the objects that the loop holds."""

from __future__ import annotations

import pickle
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np


def write_state(path: Path, step: int, objects: Sequence[Any]) -> None:
    saved = [item.state_dict() if hasattr(item, "load_state_dict") else item for item in objects]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # an earlier checkpoint links to it
    with path.open("wb") as file:
        pickle.dump((step, saved, _global_streams()), file, pickle.HIGHEST_PROTOCOL)


def read_state(path: Path, objects: Sequence[Any]) -> int:
    """Fill the objects, and give the next step."""
    with path.open("rb") as file:
        step, saved, streams = pickle.load(file)
    filler = _Filler()
    for item, kept in zip(objects, saved, strict=True):
        if hasattr(item, "load_state_dict"):
            item.load_state_dict(kept)
        elif filler.fill(item, kept) is not item:
            if not hasattr(item, "__dict__") or type(item) is not type(kept):
                raise ValueError(f"a {type(item).__name__} of the state has changed its shape; keep it in an attribute")
            filler.fill(vars(item), vars(kept))
    _set_global_streams(streams)
    return int(step)


def check_state(objects: Sequence[Any]) -> None:
    for item in objects:
        known = isinstance(item, np.ndarray | np.random.Generator | dict | list)
        if not (known or hasattr(item, "__dict__") or hasattr(item, "set_state")):
            raise TypeError(
                f"a checkpoint cannot restore a {type(item).__name__} in place; "
                "keep it in an attribute or a dict, and pass that"
            )


class _Filler:
    """Copies saved objects into the present ones, so that all who share an object see its values."""

    def __init__(self) -> None:
        self._filled: set[int] = set()
        self._stand_ins: dict[int, Any] = {}

    def fill(self, present: Any, saved: Any) -> Any:
        """The object that has the saved values: the present one if it could take them."""
        if id(saved) not in self._stand_ins:
            fits = type(present) is type(saved) and id(present) not in self._filled
            self._filled.add(id(present))
            self._stand_ins[id(saved)] = present if fits else saved
            if fits and not self._copy(present, saved):
                self._stand_ins[id(saved)] = saved
        return self._stand_ins[id(saved)]

    def _copy(self, present: Any, saved: Any) -> bool:
        alike = all(getattr(present, name, None) == getattr(saved, name, None) for name in ("shape", "dtype"))
        if isinstance(present, np.ndarray) and alike and present.flags.writeable:
            present[...] = saved
        elif hasattr(present, "copy_") and alike:  # a tensor of PyTorch
            present.detach().copy_(saved.detach())
        elif hasattr(present, "load_state_dict"):
            present.load_state_dict(saved.state_dict())
        elif isinstance(present, np.random.Generator):
            present.bit_generator.state = saved.bit_generator.state
        elif isinstance(present, random.Random):
            present.setstate(saved.getstate())
        elif hasattr(present, "set_state"):  # NumPy's older generator, and PyTorch's
            present.set_state(saved.get_state())
        elif isinstance(present, dict):
            items = {key: self.fill(present.get(key), value) for key, value in saved.items()}
            present.clear()
            present.update(items)
        elif isinstance(present, list):
            present[:] = [self.fill(present[i] if i < len(present) else None, item) for i, item in enumerate(saved)]
        else:
            return False
        return True


def _global_streams() -> dict[str, Any]:
    streams = {"random": random.getstate(), "numpy": np.random.get_state()}
    if torch := sys.modules.get("torch"):
        streams["torch"] = torch.get_rng_state()
        if torch.cuda.is_initialized():
            streams["cuda"] = torch.cuda.get_rng_state_all()
    return streams


def _set_global_streams(streams: dict[str, Any]) -> None:
    random.setstate(streams["random"])
    np.random.set_state(streams["numpy"])
    if "torch" in streams:
        sys.modules["torch"].set_rng_state(streams["torch"])
    if "cuda" in streams:
        sys.modules["torch"].cuda.set_rng_state_all(streams["cuda"])
