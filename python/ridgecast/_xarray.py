"""Georeferenced `DataArray`s, as rioxarray and the CF conventions lay them out."""

from __future__ import annotations

import math
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Floats, Heights, grid
from ._grid_mapping import described_crs, mapping_name, stated_crs, stated_transform
from ._place import Place
from ._warnings import warn

if TYPE_CHECKING:
    from xarray import DataArray

_EAST = ("x", "lon", "longitude", "easting", "projection_x_coordinate")
_NORTH = ("y", "lat", "latitude", "northing", "projection_y_coordinate")
_IDENTITY = [0, 1, 0, 0, 0, 1]


def is_data_array(value: object) -> bool:
    return "xarray" in sys.modules and isinstance(value, sys.modules["xarray"].DataArray)


class Axis(NamedTuple):
    """Evenly spaced coordinates."""

    least: float
    step: float
    """Negative if they fall."""


@dataclass(frozen=True)
class Layout:
    """How a `DataArray` is turned to have the north row and the west column first."""

    source: DataArray
    dims: tuple[Any, Any]
    """North, then east."""
    axes: tuple[Axis | None, Axis | None]
    """North, then east."""

    @classmethod
    def of(cls, array: DataArray) -> Layout:
        def named(names: tuple[str, ...]) -> Any:
            return next((dim for dim in array.dims if _names(array, dim) & set(names)), None)

        dims = named(_NORTH), named(_EAST)
        if None in dims and array.ndim >= 2:
            dims = array.dims[-2], array.dims[-1]
        if None in dims or array.size != array.sizes[dims[0]] * array.sizes[dims[1]]:
            raise ValueError(f"the DataArray has the sizes {dict(array.sizes)}; select one map")
        return cls(array, dims, _axes(array, dims))

    @property
    def steps(self) -> tuple[int, int]:
        north, east = (0 if axis is None else axis.step for axis in self.axes)
        return -1 if north > 0 else 1, -1 if east < 0 else 1

    def heights(self) -> Heights:
        array = self.source.transpose(..., *self.dims)
        values = np.asarray(array).reshape(array.shape[-2:])[:: self.steps[0], :: self.steps[1]]
        is_hole = np.zeros(values.shape, bool)
        for value in self._fill_values():
            least, most = np.array(_native.nodata_range(float(value), values.dtype.kind == "f"))
            is_hole |= (least <= values) & (values <= most)
        scale, offset = (array.attrs.get(*key) for key in (("scale_factor", 1), ("add_offset", 0)))
        if (scale, offset) != (1, 0):
            values = values * float(scale) + float(offset)
        return grid("heights", np.ma.masked_array(values, is_hole) if is_hole.any() else values)

    def _fill_values(self) -> list[Any]:
        keys = "_FillValue", "missing_value", "nodata", "nodatavals"
        marks = (value for key in keys for value in np.ravel(self.source.attrs.get(key, ())))
        return [value for value in marks if value is not None]

    def holds_depths(self) -> bool:
        notes = self.source.attrs
        is_named_so = str(notes.get("standard_name")).startswith(("depth", "sea_floor_depth"))
        return str(notes.get("positive", "down" if is_named_so else "up")).lower() == "down"

    def place(self, given_crs: str | None) -> Place:
        """The array's own place. Its coordinates are converted to the unit of `given_crs`, or else
        to that of its own system. The unit of its heights is left as the array spells it."""
        array, crs = self.source, self._crs(given_crs)
        unit = array.attrs.get("units")
        unit = None if unit is None else str(np.ravel(unit)[0])
        east, north = self.axes[::-1]
        if east is None or north is None:
            if any(own.ndim > 1 for own in array.coords.values()):
                warn(
                    "the DataArray is placed only by 2-D coordinates, which are not used; regrid it"
                )
            return Place(crs=crs, height_unit=unit)
        x, y = (self._scale(dim, given_crs or crs) for dim in self.dims[::-1])
        cell_size = abs(east.step) * x, abs(north.step) * y
        return Place(cell_size, (east.least * x, north.least * y), crs, unit)

    def _crs(self, given: str | None) -> str | None:
        crs = stated_crs(self.source)
        if given is not None:
            # Only a vertical system is still of use, so a text that is not understood does no harm.
            with suppress(ValueError):
                return crs and _native.wkt(crs)
            return None
        unit = _native.coordinate_scale(_unit(self.source, self.dims[1]), None)
        crs = crs or described_crs(self.source, unit or 1)
        return crs or ("EPSG:4326" if _is_angle(self.source, self.dims[1]) else None)

    def _scale(self, dim: Any, crs: str | None) -> float:
        unit = _unit(self.source, dim)
        scale = _native.coordinate_scale(unit, crs)
        if scale is None and unit not in ("", "unknown") and not unit.lower().startswith("deg"):
            warn(f"the coordinate {dim!r} is in {unit!r}, which is not a known unit; it is ignored")
        return scale or 1

    def like_source(self, values: Heights, name: str) -> DataArray:
        """`values` on the source's own dimensions and coordinates."""
        turned = self.source.transpose(..., *self.dims)
        data = values[:: self.steps[0], :: self.steps[1]].reshape(turned.shape).copy()
        array = type(turned)(data, turned.coords, turned.dims, name).transpose(*self.source.dims)
        if "crs" in turned.attrs:
            array.attrs["crs"] = turned.attrs["crs"]
        if (mapping := mapping_name(turned)) is not None:
            array.encoding["grid_mapping"] = mapping
        return array


def _notes(array: DataArray, dim: Any) -> dict[Any, Any]:
    return array[dim].attrs if dim in array.coords else {}


def _unit(array: DataArray, dim: Any) -> str:
    return str(_notes(array, dim).get("units", ""))


def _names(array: DataArray, dim: Any) -> set[str]:
    """What a dimension is called, by itself and by its attributes."""
    notes = _notes(array, dim)
    return {str(name).lower() for name in (dim, notes.get("standard_name"), notes.get("axis"))}


def _is_angle(array: DataArray, dim: Any) -> bool:
    is_longitude = bool(_names(array, dim) & {"lon", "longitude"})
    return is_longitude or _unit(array, dim).lower().startswith("deg")


def _coordinates(array: DataArray, dim: Any) -> Floats:
    """Longitudes carry on past 180°, where the array's own may jump to −180°."""
    values = np.asarray(array[dim], np.float64)
    return np.unwrap(values, period=360) if _is_angle(array, dim) and len(values) > 2 else values


def _axes(array: DataArray, dims: tuple[Any, Any]) -> tuple[Axis | None, Axis | None]:
    """North and east, from the coordinates, or else from the geotransform."""
    steps, transform = [_step(array, dim) for dim in dims], stated_transform(array)
    # GDAL reports the identity for a raster that has no place, and rioxarray makes coordinates of it.
    if transform == _IDENTITY and all(step in (None, 1) for step in steps):
        return None, None
    x, dx, drift_x, y, drift_y, dy = transform or [0] * 6
    rows, columns = (array.sizes[dim] for dim in dims)
    if abs(drift_x) * rows > 1e-6 * abs(dx) or abs(drift_y) * columns > 1e-6 * abs(dy):
        raise ValueError(
            "the DataArray's grid is rotated or sheared; turn it north up first, as rio.reproject does"
        )

    def axis(dim: Any, step: float | None, corner: float, stated: float) -> Axis | None:
        # Prefer the cell size that the file states, since differences of coordinates are rounded.
        if step is None or np.isclose(abs(stated), abs(step), rtol=1e-6, atol=0):
            step = math.copysign(stated, step or stated) or next(map(abs, filter(None, steps)), 0)
        if not step:
            return None
        if dim in array.coords:
            return Axis(float(_coordinates(array, dim).min()), step)
        centres = corner + stated * np.array([0.5, array.sizes[dim] - 0.5])
        return Axis(float(centres.min()), stated) if stated else None

    return axis(dims[0], steps[0], y, dy), axis(dims[1], steps[1], x, dx)


def _step(array: DataArray, dim: Any) -> float | None:
    if dim not in array.coords or array.sizes[dim] < 2:
        return None
    given, values = np.asarray(array[dim]), _coordinates(array, dim)
    step = float(values[-1] - values[0]) / (len(values) - 1)
    errors = np.abs(values - (values[0] + step * np.arange(len(values))))
    rounding = np.spacing(np.abs(given).max()) if given.dtype.kind == "f" else 0
    if not (step and (errors <= 0.01 * abs(step) + rounding).all()):
        raise ValueError(
            f"the coordinate {dim!r} is not evenly spaced at index {errors.argmax()}; resample it"
        )
    return step


def data_array(values: Any, place: Place, name: str) -> DataArray:
    try:
        import xarray
    except ImportError as error:
        raise ImportError("this needs xarray: pip install 'ridgecast[xarray]'") from error
    x, y = place.coordinates(values.shape)
    array = xarray.DataArray(values, {"y": y, "x": x}, ("y", "x"), name)
    if place.height_unit is not None:
        array.attrs["units"] = place.height_unit
    if place.crs is not None:
        dx, dy = place.cell_size or (1.0, 1.0)
        transform = " ".join(map(str, (x[0] - dx / 2, dx, 0.0, y[0] + dy / 2, 0.0, -dy)))
        wkt = _native.wkt(place.crs)
        notes = {"crs_wkt": wkt, "spatial_ref": wkt, "GeoTransform": transform}
        array = array.assign_coords(spatial_ref=xarray.Variable((), 0, notes))
        array.encoding["grid_mapping"] = "spatial_ref"
    return array
