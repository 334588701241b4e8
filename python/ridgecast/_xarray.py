"""Georeferenced `DataArray`s, as rioxarray and the CF conventions lay them out."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._arrays import Heights, grid
from ._files import crs_text
from ._place import Place

if TYPE_CHECKING:
    from xarray import DataArray

_EAST = ("x", "lon", "longitude", "easting")
_NORTH = ("y", "lat", "latitude", "northing")
_UNITS = {"ft": "ft", "foot": "ft", "feet": "ft", "us survey foot": "us-ft", "us-ft": "us-ft"}
_UNITS |= {"dm": "dm", "cm": "cm", "mm": "mm"}


def is_data_array(value: object) -> bool:
    return "xarray" in sys.modules and isinstance(value, sys.modules["xarray"].DataArray)


@dataclass(frozen=True)
class Layout:
    """How a `DataArray` is turned to have the north row and the west column first."""

    source: DataArray
    dims: tuple[Any, Any]
    """North, then east."""
    steps: tuple[int, int]

    @classmethod
    def of(cls, array: DataArray) -> Layout:
        def named(names: tuple[str, ...]) -> Any:
            return next((dim for dim in array.dims if str(dim).lower() in names), None)

        dims = named(_NORTH), named(_EAST)
        if None in dims and array.ndim >= 2:
            dims = array.dims[-2], array.dims[-1]
        if None in dims or array.size != array.sizes[dims[0]] * array.sizes[dims[1]]:
            raise ValueError(f"the DataArray has the sizes {dict(array.sizes)}; select one map")
        north, east = (_step(array, dim) for dim in dims)
        return cls(array, dims, (-1 if (north or 0) > 0 else 1, -1 if (east or 0) < 0 else 1))

    def heights(self) -> Heights:
        array = self.source.transpose(..., *self.dims)
        values = np.asarray(array).reshape(array.shape[-2:])[:: self.steps[0], :: self.steps[1]]
        is_hole = np.isin(values, self._fill_values())
        scale, offset = (array.attrs.get(*key) for key in (("scale_factor", 1), ("add_offset", 0)))
        if (scale, offset) != (1, 0):
            values = values * float(scale) + float(offset)
        return grid("heights", np.ma.masked_array(values, is_hole) if is_hole.any() else values)

    def _fill_values(self) -> list[Any]:
        marks = (self.source.attrs.get(key) for key in ("_FillValue", "missing_value", "nodata"))
        return [value for mark in marks if mark is not None for value in np.ravel(mark)]

    def place(self) -> Place:
        array, mapping = self.source, self._grid_mapping()
        crs = crs_text(
            mapping.get("crs_wkt") or mapping.get("spatial_ref") or array.attrs.get("crs")
        )
        if crs is None and str(self.dims[1]).lower() in ("lon", "longitude"):
            crs = "EPSG:4326"
        unit = _UNITS.get(str(array.attrs.get("units")).lower())
        steps = [_step(array, dim) for dim in self.dims[::-1]]
        if not any(steps):
            return Place(crs=crs, height_unit=unit)
        cell = [abs(step or next(filter(None, steps))) for step in steps]
        # Prefer the cell size that the file states, since differences of coordinates are rounded.
        stated = [abs(float(term)) for term in mapping.get("GeoTransform", "").split()[1::4]]
        if len(stated) == 2 and np.allclose(stated, cell, rtol=1e-6, atol=0):
            cell = stated
        return Place(
            tuple(cell), tuple(float(array[dim].min()) for dim in self.dims[::-1]), crs, unit
        )

    def _mapping_name(self) -> str:
        notes = {**self.source.encoding, **self.source.attrs}
        return str(notes.get("grid_mapping", "spatial_ref"))

    def _grid_mapping(self) -> dict[Any, Any]:
        mapping = self.source.coords.get(self._mapping_name())
        return {} if mapping is None else mapping.attrs

    def like_source(self, values: Heights, name: str) -> DataArray:
        """`values` on the source's own dimensions and coordinates."""
        turned = self.source.transpose(..., *self.dims)
        data = values[:: self.steps[0], :: self.steps[1]].reshape(turned.shape).copy()
        array = type(turned)(data, turned.coords, turned.dims, name).transpose(*self.source.dims)
        if "crs" in turned.attrs:
            array.attrs["crs"] = turned.attrs["crs"]
        if self._grid_mapping():
            array.encoding["grid_mapping"] = self._mapping_name()
        return array


def _step(array: DataArray, dim: Any) -> float | None:
    if dim not in array.coords or array.sizes[dim] < 2:
        return None
    given = np.asarray(array[dim])
    values = given.astype(np.float64)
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
