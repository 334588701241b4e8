"""Sight lines, viewsheds and horizons.

Ground is a `Terrain`, a `HeightField`, a `HeightMap` or a `DataArray`. Positions are (x, y) in its
own coordinates, and heights count metres above it. A map with a coordinate system gets the Earth's
curvature, less the share `refraction`, unless `flat` is set. By default that share is 1/7 on the
Earth, and 0 on any other body.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Flags, Floats, Rows, batch_shape, numbers, rows, scalars, vector
from ._ground_input import AnyGround, GroundInput
from ._picture import Picture, pixels_of
from ._results import Result, unpacked


class Sight(NamedTuple):
    observer_height: float
    target_height: float
    refraction: float | None
    flat: bool
    radius: float | None = None
    frequency: float | None = None


@dataclass(frozen=True, eq=False)
class SightLines(Result):
    """A line that crosses a hole, with nothing known to block it, is neither visible nor hidden."""

    visible: Flags
    hidden: Flags
    distance: Floats
    clearance: Floats
    """The lowest local minimum of the line's height above the ground, or NaN."""
    blocker: Floats
    """Where the line first goes into the ground, or NaN."""
    fresnel: Floats
    """With a frequency, the least share of the first Fresnel zone's radius that is clear."""


@dataclass(frozen=True, eq=False)
class Horizon(Result):
    """The ground that stands highest along each bearing, or NaN where there is none."""

    bearing: Floats
    elevation: Floats
    """In degrees."""
    distance: Floats
    point: Floats


def sight_lines(
    ground: AnyGround,
    observers: ArrayLike,
    targets: ArrayLike,
    *,
    observer_height: ArrayLike = 2,
    target_height: ArrayLike = 0,
    frequency: float | None = None,
    refraction: float | None = None,
    flat: bool = False,
) -> SightLines:
    """Looks from observers to targets. Positions and heights broadcast. `frequency` is in hertz.

    >>> import ridgecast
    >>> ridge = ridgecast.HeightMap([[0, 0, 9, 0, 0]] * 2)
    >>> sight_lines(ridge, (0, 0), (4, 0), target_height=[0, 50]).visible.tolist()
    [False, True]
    """
    ends = (
        rows("observers", observers, 2),
        rows("targets", targets, 2),
        scalars("observer_height", observer_height),
        scalars("target_height", target_height),
    )
    sight, land = Sight(0, 0, refraction, flat, frequency=frequency), GroundInput.of(ground)
    return SightLines(**unpacked(_native.sight_lines(land.native, batch_shape(*ends), ends, sight)))


def plot_profile(
    ground: AnyGround,
    observer: ArrayLike,
    target: ArrayLike,
    *,
    observer_height: float = 2,
    target_height: float = 0,
    frequency: float | None = None,
    refraction: float | None = None,
    flat: bool = False,
) -> Picture:
    """Draws the ground under one sight line, with any Fresnel zone."""
    sight = Sight(observer_height, target_height, refraction, flat, frequency=frequency)
    ends = vector("observer", observer, 2), vector("target", target, 2)
    return Picture(pixels_of(_native.plot_profile(GroundInput.of(ground).native, ends, sight)))


def viewshed(
    ground: AnyGround,
    observer: ArrayLike,
    *,
    observer_height: float = 2,
    target_height: float = 0,
    radius: float | None = None,
    refraction: float | None = None,
    flat: bool = False,
) -> Any:
    """1 for each sample that the observer sees, 0 if hidden, and NaN if unknown or past `radius`.

    A `DataArray` gives a `DataArray`, and other ground a `Raster`. A terrain needs a radius.

    >>> import ridgecast
    >>> viewshed(ridgecast.HeightMap([[0, 0, 9, 0, 0]] * 2), (0, 0)).values[0].tolist()
    [1.0, 1.0, 1.0, 0.0, 0.0]
    """
    land, eye = GroundInput.of(ground), vector("observer", observer, 2)
    sight = Sight(observer_height, target_height, refraction, flat, radius)
    return land.result(_native.viewshed(land.native, eye, sight), "viewshed", eye)


def least_visible_height(
    ground: AnyGround,
    observer: ArrayLike,
    *,
    observer_height: float = 2,
    radius: float | None = None,
    refraction: float | None = None,
    flat: bool = False,
) -> Any:
    """The least target height in metres that is visible at each sample. Returns as `viewshed`."""
    land, eye = GroundInput.of(ground), vector("observer", observer, 2)
    sight = Sight(observer_height, 0, refraction, flat, radius)
    heights = _native.least_visible_height(land.native, eye, sight)
    return land.result(heights, "least_visible_height", eye)


def observer_rows(observers: ArrayLike, observer_height: ArrayLike) -> Rows:
    """A flat list of x, y and height."""
    parts = rows("observers", observers, 2), scalars("observer_height", observer_height)
    shape = batch_shape(*parts)
    columns = [np.broadcast_to(own, (*shape, own.shape[-1])) for _, own in parts]
    return rows("observers", np.concatenate(columns, axis=-1).reshape(-1, 3), 3)


def count_observers(
    ground: AnyGround,
    observers: ArrayLike,
    *,
    observer_height: ArrayLike = 2,
    target_height: float = 0,
    radius: float | None = None,
    refraction: float | None = None,
    flat: bool = False,
) -> Any:
    """How many of the observers see each sample. Returns as `viewshed` does."""
    land, eyes = GroundInput.of(ground), observer_rows(observers, observer_height)
    sight = Sight(0, target_height, refraction, flat, radius)
    counts = _native.count_observers(land.native, eyes, sight)
    return land.result(counts, "observers", *map(tuple, eyes.array[:, :2].tolist()))


def horizon(
    ground: AnyGround,
    observer: ArrayLike,
    bearings: ArrayLike = range(360),
    *,
    observer_height: float = 2,
    radius: float | None = None,
    refraction: float | None = None,
    flat: bool = False,
) -> Horizon:
    """The horizon along bearings, which are degrees clockwise from the map's north."""
    ways = scalars("bearings", numbers("bearings", bearings).ravel())
    sight, eye = (
        Sight(observer_height, 0, refraction, flat, radius),
        vector("observer", observer, 2),
    )
    table = _native.horizon(GroundInput.of(ground).native, eye, ways, sight)
    return Horizon(ways.array[:, 0].astype(np.float64), **table)
