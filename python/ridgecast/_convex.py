"""Convex shapes."""

from numpy.typing import ArrayLike

from . import _native
from ._arrays import rows, vector
from ._geometry import Geometry
from ._pickles import State


class Convex(Geometry):
    """A solid, convex shape around its own origin. Make one with the methods below.

    >>> Convex.capsule(0.4, 0.5).bounds.tolist()
    [[-0.4, -0.4, -0.9], [0.4, 0.4, 0.9]]
    """

    def __init__(self) -> None:
        raise TypeError("use Convex.sphere, cuboid, capsule, cylinder, triangle or hull")

    @classmethod
    def sphere(cls, radius: float) -> "Convex":
        return cls._of(_native.convex("sphere", [radius]))

    @classmethod
    def cuboid(cls, half_extents: ArrayLike) -> "Convex":
        return cls._of(_native.convex("cuboid", vector("half_extents", half_extents, 3)))

    @classmethod
    def capsule(cls, radius: float, half_height: float) -> "Convex":
        """The points within `radius` of the z axis between -`half_height` and `half_height`."""
        return cls._of(_native.convex("capsule", [radius, half_height]))

    @classmethod
    def cylinder(cls, radius: float, half_height: float) -> "Convex":
        """Around the z axis."""
        return cls._of(_native.convex("cylinder", [radius, half_height]))

    @classmethod
    def triangle(cls, corners: ArrayLike) -> "Convex":
        array = rows("corners", corners, 3).array
        if array.shape != (3, 3):
            raise ValueError(f"corners has the shape {array.shape}; use (3, 3)")
        return cls._of(_native.convex("triangle", array.ravel().tolist()))

    @classmethod
    def hull(cls, points: ArrayLike) -> "Convex":
        """The convex hull of some points, which may repeat or lie in one plane."""
        return cls._of(_native.convex("hull", rows("points", points, 3).array.ravel().tolist()))

    def __repr__(self) -> str:
        kind, numbers = _native.convex_numbers(self._handle)
        return f"<Convex {kind} of {f'{len(numbers) // 3} corners' if kind == 'hull' else numbers}>"

    def _state(self) -> State:
        kind, numbers = _native.convex_numbers(self._handle)
        return {"kind": kind, "numbers": numbers}

    @classmethod
    def _restore(cls, state: State) -> "Convex":
        return cls._of(_native.convex(state["kind"], state["numbers"]))
