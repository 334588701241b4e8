"""Scans, and their files."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import ALL_LAYERS, Flags, Floats, Indices, batch_shape, numbers, scalars, wholes
from ._files import PathLike, warn_about
from ._geometry import Device, Geometry, filter_of, handle_of
from ._ground import HeightField
from ._pose import Pose, PoseLike, pose_rows
from ._results import Result
from ._scene import Scene

# Stored pickles look for `Sensor` in this module.
from ._sensor import Sensor, checked_sensor


@dataclass(frozen=True, eq=False)
class Scans(Result):
    """What each beam met. The batch's shape ends in rings and columns. A miss is NaN."""

    range: Floats
    position: Floats
    time: Floats
    instance: Indices
    _coordinates: tuple[Any, str | None] = field(repr=False)
    intensity: NDArray[np.float32] | None = None
    label: Indices | None = None

    @property
    def hit(self) -> Flags:
        return ~np.isnan(self.range)

    @property
    def points(self) -> Floats:
        """The positions of all hits, in one flat list."""
        return self.position[self.hit]

    def write(self, path: PathLike, *, float32: bool = False) -> int:
        """Writes the hits as .ply, .pcd, .las, .npy, .csv or KITTI's .bin, and gives their number.

        Older versions of PCL need `float32` in a PLY.
        """
        rings, columns = (1, 1, *self.shape)[-2:]
        extras = [
            np.zeros(self.shape) if own is None else own for own in (self.intensity, self.label)
        ]
        values = np.stack([self.range, self.time, self.instance, *extras], axis=-1)
        beams = np.concatenate([self.position, values], axis=-1, dtype=np.float64).reshape(
            -1, max(rings * columns, 1), 8
        )
        options = bool(float32), self.intensity is not None, self.label is not None
        return _native.write_points(path, beams, max(columns, 1), options, *self._coordinates)


class Scanning(NamedTuple):
    is_moving: bool
    above_ground: bool
    is_bare: bool
    sensor_frame: bool
    reflectivities: list[float] | None
    labels: list[int] | None
    device: str


def scan(
    geometry: Geometry,
    sensor: Sensor,
    poses: PoseLike,
    times: ArrayLike | None = None,
    *,
    trajectory: bool = False,
    above_ground: bool | Literal["bare"] = False,
    sensor_frame: bool = False,
    layers: int = ALL_LAYERS,
    exclude_group: ArrayLike | None = None,
    exclude_instances: ArrayLike = (),
    environment: ArrayLike | None = None,
    reflectivity: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    device: Device = "cpu",
) -> Scans:
    """One scan from each pose. `times`, `exclude_group` and `environment` broadcast with the poses.

    Noise depends only on the seed, the beam and the time, which by default counts the poses from 0.
    Poses that share a time each get their own. With `trajectory`, the poses are one sensor's path
    instead, along which it scans at its rate. `above_ground` counts each pose's z from the top
    surface there, or if it is "bare" from the ground under any trees and roofs.

    `reflectivity` and `labels` have a value for each instance, by its number, or one for all. The
    first gives points an `intensity`, which is that times the cosine of incidence.

    >>> import ridgecast
    >>> floor = ridgecast.HeightField([[0, 0], [0, 0]], cell_size=100)
    >>> lidar = Sensor.lidar([-30, 10], azimuth_step=90)
    >>> scans = scan(floor, lidar, [[50, 50, 1], [50, 50, 2]])
    >>> scans.shape, scans.range[:, :, 0].round(9).tolist()
    ((2, 2, 4), [[2.0, nan], [4.0, nan]])
    """
    request = _request(
        geometry,
        sensor,
        poses,
        times,
        trajectory=trajectory,
        above_ground=above_ground,
        sensor_frame=sensor_frame,
        layers=layers,
        exclude_group=exclude_group,
        exclude_instances=exclude_instances,
        environment=environment,
        reflectivity=reflectivity,
        labels=labels,
        device=device,
    )
    table = _native.scan(handle_of("geometry", geometry), request)
    return Scans(**table, _coordinates=_coordinates(Scene() if sensor_frame else geometry))


def write_dataset(
    folder: PathLike,
    geometry: Geometry,
    sensor: Sensor,
    poses: PoseLike,
    times: ArrayLike | None = None,
    *,
    format: Literal["kitti", "pcd", "ply"] = "kitti",
    float32: bool = False,
    **options: Any,
) -> int:
    """Scans along a trajectory into a new folder, one scan at a time, and gives their number.

    Each scan is a file of points in the sensor's frame, and `poses.txt` has the sensor's poses. The
    other keywords are those of `scan`.
    """
    request = _request(
        geometry, sensor, poses, times, trajectory=True, sensor_frame=True, **options
    )
    return _native.write_dataset(
        folder, format, handle_of("geometry", geometry), request, bool(float32)
    )


def read_poses(path: PathLike, *, camera_axes: bool = False) -> tuple[Pose, Floats | None]:
    """The poses of a table or of a TUM, KITTI or EuRoC file, and their times if it has any.

    `camera_axes` is for poses that have x right, y down and z forward, as KITTI's odometry does.
    """
    table, notes = _native.read_poses(path, bool(camera_axes))
    warn_about(path, notes)
    return Pose._of(table["pose"]), None if np.isnan(table["time"]).any() else table["time"]


def by_instance(name: str, values: NDArray[Any], geometry: Geometry) -> list[Any]:
    """A list by the numbers of the instances. A single value serves for all that there are now."""
    if values.ndim > 1:
        raise ValueError(f"{name} has the shape {values.shape}; give one value for each instance")
    if values.ndim == 0:
        last = geometry.instances().ids.max(initial=-1) if isinstance(geometry, Scene) else 0
        values = np.full(last + 1, values)
    return list(values.tolist())


def labels_of(labels: ArrayLike, geometry: Geometry) -> list[int]:
    return by_instance("labels", wholes("labels", labels, 0, 2**16 - 1), geometry)


def _request(
    geometry: Geometry,
    sensor: Sensor,
    poses: PoseLike,
    times: ArrayLike | None,
    *,
    trajectory: bool,
    sensor_frame: bool,
    above_ground: bool | str = False,
    exclude_group: ArrayLike | None = None,
    environment: ArrayLike | None = None,
    reflectivity: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    device: str = "cpu",
    **options: Any,
) -> tuple[Any, ...]:
    handle_of("geometry", geometry)
    placed = pose_rows("poses", poses)
    groups, environments = (
        scalars(name, wholes(name, -1 if given is None else given, -1, 2**32 - 1))
        for name, given in (("exclude_group", exclude_group), ("environment", environment))
    )
    if times is None:
        shape = batch_shape(placed, groups, environments)
        times = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    moments = scalars("times", times)
    shape = batch_shape(placed, moments, groups, environments)
    if trajectory and (len(shape) != 1 or groups.array.size != 1 or environments.array.size != 1):
        raise ValueError(
            "a trajectory is a flat list of poses, with one group to exclude and one environment at most"
        )
    is_bare = isinstance(above_ground, str)
    if is_bare and above_ground != "bare":
        raise ValueError(f'above_ground is {above_ground!r}; use True, False or "bare"')
    shares = None if reflectivity is None else numbers("reflectivity", reflectivity)
    if shares is not None and not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError("reflectivity must be from 0 to 1")
    scanning = Scanning(
        bool(trajectory),
        bool(above_ground),
        is_bare,
        bool(sensor_frame),
        None if shares is None else by_instance("reflectivity", shares, geometry),
        None if labels is None else labels_of(labels, geometry),
        device,
    )
    stations = shape, placed, moments, groups, environments
    return checked_sensor(sensor), stations, filter_of(options), scanning  # type: ignore[arg-type]


def _coordinates(geometry: Geometry) -> tuple[Any, str | None]:
    crs = geometry.crs if isinstance(geometry, Scene) else None
    if isinstance(geometry, HeightField) and geometry._place is not None:
        crs = geometry._place.crs
    return geometry._handle.frame(), crs
