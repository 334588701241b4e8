"""A `DataArray`'s coordinate system, from wherever rioxarray and the CF conventions keep it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._files import crs_text
from ._warnings import warn

if TYPE_CHECKING:
    from xarray import DataArray

_TEXTS = ("crs_wkt", "spatial_ref", "crs", "esri_pe_string")


def _stated_name(array: DataArray) -> str | None:
    name = {**array.encoding, **array.attrs}.get("grid_mapping")
    # CF also allows a list, as in "crs: x y other: lon lat".
    return None if name is None else str(name).split(":")[0].strip()


def mapping_name(array: DataArray) -> Any:
    """The coordinate that holds the grid mapping, or None. Arithmetic drops the attribute that
    names it, so any coordinate that looks like one will do."""
    if _stated_name(array) in array.coords:
        return _stated_name(array)
    marks = {"grid_mapping_name", "crs_wkt", "spatial_ref", "GeoTransform"}
    return next((name for name, own in array.coords.items() if marks & own.attrs.keys()), None)


def grid_mapping(array: DataArray) -> dict[Any, Any]:
    name = mapping_name(array)
    return {} if name is None else array.coords[name].attrs


def stated_crs(array: DataArray) -> str | None:
    """The system that the array gives as a code or as text."""
    places = (own.get(key) for own in (grid_mapping(array), array.attrs) for key in _TEXTS)
    return next(filter(None, map(crs_text, places)), None)


def described_crs(array: DataArray, unit: float) -> str | None:
    """The system of a grid mapping that has only parameters. `unit` is x's length in metres."""
    mapping, name = grid_mapping(array), _stated_name(array)
    if "grid_mapping_name" in mapping:
        values = {str(key): np.ravel(value) for key, value in mapping.items()}
        numbers = {key: own.tolist() for key, own in values.items() if own.dtype.kind in "fiu"}
        return _native.crs_of_grid_mapping(str(mapping["grid_mapping_name"]), numbers, unit)
    if name is not None and name not in array.coords:
        warn(
            f"the DataArray names the grid mapping {name!r} but does not hold it, so its coordinate "
            'system is not known; open the dataset with decode_coords="all", or pass crs'
        )
    return None


def stated_transform(array: DataArray) -> list[float] | None:
    """The geotransform in GDAL's order, from rioxarray's attribute or from rasterio's."""
    terms = grid_mapping(array).get("GeoTransform")
    if terms is None and np.size(own := array.attrs.get("transform", ())) in (6, 9):
        terms = [own[index] for index in (2, 0, 1, 5, 3, 4)]
    if terms is None:
        return None
    try:
        words = terms.replace(",", " ").split() if isinstance(terms, str) else terms
        x, dx, drift_x, y, drift_y, dy = map(float, words)
    except ValueError:
        raise ValueError(f"the DataArray's geotransform is {terms!r}; use six numbers") from None
    return [x, dx, drift_x, y, drift_y, dy]
