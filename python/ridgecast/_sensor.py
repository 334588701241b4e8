"""LiDARs, height probes and depth cameras.

Stored pickles name `Sensor` in this module and hold its fields, so none of those may be renamed.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import batch_shape, numbers, rows, scalars, size_pair, vector, whole

SensorPreset = Literal["vlp-16", "hdl-32e", "os1-64", "os0-128", "mid-360-like"]


@dataclass(frozen=True)
class Sensor:
    """Beams in rings of equally many columns. Unturned, it has x forward, y left and z up.

    Make one with the methods below, which all take these keywords: `min_range` and `max_range` in
    metres (0 and 100), the standard deviation `noise`, the share `dropout` of readings that are
    lost, the `seed` of those two, and `rate` in hertz.
    """

    kind: str
    elevations: tuple[float, ...] = field(repr=False)
    grid: tuple[int, int]
    step: float
    min_range: float = 0
    max_range: float = 100
    noise: float = 0
    seed: int = 0
    rate: float | None = None
    dropout: float = 0
    sector: tuple[float, ...] | None = None
    intrinsics: tuple[float, ...] | None = None
    planar: bool = False
    _beams: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        whole("seed", self.seed, 0, 2**64 - 1)
        if self.sector is not None:
            object.__setattr__(self, "sector", vector("sector", self.sector, 2))
        if self.intrinsics is not None:
            given = numbers("intrinsics", self.intrinsics)
            if given.shape == (3, 3) and given[[0, 1, 2, 2, 2], [1, 0, 0, 1, 2]].tolist() == [
                0,
                0,
                0,
                0,
                1,
            ]:
                given = given[[0, 1, 0, 1], [0, 1, 2, 2]]
            object.__setattr__(self, "intrinsics", vector("intrinsics", given, 4))
        _native.sensor_size(self)

    @classmethod
    def lidar(
        cls, elevations: ArrayLike | None = None, azimuth_step: float = 360 / 2048, **options: Any
    ) -> "Sensor":
        """A spinning LiDAR with a ring for each elevation: by default 64, over +-22.5 degrees.

        It spins counter-clockwise from straight ahead, or with `sector=(first, last)` from the one
        azimuth to the other. So `sector=(0, -360)` is a whole turn clockwise.
        """
        usual = _native.defaults()
        lowest, highest = usual["elevation_range"]
        even = np.linspace(lowest, highest, usual["channels"])
        given = even if elevations is None else elevations
        rings = tuple(map(float, numbers("elevations", given).ravel()))
        return cls("lidar", rings, (0, 0), azimuth_step, **options)

    @classmethod
    def probes(
        cls, grid: tuple[int, int] = (17, 11), spacing: float = 0.1, **options: Any
    ) -> "Sensor":
        """A level grid that looks straight down: (forward, sideways) probes."""
        return cls("probes", (), size_pair("grid", grid), spacing, **options)

    @classmethod
    def depth_camera(
        cls, image_size: tuple[int, int] = (640, 480), fov: float = 90, **options: Any
    ) -> "Sensor":
        """A pinhole camera of (width, height) pixels, with a horizontal field of view in degrees.

        `intrinsics` replaces `fov` with (fx, fy, cx, cy) or a 3 x 3 matrix, as OpenCV has them. With
        `planar=True` it reads depth along its axis, and its ranges are a near and a far plane.
        """
        return cls("depth_camera", (), size_pair("image_size", image_size), fov, **options)

    @classmethod
    def beams(
        cls,
        directions: ArrayLike,
        origins: ArrayLike = (0, 0, 0),
        times: ArrayLike = 0,
        **options: Any,
    ) -> "Sensor":
        """Any pattern. The arguments broadcast to (rings, columns) beams, or to a single ring.

        `times` are the seconds from the start of a scan to each beam's firing.

        >>> Sensor.beams([0, 0, -1], origins=[[0.2, 0.1, 0], [0.2, -0.1, 0]]).shape
        (1, 2)
        """
        parts = (
            rows("origins", origins, 3),
            rows("directions", directions, 3),
            scalars("times", times),
        )
        shape = batch_shape(*parts)
        if len(shape) > 2:
            raise ValueError(f"the beams have the shape {shape}; use (rings, columns) or (beams,)")
        columns = [np.broadcast_to(array, (*shape, array.shape[-1])) for _, array in parts]
        table = np.concatenate(columns, axis=-1).astype("<f8").tobytes()
        rings, width = (1, 1, *shape)[-2:]
        return cls("beams", (), (width, rings), 0, _beams=table, **options)

    @classmethod
    def preset(cls, name: SensorPreset, **options: Any) -> "Sensor":
        """A real LiDAR with its nominal angles and range, at 10 Hz. The Mid-360 is an approximation.

        >>> Sensor.preset("vlp-16", noise=0.03).shape
        (16, 1800)
        """
        (least, most), rate = _native.preset_settings(name)
        usual: dict[str, Any] = {"min_range": least, "max_range": most, "rate": rate}
        return cls(name, (), (0, 0), 0, **usual | options)

    @property
    def shape(self) -> tuple[int, int]:
        """Rings and columns."""
        columns, rings = _native.sensor_size(self)
        return rings, columns


def checked_sensor(sensor: Sensor) -> Sensor:
    if not isinstance(sensor, Sensor):
        raise TypeError(f"sensor must be a Sensor, but is {type(sensor).__name__}")
    return sensor
