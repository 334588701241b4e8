"""One sensor on each of many robots."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import ALL_LAYERS, Indices, Rows, Shape, numbers, rows, whole, wholes
from ._geometry import Device, Geometry, filter_of, handle_of
from ._pickles import Picklable, State
from ._pose import IDENTITY, Pose, PoseLike, pose_rows
from ._recycling import ArrayPool
from ._results import Result
from ._scan import labels_of
from ._sensor import Sensor, checked_sensor

Output = Literal["point", "normal", "instance", "label", "incidence"]
Singles = NDArray[np.float32]


class _Layout(NamedTuple):
    dtype: type
    tail: Shape = ()
    blank: float | None = None
    """What a miss has, unless that is the rig's own value."""


_LAYOUTS = {
    "range": _Layout(np.float32),
    "point": _Layout(np.float32, (3,)),
    "normal": _Layout(np.float32, (3,), 0),
    "incidence": _Layout(np.float32, (), 0),
    "instance": _Layout(np.int32, (), -1),
    "label": _Layout(np.int32, (), -1),
}
_POSE_FORMS = {(3,): "position", (7,): "quaternion", (4, 4): "matrix"}


@dataclass(frozen=True, eq=False)
class Readings(Result):
    """One step of a rig, by environment, ring and column. What was not asked for is None."""

    range: Singles
    point: Singles | None = None
    """Where each range ends, even that of a miss."""
    normal: Singles | None = None
    """On the side that faces the sensor; zero for a miss."""
    incidence: Singles | None = None
    """The cosine of the angle between the beam and the normal; zero for a miss."""
    instance: Indices | None = None
    label: Indices | None = None


class Rigging(NamedTuple):
    mounts: tuple[int, Rows]
    follow: str | None
    environments: list[int | None]
    excluded_groups: list[int | None]
    excluded_instances: list[int]
    layers: int
    miss: float
    sensor_frame: bool
    labels: list[int]
    device: str


class Rig(Picklable):
    """A sensor on each of `count` robots. It sees the geometry as that is at each step.

    Robot k sees a scene's shared instances and those of `environment[k]`, which is k by default and
    all for -1. `mount` is the sensor's pose on the body. With `follow` it turns with the body
    "fully", by its "heading" alone as probes do by default, or not at all: "position". These, and
    `exclude_group`, may differ from robot to robot, all but `follow`.

    A miss reads `miss`. `outputs` names what is wanted besides ranges, and `labels` has a label for
    each instance, by its number. With `scalar_first`, the quaternions of poses are (w, x, y, z).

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
        device: Device = "cpu",
    ) -> None:
        handle, count = handle_of("geometry", geometry), whole("count", count, 1, 2**24)
        wanted = {"range", *([outputs] if isinstance(outputs, str) else outputs)}
        for name in wanted - _LAYOUTS.keys():
            raise ValueError(f"there is no output {name!r}; use {', '.join(_LAYOUTS)}")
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
            device,
        )
        self._rig = _native.Rig(handle, checked_sensor(sensor), count, rigging)
        self._geometry, self._sensor, self._rigging = geometry, sensor, rigging
        self._shape, self._outputs = (count, *sensor.shape), wanted
        self._quaternion = "wxyz" if scalar_first else "xyzw"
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
    ) -> Readings:
        """Reads the sensors, given each body's pose: a `Pose`, or (n, 3), (n, 7) or (n, 4, 4) numbers.

        `only` is the indices, or a mask, of the robots that scan. `out` is an earlier result, arrays
        by their names, or just an array for the ranges; the rows of other robots stay as they are.
        Without it those rows are misses, and the arrays reuse the memory of results that are gone.

        `end_poses` are the poses one period of the sensor's rate later. Beams then fire on the way.
        """
        starts = self._poses("poses", poses)
        ends = None if end_poses is None else self._poses("end_poses", end_poses)
        chosen, given = self._chosen(only), self._given(out)
        names = [name for name in _LAYOUTS if name in self._outputs or name in given]
        if "point" in names and not (self._rigging.sensor_frame or self._rig.is_in_metres()):
            raise ValueError("the geometry is not in metres, so ask for points with sensor_frame")
        # An array with gaps, such as some columns of an observation, is filled through one without.
        direct = {
            name: own for name, own in given.items() if own.flags.c_contiguous and own.flags.aligned
        }
        arrays = {
            name: direct[name] if name in direct else self._new(name, chosen) for name in names
        }
        flat = [arrays[name].reshape(-1) if name in arrays else None for name in _LAYOUTS]
        with self._lock:
            self._rig.scan(starts, ends, chosen, (flat[:4], flat[4:]))
        for name in given.keys() - direct.keys():
            picked = slice(None) if chosen is None else chosen
            given[name][picked] = arrays[name].reshape(given[name].shape)[picked]
        return Readings(**arrays | given)

    def reset(self) -> None:
        """Starts the noise over, so that the same steps give the same readings again."""
        with self._lock:
            self._rig.set_scan_counts([0] * self._shape[0])

    def _poses(self, name: str, poses: PoseLike) -> tuple[str, Rows]:
        count = self._shape[0]
        if isinstance(poses, list | tuple):
            _check_alike(name, poses)
        if (
            isinstance(poses, Pose)
            or isinstance(poses, list | tuple)
            and poses
            and isinstance(poses[0], Pose)
        ):
            array, forms = pose_rows(name, poses).array, {(12,): "pose"}
        else:
            array, forms = numbers(name, poses), _POSE_FORMS  # type: ignore[assignment]
        if count == 1 and array.shape in forms:
            array = array[np.newaxis]
        if array.shape[:1] != (count,) or array.shape[1:] not in forms:
            shape = array.shape[:-1] if (12,) in forms else array.shape
            raise ValueError(
                f"{name} has the shape {shape}; give one for each of the {count} environments, as a "
                f"Pose or as numbers of the shape ({count}, 3), ({count}, 7) or ({count}, 4, 4)"
            )
        form = forms[array.shape[1:]].replace("quaternion", self._quaternion)
        return form, rows(name, array.reshape(count, -1), array.size // count)

    def _chosen(self, only: ArrayLike | None) -> NDArray[np.int64] | None:
        if only is None:
            return None
        array = numbers("only", only)
        if array.dtype != bool:
            return wholes("only", array, 0, self._shape[0] - 1).ravel()
        if array.shape != self._shape[:1]:
            raise ValueError(f"only is a mask of the shape {array.shape}; use {self._shape[:1]}")
        return np.flatnonzero(array).astype(np.int64, copy=False)

    def _given(self, out: Any) -> dict[str, NDArray[Any]]:
        if out is None:
            return {}
        named = out._arrays() if isinstance(out, Readings) else out
        arrays = dict(named) if isinstance(named, Mapping) else {"range": named}
        for name, array in arrays.items():
            if name not in _LAYOUTS:
                raise ValueError(f"out has no place for {name!r}; use {', '.join(_LAYOUTS)}")
            if not isinstance(array, np.ndarray):
                raise TypeError(
                    f"out must hold NumPy arrays, but its {name} is {type(array).__name__}"
                )
            (dtype, tail, _), (count, rings, columns) = _LAYOUTS[name], self._shape
            if array.dtype != dtype:
                raise TypeError(f"out's {name} holds {array.dtype}; use {np.dtype(dtype)}")
            if array.shape not in (self._shape + tail, (count, rings * columns, *tail)):
                raise ValueError(
                    f"out's {name} has the shape {array.shape}; use {self._shape + tail}"
                )
            if not array.flags.writeable:
                raise ValueError(f"out's {name} is read-only")
        return arrays

    def _new(self, name: str, chosen: NDArray[np.int64] | None) -> NDArray[Any]:
        dtype, tail, blank = _LAYOUTS[name]
        array = self._pool.array(self._shape + tail, dtype)
        if chosen is not None:
            array.fill(self._rigging.miss if blank is None else blank)
        return array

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
            "scalar_first": self._quaternion == "wxyz",
        }
        for name in ("follow", "layers", "miss", "labels", "sensor_frame", "device"):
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


def _check_alike(name: str, poses: list[Any] | tuple[Any, ...]) -> None:
    """Names the first environment whose pose is of another type or shape than those before it."""
    kinds = set()
    for index, pose in enumerate(poses):
        place = f"{name}: environment {index}"
        kinds.add("a Pose" if isinstance(pose, Pose) else numbers(place, pose).shape)
        if len(kinds) > 1:
            raise ValueError(f"{place} has another form than those before it: {pose!r}")
