"""The ground that sight and shade work on, and the form in which their results are returned."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._geometry import Geometry
from ._ground import HeightField
from ._maps import HeightMap, Raster
from ._terrain import Terrain
from ._xarray import Layout, is_data_array

Stored = HeightMap | HeightField | ArrayLike
AnyGround = Terrain | Stored


@dataclass(frozen=True)
class GroundInput:
    native: Any
    layout: Layout | None = None

    @classmethod
    def of(cls, ground: AnyGround) -> "GroundInput":
        return cls(ground._handle) if isinstance(ground, Terrain) else cls.of_stored(ground)

    @classmethod
    def of_stored(cls, ground: AnyGround) -> "GroundInput":
        if isinstance(ground, HeightField):
            return cls(ground.to_map()._map)
        if isinstance(ground, Terrain):
            raise TypeError("ground is endless; give a window of it, as in terrain.to_map(1025)")
        if isinstance(ground, Geometry):
            raise TypeError(f"ground must be a map or a field, but is {type(ground).__name__}")
        if isinstance(ground, HeightMap):
            return cls(ground._map)
        source: Any = ground
        return cls(HeightMap(source)._map, Layout.of(source) if is_data_array(source) else None)

    def result(self, values: _native.Map, name: str, *marks: tuple[float, ...]) -> Any:
        """A `DataArray` if the ground was one, and otherwise a `Raster`."""
        raster = Raster._of(values)
        raster._name, raster._background = name, (self.native, list(marks))
        return raster if self.layout is None else self.layout.like_source(raster.values, name)
