"""One sensor on each of many robots."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._accelerated import ThroughCuda, ThroughWgpu, accelerated, check_stream, checked_region
from ._arrays import ALL_LAYERS, Rows, Shape, numbers, rows, whole, wholes
from ._edit import Region
from ._geometry import Geometry, filter_of, handle_of
from ._pickles import Picklable, State
from ._pose import IDENTITY, Pose, PoseLike, pose_rows
from ._readings import LAYOUTS, HostOutputs, Output, Readings, given_outputs, wanted_outputs
from ._recycling import ArrayPool
from ._rigging import PoseBatch, Rigging, check_instance_poses, moving_instances
from ._scan import labels_of
from ._scene import Scene
from ._sensor import Sensor, checked_sensor


class Rig(Picklable):
    """A sensor on each of `count` robots. It sees the geometry as that is at each step.

    Robot k sees a scene's shared instances and those of `environment[k]`, which is k by default and
    all for -1. `mount` is the sensor's pose on the body. With `follow` it turns with the body
    "fully", by its "heading" alone as probes do by default, or not at all: "position". These, and
    `exclude_group`, may differ from robot to robot, all but `follow`.

    A miss reads `miss`. `outputs` names what is wanted besides ranges, and `labels` has a label for
    each instance, by its number. With `scalar_first`, the quaternions of poses are (w, x, y, z).

    `moving` has the numbers of a scene's instances, such as the robots' links, that get their poses
    from each step. `device` is "cpu", "gpu" for wgpu, or "cuda" or a card such as "cuda:1". A GPU
    bakes endless terrain over `region`, and beams miss the ground beyond it.

    >>> import ridgecast
    >>> floor = ridgecast.HeightField([[0, 0], [0, 0]], cell_size=100)
    >>> rig = Rig(floor, ridgecast.Sensor.probes(), 2, mount=(0, 0, 20))
    >>> ranges = rig.scan([[5, 5, 0.5], [9, 5, 0.75]]).range
    >>> ranges.shape, ranges[:, 0, 0].tolist()
    ((2, 11, 17), [20.5, 20.75])
    """

    def __init__(
        self,
        geometry: Geometry,
        sensor: Sensor,
        count: int,
        *,
        environment: ArrayLike | None = None,
        mount: PoseLike = IDENTITY,
        follow: Literal["fully", "heading", "position"] | None = None,
        exclude_group: ArrayLike | None = None,
        exclude_instances: ArrayLike = (),
        layers: int = ALL_LAYERS,
        miss: float = np.nan,
        outputs: Iterable[Output] = (),
        labels: ArrayLike = (),
        sensor_frame: bool = False,
        scalar_first: bool = False,
        moving: ArrayLike = (),
        region: Region | None = None,
        device: str = "cpu",
    ) -> None:
        handle, count = handle_of("geometry", geometry), whole("count", count, 1, 2**24)
        wanted = wanted_outputs(outputs)
        mounts = pose_rows("mount", mount)
        _check_by_robot("mount", mounts.array.shape[:-1], count)
        hidden = filter_of({"layers": layers, "exclude_instances": exclude_instances})
        rigging = Rigging(
            (mounts.array.size // 12, Rows("mount", mounts.array.reshape(-1, 12))),
            follow,
            [] if environment is None else _numbers_by_robot("environment", environment, count),
            _numbers_by_robot(
                "exclude_group", -1 if exclude_group is None else exclude_group, count
            ),
            list(hidden.exclude_instances),
            hidden.layers,
            float(miss),
            bool(sensor_frame),
            labels_of(labels, geometry),
        )
        self._moving, self._region = moving_instances(moving), checked_region(region)
        if self._moving.size and not isinstance(geometry, Scene):
            raise TypeError(
                f"moving instances need a Scene, but this is a {type(geometry).__name__}"
            )
        self._device_name, sensors = str(device).lower(), (checked_sensor(sensor), count)
        self._device: _native.Rig | ThroughWgpu | ThroughCuda = (
            _native.Rig(handle, *sensors, rigging)
            if self._device_name == "cpu"
            else accelerated(
                self._device_name, handle, sensors, rigging, self._moving, self._region
            )
        )
        self._rig = self._device if isinstance(self._device, _native.Rig) else self._device.native
        self._geometry, self._sensor, self._rigging = geometry, sensor, rigging
        self._shape, self._outputs = (count, *sensor.shape), wanted
        self._bodies = PoseBatch((count,), "environments", bool(scalar_first))
        self._links = PoseBatch(self._moving.shape, "moving instances", bool(scalar_first))
        self._pool, self._lock = ArrayPool(), threading.Lock()

    @property
    def shape(self) -> Shape:
        """Environments, rings and columns."""
        return self._shape

    def scan(
        self,
        poses: PoseLike,
        *,
        only: ArrayLike | None = None,
        out: Readings | Mapping[str, Any] | ArrayLike | None = None,
        end_poses: PoseLike | None = None,
        instance_poses: PoseLike | None = None,
        stream: Any = None,
    ) -> Readings:
        """Reads the sensors, given each body's pose: a `Pose`, or (n, 3), (n, 7) or (n, 4, 4) numbers.

        `only` is the indices, or a mask, of the robots that scan. `out` is an earlier result, arrays
        by their names, or just an array for the ranges; the rows of other robots stay as they are.
        Without it those rows are misses, and the arrays reuse the memory of results that are gone.

        `end_poses` are the poses one period of the sensor's rate later. Beams then fire on the way.
        `instance_poses` has one for each moving instance. On the CPU that moves them in the scene.

        On CUDA all arrays are the card's, and this only launches kernels on `stream`, which by
        default is the current one of the poses' framework. Without `out`, the arrays are the rig's
        own, and the next step overwrites them.
        """
        device, given = self._device, given_outputs(out)
        check_instance_poses(self._moving, instance_poses)
        is_in_metres = self._rigging.sensor_frame or self._geometry._handle.is_in_metres()
        if not is_in_metres and "point" in self._outputs | given.keys():
            raise ValueError("the geometry is not in metres, so ask for points with sensor_frame")
        if not isinstance(device, ThroughCuda):
            check_stream(stream)
        if isinstance(device, _native.Rig):
            return self._scan_on_cpu(device, (poses, end_poses, instance_poses), only, given)

        bodies = (
            device.poses("poses", poses, self._bodies)[0],
            None if end_poses is None else device.poses("end_poses", end_poses, self._bodies)[0],
        )
        links = (
            None
            if instance_poses is None
            else device.poses("instance_poses", instance_poses, self._links)
        )

        blanked = [name in self._outputs and name not in given for name in LAYOUTS]

        def launch(outputs: list[Any], on: int) -> None:
            device.native.scan(bodies, picked, blanked, (links, outputs, on))

        with self._lock:
            if isinstance(device, ThroughCuda):
                device.choose_stream(stream, "poses", poses)
                picked = None if only is None else device.only(only, self._shape[0])
                return device.run(launch, self._outputs, given, self._shape)
            chosen = self._chosen(only)
            picked = None if chosen is None else device.mask(chosen, self._shape[0])
            return device.run(launch, self._outputs, given, self._shape, chosen)

    def _scan_on_cpu(
        self,
        rig: _native.Rig,
        poses: tuple[Any, Any, Any],
        only: ArrayLike | None,
        given: dict[str, Any],
    ) -> Readings:
        starts = self._poses("poses", poses[0])
        ends = None if poses[1] is None else self._poses("end_poses", poses[1])
        chosen, miss = self._chosen(only), self._rigging.miss
        outputs = HostOutputs(self._outputs, given, self._shape, chosen, self._pool, miss)
        flat = outputs.flat()
        with self._lock:
            if poses[2] is not None and isinstance(self._geometry, Scene):
                self._geometry.set_poses(
                    self._moving.ravel(), self._links.as_pose("instance_poses", poses[2])
                )
            rig.scan(starts, ends, chosen, (flat[:4], flat[4:]))
        return outputs.finish()

    def update(self) -> bool:
        """Uploads what has changed in the geometry, as each step does unless a CUDA graph replays it.

        It gives True if the graphs captured so far cannot show the change, and must be captured again.
        """
        with self._lock:
            return False if isinstance(self._rig, _native.Rig) else self._rig.update()

    @property
    def device_bytes(self) -> int:
        """The GPU's memory for this geometry, and for all its rigs and their own arrays."""
        with self._lock:
            return 0 if isinstance(self._rig, _native.Rig) else self._rig.usage()[0]

    def reset(self) -> None:
        """Starts the noise over, so that the same steps give the same readings again."""
        with self._lock:
            self._rig.set_scan_counts([0] * self._shape[0])

    def _poses(self, name: str, poses: PoseLike) -> tuple[str, Rows]:
        form, array = self._bodies.on_host(name, poses)
        return form, rows(name, array, array.shape[1])

    def _chosen(self, only: ArrayLike | None) -> NDArray[np.int64] | None:
        if only is None:
            return None
        array = numbers("only", only)
        if array.dtype != bool:
            return wholes("only", array, 0, self._shape[0] - 1).ravel()
        if array.shape != self._shape[:1]:
            raise ValueError(f"only is a mask of the shape {array.shape}; use {self._shape[:1]}")
        return np.flatnonzero(array).astype(np.int64, copy=False)

    def __repr__(self) -> str:
        return f"<Rig of {self._shape[0]} sensors with {self._shape[1:]} beams>"

    def _state(self) -> State:
        with self._lock:
            counts = self._rig.scan_counts()
        own = self._rigging
        keywords = {
            "environment": _plain(own.environments) or None,
            "mount": Pose._of(own.mounts[1].array),
            "exclude_group": _plain(own.excluded_groups),
            "exclude_instances": own.excluded_instances,
            "outputs": sorted(self._outputs),
            "scalar_first": self._bodies.scalar_first,
            "moving": self._moving,
            "region": self._region and tuple(self._region),
            "device": self._device_name,
        }
        for name in ("follow", "layers", "miss", "labels", "sensor_frame"):
            keywords[name] = getattr(own, name)
        return {"geometry": self._geometry, "sensor": self._sensor, "counts": counts, **keywords}

    @classmethod
    def _restore(cls, state: State) -> Rig:
        keywords = dict(state)
        counts = keywords.pop("counts")
        rig = cls(count=len(counts), **keywords)
        rig._rig.set_scan_counts(counts)
        return rig


def _check_by_robot(name: str, shape: Shape, count: int) -> None:
    if shape not in ((), (1,), (count,)):
        raise ValueError(
            f"{name} is a batch of {shape}; give one, or one for each of the {count} robots"
        )


def _numbers_by_robot(name: str, value: ArrayLike, count: int) -> list[int | None]:
    array = wholes(name, value, -1, 2**32 - 1)
    _check_by_robot(name, array.shape, count)
    return [None if number < 0 else number for number in array.ravel().tolist()]


def _plain(values: list[int | None]) -> list[int]:
    return [-1 if value is None else value for value in values]
