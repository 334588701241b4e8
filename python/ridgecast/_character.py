"""A kinematic character controller."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Rows, vector
from ._convex import Convex
from ._geometry import Geometry, QueryOptions, filter_of, handle_of
from ._pose import Pose, PoseLike, pose_rows

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, eq=False)
class Footing:
    """What a character stands on."""

    point: Floats
    normal: Floats
    instance: int | None
    object: tuple[int, ...] | None
    """The id of a scattered object."""


@dataclass(frozen=True, eq=False)
class Push:
    """What a character walked into hardest."""

    point: Floats
    motion: Floats
    """The level motion that it blocked. To push it along, move it by this."""
    instance: int | None
    object: tuple[int, ...] | None


@dataclass(frozen=True, eq=False)
class Movement:
    """Where a character got to."""

    pose: Pose
    ground: Footing | None
    wall: Floats | None
    """The normal of the last wall that turned it aside."""
    hit_ceiling: bool
    is_crushed: bool
    pushed: Push | None
    carried: Floats
    """How far its platform carried it."""
    turned: float
    """The degrees by which its platform turned it."""

    @property
    def standing_on(self) -> int | None:
        """In a scene, the instance that it stands on."""
        return None if self.ground is None else self.ground.instance


class Character:
    """A shape that slides along walls, and climbs slopes and steps.

    Lengths that are left out follow the shape's size. `max_slope` is 45 degrees by default. With
    `rides_platforms`, it moves and turns with the instance of a scene that it stands on.

    >>> import ridgecast
    >>> ground = ridgecast.HeightField([[0, 0], [0, 0]], cell_size=100)
    >>> moved = Character(Convex.capsule(0.4, 0.5)).move_and_slide(ground, [5, 5, 1], [1, 0, -0.5])
    >>> moved.pose.position.round(2).tolist(), moved.ground is not None
    ([6.0, 5.0, 0.92], True)
    """

    def __init__(
        self,
        shape: Convex,
        *,
        up: ArrayLike | None = None,
        skin: float | None = None,
        max_slope: float | None = None,
        step_height: float | None = None,
        snap_distance: float | None = None,
        rides_platforms: bool = False,
    ) -> None:
        settings: dict[str, Any] = {"up": None if up is None else vector("up", up, 3), "skin": skin}
        settings |= {"max_slope": max_slope, "step_height": step_height}
        settings |= {"snap_distance": snap_distance, "rides_platforms": rides_platforms}
        self._character = _native.Character(handle_of("shape", shape, "Convex"), settings)
        self._shape = shape

    @property
    def shape(self) -> Convex:
        return self._shape

    def move_and_slide(
        self, world: Geometry, pose: PoseLike, motion: ArrayLike, **options: Unpack[QueryOptions]
    ) -> Movement:
        """Moves by as much of `motion` as the world allows. Gravity is yours to add to it."""
        moved = self._character.move_and_slide(
            handle_of("world", world), _one(pose), vector("motion", motion, 3), filter_of(options)
        )
        for name, kind in (("ground", Footing), ("pushed", Push)):
            if moved[name] is not None:
                point, way, instance, numbers = moved[name]
                own = None if numbers[0] < 0 else tuple(numbers)
                moved[name] = kind(np.array(point), np.array(way), instance, own)
        moved["pose"], moved["carried"] = (
            Pose._of(np.array(moved["pose"])),
            np.array(moved["carried"]),
        )
        moved["wall"] = None if moved["wall"] is None else np.array(moved["wall"])
        return Movement(**moved)

    def change_shape(
        self, world: Geometry, pose: PoseLike, shape: Convex, **options: Unpack[QueryOptions]
    ) -> Pose | None:
        """Takes another shape, as for crouching, and gives the pose that keeps its feet in place.

        If there is no room there, it keeps its shape and gives None.
        """
        new = handle_of("shape", shape, "Convex")
        row = self._character.change_shape(
            handle_of("world", world), _one(pose), new, filter_of(options)
        )
        if row is None:
            return None
        self._shape = shape
        return Pose._of(np.array(row))


def _one(pose: PoseLike) -> Rows:
    placed = pose_rows("pose", pose)
    if placed.array.ndim != 1:
        raise ValueError(f"pose is a batch of {placed.array.shape[:-1]}; a character has one")
    return placed
