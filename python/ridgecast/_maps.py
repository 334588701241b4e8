"""Grids of values with a place in the world."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arrays import Heights, grid, vector
from ._files import (
    PathLike,
    Preset,
    Reading,
    Writing,
    Written,
    crs_text,
    tile_paths,
    warn_about,
    written,
)
from ._pickles import Picklable, State
from ._picture import PREVIEW, Picture, RenderOptions, picture_of, pixels_of, settings_of
from ._place import Place, cell_pair, place_of
from ._xarray import Layout, data_array, is_data_array

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack
    from xarray import DataArray


class Raster(Picklable):
    """Values on a map's grid, such as a viewshed. It is read-only, and `numpy.asarray` takes it."""

    _map: _native.Map
    _name = "values"
    _background: tuple[Any, list[tuple[float, ...]]] | None = None
    """What `plot` draws besides the values: the ground that they came from, and the observers."""

    @classmethod
    def _of(cls, own: _native.Map) -> Self:
        raster = cls.__new__(cls)
        raster._map = own
        return raster

    @property
    def values(self) -> Heights:
        """North row first, with NaN for what is unknown."""
        return np.asarray(self._map.heights())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def place(self) -> Place:
        return place_of(self._map.place())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def to_xarray(self) -> DataArray:
        """A copy with the coordinates x and y, and the coordinate system where rioxarray looks."""
        place = self.place if self._name == "heights" else self.place._replace(height_unit=None)
        return data_array(self.values.copy(), place, self._name)

    def write(self, path: PathLike, *, cog: bool = False) -> Written:
        """Writes .tif, .asc, .npy, .exr or .r32. For a picture, use `plot`.

        `cog` makes a .tif a Cloud Optimized GeoTIFF, in which counts are integers.
        """
        write = _native.write_map
        if self._name in ("viewshed", "sunlit"):
            write = _native.write_mask
        elif self._name == "combinations" or (self._name == "observers" and cog):
            write = _native.write_counts
        return written(path, write(path, self._map, Writing(cog=cog)))

    def plot(self) -> Picture:
        """The values over a hillshade of the ground, with a legend."""
        if self._background is None:
            raise ValueError("this raster does not know its ground; plot it before pickling")
        land, marks = self._background
        return Picture(pixels_of(_native.plot_overlay(land, self._map, self._name, marks)))

    def _repr_png_(self) -> bytes | None:
        return self.plot().to_png() if self._background else None

    def __repr__(self) -> str:
        return f"<{self._kind} of {self.shape[1]} x {self.shape[0]} {self._name}>"

    def _state(self) -> State:
        notes = {"place": tuple(self.place), "nodata": self._map.nodata(), "name": self._name}
        return {"values": self.values, **notes}

    @classmethod
    def _restore(cls, state: State) -> Self:
        raster = cls._of(
            _native.Map(grid("values", state["values"]), state["place"], state["nodata"])
        )
        raster._name = state["name"]
        return raster


class HeightMap(Raster):
    """Heights as a file holds them: with a place, but without the tree of a `HeightField`.

    `heights` has the north row first, and NaN for holes. An xarray `DataArray` brings its own
    place, which the keywords override. The map gets the checks and the warnings that a file gets.

    >>> dem = HeightMap([[3, 4], [1, 2]], cell_size=30, south_west=(5e5, 4e6), crs="EPSG:32611")
    >>> dem.place.coordinates(dem.shape)[1].tolist()
    [4000030.0, 4000000.0]
    """

    _name = "heights"

    def __init__(
        self,
        heights: ArrayLike,
        cell_size: ArrayLike | None = None,
        *,
        south_west: ArrayLike | None = None,
        crs: Any = None,
        height_unit: str | None = None,
    ) -> None:
        source: Any = heights
        known = source.place if isinstance(source, Raster) else Place()
        is_depth = False
        if is_data_array(source):
            layout = Layout.of(source)
            source, known = layout.heights(), layout.place(crs_text(crs))
            is_depth = layout.holds_depths()
        place = Place(
            known.cell_size if cell_size is None else cell_pair(cell_size),
            known.south_west if south_west is None else vector("south_west", south_west, 2),
            known.crs,
            known.height_unit,
        )
        values = grid("heights", source)
        self._map = _native.checked_map(values, place, is_depth, crs_text(crs), height_unit)

    @classmethod
    def read(
        cls,
        path: PathLike | Sequence[PathLike],
        *,
        cell_size: float | None = None,
        nodata: float | None = None,
        encoding: Literal["terrain-rgb", "terrarium"] | None = None,
        raw_size: tuple[int, int] | None = None,
        big_endian: bool = False,
        crs: Any = None,
        height_unit: str | None = None,
        window: tuple[float, float, float, float] | None = None,
    ) -> HeightMap:
        """Reads GeoTIFF, .hgt, .asc, .png, raw, .exr or .npy; or tiles, their folder or their .vrt.

        `window` reads only (west, south, east, north), in the map's own coordinates. The other
        keywords supply what the file does not say, or override what it does.
        """
        paths = tile_paths(path)
        reading = Reading(
            cell_size, nodata, encoding, raw_size, big_endian, crs, height_unit, window=window
        )
        own, notes = _native.read_map(paths, reading)
        warn_about(paths[0], notes)
        return cls._of(own)

    @property
    def heights(self) -> Heights:
        """North row first, with NaN for holes."""
        return self.values

    def write(
        self,
        path: PathLike,
        *,
        preset: Preset | None = None,
        tile_size: int | None = None,
        height_range: tuple[float, float] | None = None,
        max_error: float | None = None,
        base: float | None = None,
        local: bool = False,
        cog: bool = False,
    ) -> Written:
        """Writes any format of height map or mesh. The keywords match `ridgecast convert`'s flags."""
        writing = Writing(preset, tile_size, height_range, max_error, base, local, cog=cog)
        return written(path, _native.write_map(path, self._map, writing))

    def render(self, **options: Unpack[RenderOptions]) -> Picture:
        """A ray-traced picture. Without a camera it frames the map."""
        return picture_of(_native.render_map(self._map, settings_of(options)))

    def plot(self) -> Picture:
        """A hillshade, north up."""
        return self.render(mode="hillshade")

    def _repr_png_(self) -> bytes | None:
        try:
            return self.render(**PREVIEW).to_png()
        except ValueError:
            return None
