"""Maps of a terrain's surface: its materials, colours, normals, slope and water; and its rivers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, Shape, batch_shape, rows
from ._edit import Region

SurfaceMap = Literal["materials", "colour", "normal", "slope", "catchment", "water", "flow"]

MATERIALS: tuple[str, ...] = tuple(_native.material_names())
"""The materials, in the order of their weights."""


@dataclass(frozen=True, eq=False)
class River:
    """A stretch of river between confluences, from upstream to downstream."""

    points: Floats
    """(n, 3): the middle of the water's surface."""
    width: Floats
    catchment: Floats
    """The square metres that drain through each point."""


def rivers(handle: _native.Handle, window: Region, least_catchment: float) -> list[River]:
    tables = (flat.reshape(-1, 5) for flat in _native.rivers(handle, window, least_catchment))
    return [River(table[:, :3], table[:, 3], table[:, 4]) for table in tables]


def channel_shape(name: SurfaceMap) -> Shape:
    """The last axis of a map's array. A map of one number for each sample has none."""
    channels = _native.map_channels(name)
    return (channels,) if channels > 1 else ()


def of_window(handle: _native.Handle, name: SurfaceMap, window: Region) -> NDArray[np.float32]:
    _native.window_place(handle, window)
    values = np.empty((*window.size[::-1], *channel_shape(name)), np.float32)
    _native.fill_map(handle, name, window.origin, values.reshape(len(values), -1))
    return values


def at_points(
    handle: _native.Handle, name: SurfaceMap, positions: ArrayLike
) -> NDArray[np.float32]:
    given = rows("positions", positions, 2)
    shape = batch_shape(given)
    values = np.full((*shape, *channel_shape(name)), np.nan, np.float32)
    _native.fill_map_at(handle, name, shape, given, values.reshape(-1))
    return values[()]
