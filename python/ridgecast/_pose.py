"""Rigid placements, one or a whole array of them."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Rows, Shape, batch_shape, numbers, packed, rows
from ._pickles import Picklable, State


class Pose(Picklable):
    """A rotation and then a translation. Arguments broadcast, to make an array of poses.

    Give at most one rotation: `degrees` about the fixed x, y and z axes in that order, a
    `quaternion` as (x, y, z, w) or with `scalar_first` as (w, x, y, z), or a 3 x 3 `rotation`.
    Wherever poses are asked for, plain positions and 4 x 4 matrices serve too.

    >>> poses = Pose([[0, 0, 0], [5, 0, 0]], degrees=[0, 0, 90])
    >>> poses.transform_points([1, 0, 0]).tolist()
    [[0.0, 1.0, 0.0], [5.0, 1.0, 0.0]]
    """

    Y_UP: ClassVar["Pose"]
    """Places what has z up in a world that has y up. North becomes -z."""

    _numbers: Floats

    def __init__(
        self,
        position: ArrayLike = (0, 0, 0),
        *,
        degrees: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scalar_first: bool = False,
    ) -> None:
        if sum(each is not None for each in (degrees, quaternion, rotation)) > 1:
            raise TypeError("give only one of degrees, quaternion and rotation")
        if quaternion is not None:
            form, turns = "quaternion", rows("quaternion", quaternion, 4)
            if scalar_first:
                turns = rows("quaternion", np.roll(turns.array, -1, axis=-1), 4)
        elif rotation is not None:
            form, turns = "axes", _axes("rotation", rotation)
        else:
            form, turns = "degrees", rows("degrees", (0, 0, 0) if degrees is None else degrees, 3)
        self._numbers = _made(rows("position", position, 3), form, turns)

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> "Pose":
        """From 4 x 4 matrices that act on column vectors. They must not scale or mirror."""
        return cls._of(_of_matrices("matrix", matrix))

    @classmethod
    def _of(cls, own: Floats) -> "Pose":
        pose = cls.__new__(cls)
        pose._numbers = own
        return pose

    @property
    def shape(self) -> Shape:
        return self._numbers.shape[:-1]

    @property
    def position(self) -> Floats:
        return self._numbers[..., 9:].copy()

    @property
    def rotation(self) -> Floats:
        return self._numbers[..., :9].reshape(*self.shape, 3, 3).swapaxes(-1, -2).copy()

    @property
    def quaternion(self) -> Floats:
        """Of length 1, as (x, y, z, w). `np.roll(quaternion, 1, -1)` puts the scalar first."""
        return _native.quaternions(self.shape, pose_rows("poses", self))["value"]

    @property
    def matrix(self) -> Floats:
        matrix = np.zeros((*self.shape, 4, 4))
        matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = self.rotation, self.position, 1
        return matrix

    def inverse(self) -> "Pose":
        return self._of(_native.invert(self.shape, pose_rows("poses", self))["value"])

    def transform_points(self, points: ArrayLike) -> Floats:
        return self._transform(rows("points", points, 3), True)

    def transform_vectors(self, vectors: ArrayLike) -> Floats:
        return self._transform(rows("vectors", vectors, 3), False)

    def _transform(self, values: Rows, are_points: bool) -> Floats:
        poses = pose_rows("poses", self)
        return _native.transform(batch_shape(poses, values), poses, values, are_points)["value"]

    def __matmul__(self, inner: "Pose") -> "Pose":
        """`a @ b` applies `b` first."""
        both = pose_rows("left", self), pose_rows("right", inner)
        return self._of(_native.compose(batch_shape(*both), *both)["value"])

    def __len__(self) -> int:
        return len(self._numbers[..., 0])

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> "Pose":
        return self._of(self._numbers[(*np.index_exp[index], slice(None))])

    def __repr__(self) -> str:
        if self.shape:
            return f"<Pose of shape {self.shape}>"
        return f"Pose({self.position.tolist()}, rotation={self.rotation.tolist()})"

    def _state(self) -> State:
        return {"numbers": self._numbers}

    @classmethod
    def _restore(cls, state: State) -> "Pose":
        return cls._of(state["numbers"])


PoseLike = Pose | ArrayLike


def pose_rows(name: str, poses: PoseLike) -> Rows:
    if isinstance(poses, list | tuple) and poses and isinstance(poses[0], Pose):
        return Rows(name, np.stack([pose_rows(name, pose).array for pose in poses]))
    if isinstance(poses, Pose):
        return Rows(name, packed(poses._numbers, np.float64))
    array = numbers(name, poses)
    if array.shape[-2:] == (4, 4):
        return Rows(name, _of_matrices(name, array))
    if array.shape[-1:] not in ((3,), (0,)):
        remedy = "use a Pose, positions or 4 x 4 matrices"
        # Only a rig has a setting for the order of a quaternion's numbers.
        if array.shape[-1:] == (7,):
            remedy += ", such as Pose(rows[..., :3], quaternion=rows[..., 3:])"
        raise ValueError(f"{name} has the shape {array.shape}; {remedy}")
    return Rows(name, _made(rows(name, array, 3), "degrees", rows(name, (0, 0, 0), 3)))


def _made(positions: Rows, form: str, turns: Rows) -> Floats:
    return _native.poses(batch_shape(positions, turns), positions, form, turns)["value"]


def _axes(name: str, rotation: ArrayLike) -> Rows:
    matrix = numbers(name, rotation)
    if matrix.shape[-2:] != (3, 3):
        raise ValueError(f"{name} has the shape {matrix.shape}; use 3 x 3 matrices")
    return rows(name, matrix.swapaxes(-1, -2).reshape(*matrix.shape[:-2], 9), 9)


def _of_matrices(name: str, value: ArrayLike) -> Floats:
    matrix = numbers(name, value)
    if matrix.shape[-2:] != (4, 4):
        raise ValueError(f"{name} has the shape {matrix.shape}; use 4 x 4 matrices")
    is_affine = np.isclose(matrix[..., 3, :], (0, 0, 0, 1), atol=1e-6).all(axis=-1)
    if not is_affine.all():
        place = np.argwhere(np.atleast_1d(~is_affine))[0][: matrix.ndim - 2].tolist()
        raise ValueError(f"{name}{place or ''}: the last row must be 0, 0, 0, 1; is it transposed?")
    return _made(rows(name, matrix[..., :3, 3], 3), "axes", _axes(name, matrix[..., :3, :3]))


Pose.Y_UP = Pose(degrees=(-90, 0, 0))
IDENTITY = Pose()
