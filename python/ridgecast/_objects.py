"""Scattered objects."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, wholes
from ._edit import Region
from ._pose import Pose
from ._results import Result


@dataclass(frozen=True, eq=False)
class Objects(Result):
    """The trees, rocks and other objects of a window."""

    id: NDArray[np.int64]
    """(n, 3): the index of each one's rule, and its cell in that rule's grid."""
    position: Floats
    yaw: Floats
    """Degrees counter-clockwise."""
    scale: Floats
    kinds: tuple[str, ...]
    """The name of each rule."""

    @property
    def kind(self) -> NDArray[np.str_]:
        """The name of each one's rule."""
        return np.array(self.kinds, np.str_)[self.id[..., 0]]

    @property
    def poses(self) -> Pose:
        """Where each model stands, once it is scaled."""
        return Pose(self.position, degrees=np.multiply.outer(self.yaw, [0, 0, 1]))


def of_window(handle: _native.Handle, window: Region) -> Objects:
    return Objects(**_native.objects(handle, window), kinds=tuple(_native.object_kinds(handle)))


def remove(handle: _native.Handle, member: int, ids: ArrayLike) -> int:
    numbers = wholes("ids", ids, -(2**62), 2**62)
    if numbers.size and numbers.shape[-1:] != (3,):
        raise ValueError(f"ids has the shape {numbers.shape}; its last axis must be 3 long")
    return _native.remove_objects(handle, member, numbers.reshape(-1, 3).tolist())
