"""LiDAR, height probes and depth cameras."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    ALL_LAYERS,
    Flags,
    Floats,
    Indices,
    batch_shape,
    numbers,
    scalars,
    size_pair,
    whole,
    wholes,
)
from ._files import PathLike
from ._geometry import Device, Geometry, filter_of, handle_of
from ._ground import HeightField
from ._pose import PoseLike, pose_rows
from ._results import Result
from ._scene import Scene


@dataclass(frozen=True)
class Sensor:
    """Beams in rings of equally many columns. Unturned, it has x forward, y left and z up.

    Make one with the methods below, which all take these keywords: `min_range` and `max_range` in
    metres (0 and 100), the standard deviation `noise` with its `seed`, and `rate` in hertz.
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

    def __post_init__(self) -> None:
        whole("seed", self.seed, 0, 2**64 - 1)
        _native.sensor_size(self)

    @classmethod
    def lidar(
        cls, elevations: ArrayLike | None = None, azimuth_step: float = 360 / 2048, **options: Any
    ) -> "Sensor":
        """A spinning LiDAR with a ring for each elevation: by default 64, over +-22.5 degrees."""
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
        """A pinhole camera of (width, height) pixels, with a horizontal field of view in degrees."""
        return cls("depth_camera", (), size_pair("image_size", image_size), fov, **options)

    @property
    def shape(self) -> tuple[int, int]:
        """Rings and columns."""
        columns, rings = _native.sensor_size(self)
        return rings, columns


@dataclass(frozen=True, eq=False)
class Scans(Result):
    """What each beam met. The batch's shape ends in rings and columns. A miss is NaN."""

    range: Floats
    position: Floats
    time: Floats
    instance: Indices
    _coordinates: tuple[Any, str | None] = field(repr=False)

    @property
    def hit(self) -> Flags:
        return ~np.isnan(self.range)

    @property
    def points(self) -> Floats:
        """The positions of all hits, in one flat list."""
        return self.position[self.hit]

    def write(self, path: PathLike) -> int:
        """Writes the hits as .ply, .las, .npy or .csv, and gives their number."""
        rings, columns = (1, 1, *self.shape)[-2:]
        values = np.stack([self.range, self.time, self.instance], axis=-1)
        beams = np.concatenate([self.position, values], axis=-1).reshape(
            -1, max(rings * columns, 1), 6
        )
        return _native.write_points(path, beams, max(columns, 1), *self._coordinates)


class Scanning(NamedTuple):
    is_moving: bool
    above_ground: bool
    sensor_frame: bool
    device: str


def scan(
    geometry: Geometry,
    sensor: Sensor,
    poses: PoseLike,
    times: ArrayLike | None = None,
    *,
    trajectory: bool = False,
    above_ground: bool = False,
    sensor_frame: bool = False,
    layers: int = ALL_LAYERS,
    exclude_group: ArrayLike | None = None,
    exclude_instances: ArrayLike = (),
    device: Device = "cpu",
) -> Scans:
    """One scan from each pose. `times` and `exclude_group` broadcast with the poses.

    Noise depends only on the seed, the beam and the time, which by default counts the poses from 0.
    With `trajectory`, the poses are one sensor's path instead, along which it scans at its rate.
    `above_ground` counts each pose's z from the top surface there.

    >>> import ridgecast
    >>> floor = ridgecast.HeightField([[0, 0], [0, 0]], cell_size=100)
    >>> lidar = Sensor.lidar([-30, 10], azimuth_step=90)
    >>> scans = scan(floor, lidar, [[50, 50, 1], [50, 50, 2]])
    >>> scans.shape, scans.range[:, :, 0].round(9).tolist()
    ((2, 2, 4), [[2.0, nan], [4.0, nan]])
    """
    handle, placed = handle_of("geometry", geometry), pose_rows("poses", poses)
    if not isinstance(sensor, Sensor):
        raise TypeError(f"sensor must be a Sensor, but is {type(sensor).__name__}")
    given = -1 if exclude_group is None else exclude_group
    groups = scalars("exclude_group", wholes("exclude_group", given, -1, 2**32 - 1))
    if times is None:
        shape = batch_shape(placed, groups)
        times = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    moments = scalars("times", times)
    shape = batch_shape(placed, moments, groups)
    if trajectory and (len(shape) != 1 or groups.array.size != 1):
        raise ValueError("a trajectory is a flat list of poses, with one group to exclude at most")
    table = _native.scan(
        handle,
        sensor,
        (shape, placed, moments, groups),
        filter_of({"layers": layers, "exclude_instances": exclude_instances}),
        Scanning(bool(trajectory), bool(above_ground), bool(sensor_frame), device),
    )
    return Scans(**table, _coordinates=_coordinates(Scene() if sensor_frame else geometry))


def _coordinates(geometry: Geometry) -> tuple[Any, str | None]:
    crs = geometry.crs if isinstance(geometry, Scene) else None
    if isinstance(geometry, HeightField) and geometry._place is not None:
        crs = geometry._place.crs
    return geometry._handle.frame(), crs
