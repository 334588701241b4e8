"""What stored and endless ground share, and the stored kind."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Heights, batch_shape, grid, index_pair, rows, vector
from ._edit import Edit, Region, apply
from ._files import PathLike
from ._geometry import Geometry
from ._maps import HeightMap
from ._pickles import State
from ._place import Place, cell_pair, place_of
from ._xarray import is_data_array


class Ground(Geometry):
    """The base of `Terrain` and `HeightField`: a surface with one height at each position."""

    def height_at(self, positions: ArrayLike) -> Floats:
        """The height at each (x, y), as a vertical ray finds it, or NaN where there is no ground."""
        given = rows("positions", positions, 2)
        return _native.surface_at(self._handle, batch_shape(given), given, False)["height"][()]

    def normal_at(self, positions: ArrayLike) -> Floats:
        """The upward unit normal at each (x, y), or NaN where there is no ground."""
        given = rows("positions", positions, 2)
        return _native.surface_at(self._handle, batch_shape(given), given, True)["normal"]

    def edit(self, edit: Edit) -> Region | None:
        """Changes the ground, and gives the samples that changed."""
        return apply(self._handle, 0, edit)

    @property
    def cell_size(self) -> tuple[float, ...]:
        """The metres between samples, east and north."""
        return tuple(_native.layout(self._handle)[2])

    @property
    def thickness(self) -> float:
        """How far below its surface the ground is solid."""
        return _native.layout(self._handle)[3]


class HeightField(Ground):
    """Stored ground. `heights` has the north row first, and NaN for holes.

    Lattice point (0, 0) stands at `position`, and the south-west sample has the lattice index
    `origin`. Tiles that differ only in `origin` join without leaks.

    A `HeightMap` or an xarray `DataArray` brings its own place. x and y are then in its own
    coordinates, even degrees, while heights, directions and distances are metres.

    >>> field = HeightField([[0, 0, 0], [0, 10, 0], [0, 0, 0]], cell_size=5)
    >>> field.cast_rays([[5, 5, 30], [50, 5, 30]], [0, 0, -1]).distance.tolist()
    [20.0, inf]
    """

    _place: Place | None = None
    """The place of the map that the field was made from, if any."""

    def __init__(
        self,
        heights: ArrayLike | HeightMap,
        cell_size: ArrayLike | None = None,
        *,
        origin: tuple[int, int] | None = None,
        position: ArrayLike | None = None,
        thickness: float = math.inf,
    ) -> None:
        if isinstance(heights, HeightMap) or is_data_array(heights):
            if origin is not None:
                raise TypeError("a map has its own place, so it takes no origin")
            is_ready = isinstance(heights, HeightMap) and cell_size is None and position is None
            own: Any = heights if is_ready else HeightMap(heights, cell_size, south_west=position)
            self._handle = _native.field_of_map(own._map, thickness)
            self._place = place_of(_native.place_in_metres(own._map))
            return
        layout = (
            (0, 0) if origin is None else index_pair("origin", origin),
            (0, 0) if position is None else vector("position", position, 2),
            cell_pair(1 if cell_size is None else cell_size),
            thickness,
        )
        self._handle = _native.field(grid("heights", heights), layout, None)
        _native.check_field(self._handle)

    @classmethod
    def read(cls, path: PathLike, **options: Any) -> HeightField:
        """The field of `HeightMap.read`, which takes the same keywords."""
        return cls(HeightMap.read(path, **options))

    @property
    def heights(self) -> Heights:
        """A read-only view in metres, north row first. It does not follow later edits."""
        return np.asarray(_native.field_heights(self._handle))

    def to_map(self) -> HeightMap:
        """A copy with its place, to write or to turn into a `DataArray`."""
        origin, position, cell, _ = _native.layout(self._handle)
        corner = tuple(position[axis] + origin[axis] * cell[axis] for axis in (0, 1))
        return HeightMap._of(
            _native.Map(self.heights, self._place or Place(tuple(cell), corner), None)
        )

    def __repr__(self) -> str:
        height, width = self.heights.shape
        return f"<HeightField of {width} x {height} samples>"

    def _state(self) -> State:
        layout, frame = _native.layout(self._handle), self._handle.frame()
        place = None if self._place is None else tuple(self._place)
        return {"heights": self.heights, "layout": layout, "frame": frame, "place": place}

    @classmethod
    def _restore(cls, state: State) -> HeightField:
        field = cls._of(
            _native.field(grid("heights", state["heights"]), state["layout"], state["frame"])
        )
        field._place = None if state["place"] is None else Place(*state["place"])
        return field
