"""Changes to ground."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._arrays import grid, index_pair, vector
from ._files import PathLike


class Region(NamedTuple):
    """A rectangle of samples."""

    origin: tuple[int, int]
    """The lattice index of the south-west sample."""
    size: tuple[int, int]
    """Width and height."""


@dataclass(frozen=True, eq=False)
class Edit:
    """A change for the `edit` of a terrain, a field or a scene. Make one with the methods below.

    Centres are (x, y), and lengths are metres.

    >>> import ridgecast
    >>> field = ridgecast.HeightField([[0] * 9] * 9)
    >>> field.edit(Edit.lower((4, 4), radius=2, metres=3))
    Region(origin=(3, 3), size=(3, 3))
    >>> float(field.height_at((4, 4)))
    -3.0
    """

    _parts: tuple[Any, ...]

    @classmethod
    def _brush(cls, kind: str, centre: ArrayLike, *lengths: float) -> "Edit":
        return cls((kind, vector("centre", centre, 2), [float(length) for length in lengths]))

    @classmethod
    def raise_(cls, centre: ArrayLike, radius: float, metres: float) -> "Edit":
        """Adds a smooth mound."""
        return cls._brush("raise", centre, radius, metres)

    @classmethod
    def lower(cls, centre: ArrayLike, radius: float, metres: float) -> "Edit":
        """Digs a smooth hollow."""
        return cls._brush("lower", centre, radius, metres)

    @classmethod
    def crater(cls, centre: ArrayLike, radius: float, depth: float) -> "Edit":
        """Digs a bowl with a rim."""
        return cls._brush("crater", centre, radius, depth)

    @classmethod
    def flatten(cls, centre: ArrayLike, radius: float, height: float, blend: float = 0) -> "Edit":
        """Levels the ground, and leads back to the old one over a further `blend` metres."""
        return cls._brush("flatten", centre, radius, height, blend)

    @classmethod
    def hole(cls, centre: ArrayLike, radius: float) -> "Edit":
        """Removes the samples within the radius."""
        return cls._brush("hole", centre, radius)

    @classmethod
    def stamp(cls, origin: tuple[int, int], heights: ArrayLike) -> "Edit":
        """Replaces samples. `origin` is the lattice index of the south-west one."""
        return cls(("stamp", index_pair("origin", origin), grid("heights", heights).copy()))


def apply(handle: _native.Handle, member: int, edit: Edit) -> Region | None:
    return region_of(_native.edit(handle, member, parts_of(edit)))


def apply_to_file(path: PathLike, edits: Iterable[Edit]) -> list[Region | None]:
    return [region_of(own) for own in _native.edit_file(path, [parts_of(edit) for edit in edits])]


def parts_of(edit: Edit) -> tuple[Any, ...]:
    if not isinstance(edit, Edit):
        raise TypeError(f"edit must be an Edit, but is {type(edit).__name__}")
    return edit._parts


def region_of(changed: tuple[Sequence[int], Sequence[int]] | None) -> Region | None:
    if changed is None:
        return None
    (x, y), (width, height) = changed
    return Region((x, y), (width, height))
