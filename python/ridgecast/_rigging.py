"""The settings and the poses that rigs and ray casters have in common."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Rows, Shape, numbers, wholes
from ._pose import Pose, PoseLike, pose_rows

_POSE_FORMS: dict[Shape, str] = {(3,): "position", (7,): "quaternion", (4, 4): "matrix"}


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


class PoseBatch(NamedTuple):
    """The poses that one argument must hold."""

    shape: Shape
    owners: str
    """What has these poses, such as "environments"."""
    scalar_first: bool

    def form(self, name: str, shape: Shape) -> tuple[str, Shape]:
        """The form of the poses in an array of this shape, and the shape of one."""
        count = math.prod(self.shape)
        for batch in (self.shape, (count,), *([()] if count == 1 else [])):
            tail = shape[len(batch) :]
            if shape[: len(batch)] == batch and tail in _POSE_FORMS:
                order = "wxyz" if self.scalar_first else "xyzw"
                return _POSE_FORMS[tail].replace("quaternion", order), tail
        raise self._refusal(name, shape)

    def on_host(self, name: str, poses: PoseLike) -> tuple[str, NDArray[Any]]:
        """Their form, and a row of numbers for each."""
        count = math.prod(self.shape)
        is_list = isinstance(poses, list | tuple)
        if isinstance(poses, list | tuple):
            _check_alike(name, poses)
        if isinstance(poses, Pose) or (is_list and poses and isinstance(poses[0], Pose)):  # type: ignore[index]
            form, array = "pose", pose_rows(name, poses).array
            if array.shape[:-1] not in (self.shape, (count,)) and (count, array.ndim) != (1, 1):
                raise self._refusal(name, array.shape[:-1])
        else:
            array = numbers(name, poses)
            form, _ = self.form(name, array.shape)
        return form, array.reshape(count, -1)

    def as_pose(self, name: str, poses: PoseLike) -> Pose:
        """In one flat batch."""
        form, array = self.on_host(name, poses)
        if form in ("xyzw", "wxyz"):
            return Pose(array[:, :3], quaternion=array[:, 3:], scalar_first=self.scalar_first)
        own = array.reshape(-1, 4, 4) if form == "matrix" else array
        return Pose._of(own if form == "pose" else pose_rows(name, own).array)

    def _refusal(self, name: str, shape: Shape) -> ValueError:
        axes = ", ".join(map(str, self.shape))
        return ValueError(
            f"{name} has the shape {shape}; give one for each of the {math.prod(self.shape)} "
            f"{self.owners}, as a Pose or as numbers of the shape ({axes}, 3), ({axes}, 7) or ({axes}, 4, 4)"
        )


def moving_instances(moving: ArrayLike) -> NDArray[np.int64]:
    return np.atleast_1d(wholes("moving", moving, 0, 2**31 - 1)).copy()


def check_instance_poses(moving: NDArray[np.int64], poses: Any) -> None:
    if moving.size and poses is None:
        raise TypeError(
            f"there are {moving.size} moving instances, so give instance_poses each time"
        )
    if poses is not None and not moving.size:
        raise TypeError(
            "instance_poses needs the instances' numbers; give those as `moving` at the start"
        )


def _check_alike(name: str, poses: list[Any] | tuple[Any, ...]) -> None:
    """Names the first environment whose pose is of another type or shape than those before it."""
    kinds = set()
    for index, pose in enumerate(poses):
        place = f"{name}: environment {index}"
        kinds.add("a Pose" if isinstance(pose, Pose) else numbers(place, pose).shape)
        if len(kinds) > 1:
            raise ValueError(f"{place} has another form than those before it: {pose!r}")
