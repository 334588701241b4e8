"""The ground that sight and shade work on, and the form in which their results are returned."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._geometry import Geometry
from ._ground import HeightField
from ._map_file import MapFile
from ._maps import HeightMap, Raster
from ._terrain import Forest, Terrain
from ._xarray import Layout, is_data_array

Stored = HeightMap | MapFile | HeightField | ArrayLike
AnyGround = Terrain | Stored


@dataclass(frozen=True)
class GroundInput:
    """The native module reads all but the layout and the files."""

    heights: Any
    layout: Layout | None = None
    files: tuple[MapFile, ...] = ()
    sea_level: float | None = None
    screens: Any = None
    are_screens_above_ground: bool = False

    @classmethod
    def of(cls, ground: AnyGround) -> "GroundInput":
        if isinstance(ground, MapFile):
            return cls(ground._file, files=(ground,))
        if isinstance(ground, Forest):
            raise TypeError("sight sees only the ground, so give forest.terrain(), or cast rays")
        return cls(ground._handle) if isinstance(ground, Terrain) else cls.of_stored(ground)

    @classmethod
    def of_stored(cls, ground: AnyGround) -> "GroundInput":
        if isinstance(ground, MapFile):
            return cls(ground.read()._map)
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

    def covered(
        self, sea_level: float | None, screens: Stored | None, screen_heights: Stored | None
    ) -> "GroundInput":
        if screens is not None and screen_heights is not None:
            raise TypeError("give either screens or screen_heights")
        given = screen_heights if screens is None else screens
        other = GroundInput(None) if given is None else GroundInput.of(given)
        return replace(
            self,
            files=self.files + other.files,
            sea_level=sea_level,
            screens=other.heights,
            are_screens_above_ground=screens is None,
        )

    def report(self) -> None:
        """Warns about what has been read."""
        for file in self.files:
            file._report()

    def result(self, values: _native.Map, name: str, *marks: tuple[float, ...]) -> Any:
        """A `DataArray` if the ground was one, and otherwise a `Raster`."""
        self.report()
        raster = Raster._of(values)
        raster._name, raster._background = name, (self, list(marks))
        if self.layout is None:
            return raster
        is_cropped = raster.shape != HeightMap._of(self.heights).shape
        return raster.to_xarray() if is_cropped else self.layout.like_source(raster.values, name)
