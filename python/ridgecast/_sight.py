"""Sight lines, viewsheds and horizons.

Ground is a `Terrain`, a `HeightField`, a `HeightMap`, a `MapFile` or a `DataArray`. Positions are (x, y) in its
own coordinates, and heights count metres above it. A map with a coordinate system gets the Earth's
curvature, less the share `refraction`, unless `flat` is set. By default that share is 1/7 on the
Earth, and 0 on any other body.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Flags, Floats, Rows, batch_shape, numbers, rows, scalars, vector, whole
from ._ground_input import AnyGround, GroundInput, Stored
from ._picture import Picture, pixels_of
from ._results import Result, unpacked
from ._sites import Sites

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SightOptions(TypedDict, total=False):
    """The keywords that all sight lines, viewsheds and horizons take."""

    sea_level: float | None
    """Puts water at these metres over holes, over lower ground and around the map."""
    screens: Stored | None
    """A surface model on the same grid. It blocks sight, but sites still stand on the ground."""
    screen_heights: Stored | None
    """The same as heights above the ground, as in a canopy height model."""
    observer_above_sea: bool
    """Counts the observers' heights from sea level."""
    target_above_sea: bool


class Sight(NamedTuple):
    observer_height: float
    target_height: float
    refraction: float | None
    flat: bool
    radius: float | None = None
    frequency: float | None = None
    sector: tuple[float, ...] | None = None
    vertical_limits: tuple[float, ...] | None = None
    crop: bool = False
    observer_above_sea: bool = False
    target_above_sea: bool = False


def prepared(ground: AnyGround, sight: Sight, options: SightOptions) -> tuple[GroundInput, Sight]:
    for name in options.keys() - SightOptions.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {name!r}")
    cover = options.get("sea_level"), options.get("screens"), options.get("screen_heights")
    return GroundInput.of(ground).covered(*cover), sight._replace(
        observer_above_sea=options.get("observer_above_sea", False),
        target_above_sea=options.get("target_above_sea", False),
    )


def _pair(name: str, value: ArrayLike | None) -> tuple[float, ...] | None:
    return None if value is None else vector(name, value, 2)


def _own(sites: ArrayLike | Sites, field: str, default: ArrayLike | None) -> NDArray[Any]:
    """The sites' own values where they have them, and otherwise the default. None is NaN."""
    usual = numbers(field, np.nan if default is None else default)
    if not isinstance(sites, Sites):
        return usual
    return np.where(np.isnan(getattr(sites, field)), usual, getattr(sites, field))


def _positions(name: str, sites: ArrayLike | Sites) -> Rows:
    return rows(name, sites.position if isinstance(sites, Sites) else sites, 2)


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
    bearing: Floats
    """Of the target, in degrees clockwise from the map's north."""


@dataclass(frozen=True, eq=False)
class PathProfile(Result):
    """The surface under a line, which is straight between these points. In a hole, z is NaN."""

    distance: Floats
    point: Floats


@dataclass(frozen=True, eq=False)
class Viewsheds:
    """What many observers see. Areas are in square metres."""

    counts: Any
    """As `count_observers` gives them."""
    area: Floats
    """What each observer sees."""
    best: NDArray[np.int64]
    """The observers that together see the most, in the order in which they were chosen."""
    added_area: Floats
    """What each of those adds to the ones before."""
    which: Any
    """For each sample, an index into `combinations`; None unless it was asked for."""
    combinations: list[list[int]]
    """The observers that see the samples with each index."""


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
    observers: ArrayLike | Sites,
    targets: ArrayLike | Sites,
    *,
    observer_height: ArrayLike = 2,
    target_height: ArrayLike = 0,
    frequency: ArrayLike | None = None,
    refraction: float | None = None,
    flat: bool = False,
    **options: Unpack[SightOptions],
) -> SightLines:
    """Looks from observers to targets. All arrays broadcast. `frequency` is in hertz.

    >>> import ridgecast
    >>> ridge = ridgecast.HeightMap([[0, 0, 9, 0, 0]] * 2)
    >>> sight_lines(ridge, (0, 0), (4, 0), target_height=[0, 50]).visible.tolist()
    [False, True]
    """
    ends = line_rows(observers, targets, observer_height, target_height, frequency)
    land, sight = prepared(ground, Sight(0, 0, refraction, flat), options)
    table = _native.sight_lines(land, batch_shape(*ends), ends, sight)
    land.report()
    return SightLines(**unpacked(table))


def line_rows(
    observers: ArrayLike | Sites,
    targets: ArrayLike | Sites,
    observer_height: ArrayLike,
    target_height: ArrayLike,
    frequency: ArrayLike | None,
) -> tuple[Rows, ...]:
    return (
        _positions("observers", observers),
        _positions("targets", targets),
        scalars("observer_height", _own(observers, "height", observer_height)),
        scalars("target_height", _own(targets, "height", target_height)),
        scalars("frequency", _own(observers, "frequency", frequency)),
    )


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
    **options: Unpack[SightOptions],
) -> Picture:
    """Draws the ground under one sight line, with any Fresnel zone."""
    sight = Sight(observer_height, target_height, refraction, flat, frequency=frequency)
    land, sight = prepared(ground, sight, options)
    ends = vector("observer", observer, 2), vector("target", target, 2)
    return Picture(pixels_of(_native.plot_profile(land, ends, sight)))


def path_profile(
    ground: AnyGround,
    observer: ArrayLike,
    target: ArrayLike,
    *,
    flat: bool = False,
    **options: Unpack[SightOptions],
) -> PathProfile:
    """The surface under one sight line, with a point wherever the line crosses an edge."""
    land, sight = prepared(ground, Sight(0, 0, None, flat), options)
    ends = vector("observer", observer, 2), vector("target", target, 2)
    table = _native.path_profile(land, ends, sight)
    land.report()
    return PathProfile(**table)


def viewshed(
    ground: AnyGround,
    observer: ArrayLike,
    *,
    observer_height: float = 2,
    target_height: float = 0,
    radius: float | None = None,
    sector: ArrayLike | None = None,
    vertical_limits: ArrayLike | None = None,
    crop: bool = False,
    refraction: float | None = None,
    flat: bool = False,
    **options: Unpack[SightOptions],
) -> Any:
    """1 for each sample that the observer sees, 0 if hidden, and NaN if unknown or past `radius`.

    A `DataArray` gives a `DataArray`, and other ground a `Raster`. A terrain needs a radius.
    `sector` is the first and last bearing, and `vertical_limits` the lowest and highest angle, in
    degrees. `crop` keeps only the square around the radius.

    >>> import ridgecast
    >>> viewshed(ridgecast.HeightMap([[0, 0, 9, 0, 0]] * 2), (0, 0)).values[0].tolist()
    [1.0, 1.0, 1.0, 0.0, 0.0]
    """
    limits = _pair("sector", sector), _pair("vertical_limits", vertical_limits)
    sight = Sight(observer_height, target_height, refraction, flat, radius, None, *limits, crop)
    (land, sight), eye = prepared(ground, sight, options), vector("observer", observer, 2)
    return land.result(_native.viewshed(land, eye, sight), "viewshed", eye)


def least_visible_height(
    ground: AnyGround,
    observer: ArrayLike,
    *,
    observer_height: float = 2,
    radius: float | None = None,
    sector: ArrayLike | None = None,
    crop: bool = False,
    refraction: float | None = None,
    flat: bool = False,
    **options: Unpack[SightOptions],
) -> Any:
    """The least target height in metres that is visible at each sample. Returns as `viewshed`."""
    sight = Sight(
        observer_height, 0, refraction, flat, radius, sector=_pair("sector", sector), crop=crop
    )
    (land, sight), eye = prepared(ground, sight, options), vector("observer", observer, 2)
    heights = _native.least_visible_height(land, eye, sight)
    return land.result(heights, "least_visible_height", eye)


def observer_rows(
    observers: ArrayLike | Sites,
    observer_height: ArrayLike,
    radius: ArrayLike | None = None,
    sector: ArrayLike | None = None,
    vertical_limits: ArrayLike | None = None,
) -> Rows:
    """A flat list of x, y, height, radius, sector, vertical limits and frequency."""
    limits = {"sector": sector, "vertical_limits": vertical_limits}
    parts = (
        _positions("observers", observers),
        scalars("observer_height", _own(observers, "height", observer_height)),
        scalars("radius", _own(observers, "radius", radius)),
        *(
            rows(name, _own(observers, name, [np.nan] * 2 if given is None else given), 2)
            for name, given in limits.items()
        ),
        scalars("frequency", np.nan),
    )
    shape = batch_shape(*parts)
    columns = [np.broadcast_to(own, (*shape, own.shape[-1])) for _, own in parts]
    return rows("observers", np.concatenate(columns, axis=-1).reshape(-1, 9), 9)


def shared_radius(radius: ArrayLike | None) -> float | None:
    """The radius of all observers, if they have the same one."""
    return None if radius is None or np.ndim(radius) else float(numbers("radius", radius))


def _marks(eyes: Rows) -> list[tuple[float, ...]]:
    return [tuple(position) for position in eyes.array[:, :2].tolist()]


def count_observers(
    ground: AnyGround,
    observers: ArrayLike | Sites,
    *,
    observer_height: ArrayLike = 2,
    target_height: float = 0,
    radius: ArrayLike | None = None,
    sector: ArrayLike | None = None,
    vertical_limits: ArrayLike | None = None,
    crop: bool = False,
    refraction: float | None = None,
    flat: bool = False,
    **options: Unpack[SightOptions],
) -> Any:
    """How many of the observers see each sample. Returns as `viewshed` does.

    Each observer may have its own height, radius, sector and vertical limits.
    """
    eyes = observer_rows(observers, observer_height, radius, sector, vertical_limits)
    sight = Sight(0, target_height, refraction, flat, shared_radius(radius), crop=crop)
    land, sight = prepared(ground, sight, options)
    return land.result(_native.count_observers(land, eyes, sight, None), "observers", *_marks(eyes))


def viewsheds(
    ground: AnyGround,
    observers: ArrayLike | Sites,
    *,
    best: int = 0,
    which: bool = False,
    observer_height: ArrayLike = 2,
    target_height: float = 0,
    radius: ArrayLike | None = None,
    sector: ArrayLike | None = None,
    vertical_limits: ArrayLike | None = None,
    crop: bool = False,
    refraction: float | None = None,
    flat: bool = False,
    **options: Unpack[SightOptions],
) -> Viewsheds:
    """`count_observers`, with the area that each observer sees.

    `best` greedily chooses so many that together see the most, and `which` tells who sees each sample.

    >>> import ridgecast
    >>> ridge = ridgecast.HeightMap([[0, 0, 9, 0, 0, 0]] * 2)
    >>> seen = viewsheds(ridge, [(0, 0), (1, 0), (5, 0)], best=2)
    >>> seen.area.tolist(), seen.best.tolist()
    ([6.0, 6.0, 8.0], [2, 0])
    """
    eyes = observer_rows(observers, observer_height, radius, sector, vertical_limits)
    sight = Sight(0, target_height, refraction, flat, shared_radius(radius), crop=crop)
    land, sight = prepared(ground, sight, options)
    counts, areas, chosen, combined = _native.viewsheds(
        land, eyes, sight, whole("best", best, 0, 2**31), which
    )
    return Viewsheds(
        land.result(counts, "observers", *_marks(eyes)),
        np.array(areas),
        np.array([observer for observer, _ in chosen], np.int64),
        np.array([area for _, area in chosen]),
        land.result(combined[0], "combinations", *_marks(eyes)) if combined else None,
        combined[1] if combined else [],
    )


def horizon(
    ground: AnyGround,
    observer: ArrayLike,
    bearings: ArrayLike = range(360),
    *,
    observer_height: float = 2,
    radius: float | None = None,
    refraction: float | None = None,
    flat: bool = False,
    **options: Unpack[SightOptions],
) -> Horizon:
    """The horizon along bearings, which are degrees clockwise from the map's north."""
    ways = scalars("bearings", numbers("bearings", bearings).ravel())
    land, sight = prepared(ground, Sight(observer_height, 0, refraction, flat, radius), options)
    table = _native.horizon(land, vector("observer", observer, 2), ways, sight)
    land.report()
    return Horizon(ways.array[:, 0].astype(np.float64), **table)
