"""Sun and sky on a map. A `DataArray` gives a `DataArray`, and other ground a `Raster`."""

import datetime
from dataclasses import replace
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._arrays import vector
from ._geometry import Device
from ._ground_input import GroundInput, Stored

Time = datetime.datetime | str


class Sun(NamedTuple):
    """Degrees clockwise from north, and above the horizontal."""

    bearing: float
    elevation: float


def _location(location: ArrayLike | None) -> tuple[float, ...] | None:
    return None if location is None else vector("location", location, 2)


def _moment(time: Time) -> str:
    if isinstance(time, str):
        return time
    if not isinstance(time, datetime.datetime) or time.utcoffset() is None:
        raise ValueError(f"time is {time!r}; use a datetime with a time zone, or text")
    return time.astimezone(datetime.timezone.utc).strftime("%Y-%m-%d %H:%M:%S UTC")


def _land(ground: Stored, sea_level: float | None) -> GroundInput:
    land = GroundInput.of_stored(ground)
    if sea_level is None:
        return land
    return replace(land, heights=_native.flooded(land.heights, sea_level))


def sun_at(time: Time, location: ArrayLike) -> Sun:
    """Where the sun is seen from (longitude, latitude).

    >>> round(sun_at("2026-06-21 12:00 UTC", (0, 51.5)).elevation)
    62
    """
    return Sun(*_native.sun_at(None, _location(location), _moment(time)))


def sunlit(
    ground: Stored,
    sun: ArrayLike | None = None,
    *,
    time: Time | None = None,
    location: ArrayLike | None = None,
    sea_level: float | None = None,
    device: Device = "cpu",
) -> Any:
    """1 for sun and 0 for shade, with the sun at (bearing, elevation) or where it is at a `time`.

    A map without a coordinate system needs a `location` for that.

    >>> import ridgecast
    >>> sunlit(ridgecast.HeightMap([[0, 0, 0, 0, 2.5]] * 2), sun=(90, 45)).values[0].tolist()
    [1.0, 1.0, 0.0, 0.0, 1.0]
    """
    land = _land(ground, sea_level)
    if time is not None and sun is None:
        sun = _native.sun_at(land.heights, _location(location), _moment(time))
    elif sun is None or time is not None:
        raise TypeError("give either sun or time")
    return land.result(_native.sunlit(land.heights, vector("sun", sun, 2), device), "sunlit")


def sun_hours(
    ground: Stored,
    date: datetime.date | str,
    *,
    until: datetime.date | str | None = None,
    step: float = 10,
    location: ArrayLike | None = None,
    sea_level: float | None = None,
    device: Device = "cpu",
) -> Any:
    """The hours of sun on a date, from shadows cast every `step` minutes.

    With `until`, they are summed from that date to this one, both included.
    """
    land, ends = _land(ground, sea_level), (date, date if until is None else until)
    days = [day if isinstance(day, str) else day.isoformat()[:10] for day in ends]
    hours = _native.sun_hours(land.heights, _location(location), days, step, device)
    return land.result(hours, "sun_hours")


def sky_view(ground: Stored, *, sea_level: float | None = None, device: Device = "cpu") -> Any:
    """The share of an evenly bright sky's light that reaches a level surface at each sample."""
    land = _land(ground, sea_level)
    return land.result(_native.sky_view(land.heights, device), "sky_view")
