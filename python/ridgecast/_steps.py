"""A recipe's steps and scatter rules. Both are dictionaries with the keys of a recipe file."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _native
from ._edit import Edit, Region, parts_of, region_of

Step = Mapping[str, Any] | Edit


def steps_to_text(steps: Iterable[Step]) -> str:
    """Steps or edits as the `[[step]]` tables of a recipe, to send to other players.

    >>> text = steps_to_text([Edit.crater((5, 5), radius=12, depth=3)])
    >>> steps_from_text(text)
    [{'kind': 'crater', 'centre': [5.0, 5.0], 'radius': 12.0, 'depth': 3.0}]
    """
    return _native.steps_to_text(json_of(steps))


def steps_from_text(text: str) -> list[dict[str, Any]]:
    """Reads and checks such text. It opens no file, whatever the text names."""
    return without_nones(json.loads(_native.steps_from_text(text)))


def add(handle: _native.Handle, member: int, step: Step) -> Region | None:
    return region_of(_native.add_step(handle, member, json_of([step])))


def json_of(steps: Iterable[Step]) -> str:
    return json.dumps(tables_of("step", steps))


def tables_of(name: str, tables: Any) -> list[dict[str, Any]]:
    """A list of steps or rules in JSON's own types."""
    if isinstance(tables, (str, Mapping)) or not isinstance(tables, Iterable):
        raise TypeError(f"{name} must be a list of dictionaries, but is {type(tables).__name__}")
    return [_table(f"{name}[{index}]", table) for index, table in enumerate(tables)]


def without_nones(tables: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: value for key, value in own.items() if value is not None} for own in tables]


def _table(name: str, table: Any) -> dict[str, Any]:
    if isinstance(table, Edit):
        return without_nones(json.loads(_native.step_of_edit(parts_of(table))))[0]
    if not isinstance(table, Mapping):
        raise TypeError(f"{name} must be a dictionary or an Edit, but is {type(table).__name__}")
    return {key: _plain(name, key, value) for key, value in table.items()}


def _plain(name: str, key: str, value: Any, index: int | None = None) -> Any:
    """JSON has no NaN and no infinity, so a hole and an open end of a range become None."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return _table(f"{name}.{key}", value)
    if isinstance(value, (list, tuple)):
        return [_plain(name, key, item, place) for place, item in enumerate(value)]
    if not isinstance(value, float) or math.isfinite(value):
        return value
    is_open_end = key in ("height", "water") and (index, value) in ((0, -math.inf), (1, math.inf))
    if is_open_end or (key == "heights" and math.isnan(value)):
        return None
    raise ValueError(f"{name}.{key} has {value}; use finite numbers")
