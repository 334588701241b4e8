"""What queries give: arrays that all start with the batch's shape.

`instance`, `cell` and `triangle` say what was touched. `instance` counts in a scene, and is
otherwise -1. On ground, `cell` is the lattice index of the cell's south-west sample, and
`triangle` is 0 for its south-east half or 1 for the other. On a mesh, `triangle` is the index.
Where there is no cell it holds the least int64, and where there is no triangle -1.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Flags, Floats, Indices, batch_shape, rows

if TYPE_CHECKING:
    from typing_extensions import Self


_NO_INSTANCE = np.array(-1, np.int32)
_NO_CELL = np.full(2, np.iinfo(np.int64).min)


def unpacked(table: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Turns the arrays of a single query, which have no dimensions, into plain scalars."""
    return {name: array if array.ndim else array[()] for name, array in table.items()}


@dataclass(frozen=True, eq=False)
class Result:
    """Indexing picks from the batch in all arrays at once, as in `hits[hits.hit]`."""

    def _arrays(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if hasattr(value, "ndim")}

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch."""
        return tuple(min((array.shape for array in self._arrays().values()), key=len))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("the answer to a single query has no length")
        return self.shape[0]

    def __getitem__(self, index: Any) -> Self:
        depth = len(self.shape)
        picked = {
            name: array[(*np.index_exp[index], *[slice(None)] * (array.ndim - depth))]
            for name, array in self._arrays().items()
        }
        return replace(self, **picked)


@dataclass(frozen=True, eq=False)
class Hits(Result):
    """Where rays met a surface. A miss has the distance inf, and NaN for a point and a normal."""

    distance: Floats
    point: Floats
    normal: Floats
    """Of the triangle's front, whichever side was hit. On ground it points up."""
    instance: Indices
    cell: NDArray[np.int64]
    triangle: Indices
    _weights: Floats = field(repr=False)
    _foothold: NDArray[np.float32] = field(repr=False)
    _frame: Any = field(repr=False)

    @classmethod
    def _of(cls, table: dict[str, NDArray[Any]], frame: Any) -> Self:
        shape = table["distance"].shape
        if "instance" not in table:
            table["instance"] = np.broadcast_to(_NO_INSTANCE, shape)
        if "cell" not in table:
            table["cell"] = np.broadcast_to(_NO_CELL, (*shape, 2))
        weights, foothold = table.pop("weights"), table.pop("foothold")
        return cls(**unpacked(table), _weights=weights, _foothold=foothold, _frame=frame)

    @property
    def hit(self) -> Flags:
        return self.distance < np.inf

    @property
    def barycentric(self) -> Floats:
        """The shares of the triangle's three corners in the point."""
        first = np.maximum(1 - self._weights[..., :1] - self._weights[..., 1:], 0)
        shares = np.concatenate([first, self._weights], axis=-1)
        return np.where(self.hit[..., np.newaxis], shares, np.nan)

    def spawn(self, directions: ArrayLike) -> Floats:
        """Origins from which rays in these directions cannot strike the triangle that they leave.

        A miss gives NaN, so pick the hits first.

        >>> import ridgecast
        >>> field = ridgecast.HeightField([[0, 0, 9], [0, 0, 9]])
        >>> hits = field.cast_rays([[0.5, 0.5, 20], [7, 7, 20]], [0, 0, -1])
        >>> sun = [1, 0, 1]
        >>> field.cast_rays_any(hits[hits.hit].spawn(sun), sun).tolist()
        [True]
        """
        point, normal = rows("point", self.point, 3), rows("normal", self.normal, 3)
        hits, onward = (
            (point, normal, rows("hits", self._foothold, 4)),
            rows("directions", directions, 3),
        )
        return _native.spawn_origins(batch_shape(hits[2], onward), hits, onward, self._frame)[
            "value"
        ]


@dataclass(frozen=True, eq=False)
class Crossings(Hits):
    """Every place where rays meet a surface, in one flat list: ray by ray, nearest first."""

    query: NDArray[np.int64]
    """The ray's index in the flattened batch."""
    kind: NDArray[np.int8]
    """1 where the ray enters, -1 where it leaves, and 0 where it only touches."""


@dataclass(frozen=True, eq=False)
class ClosestPoints(Result):
    """The nearest points. The distance is 0 inside a solid, and inf where nothing is found."""

    distance: Floats
    point: Floats
    instance: Indices
    cell: NDArray[np.int64]
    triangle: Indices


@dataclass(frozen=True, eq=False)
class SignedDistances(Result):
    """Distances to a surface: negative inside, and inf where nothing is found."""

    distance: Floats
    gradient: Floats
    """The unit direction in which the distance grows. On the surface it is the outward normal."""
    point: Floats
    """The nearest point of the surface."""
    instance: Indices
    cell: NDArray[np.int64]
    triangle: Indices


@dataclass(frozen=True, eq=False)
class Contacts(Result):
    """Pairs of points at which things touch, in one flat list."""

    query: NDArray[np.int64]
    """The index of the pose in the flattened batch, or of the pair in a scene's collisions."""
    points: Floats
    """On the first thing, and on the second."""
    normal: Floats
    """The direction in which to push the second to separate the two."""
    depth: Floats
    """How far to push it. It is negative if the two are apart but within the margin."""
    instance: Indices
    cell: NDArray[np.int64]
    triangle: Indices


@dataclass(frozen=True, eq=False)
class Impacts(Result):
    """Where moving shapes first touch."""

    fraction: Floats
    """The fraction of the motion that is done at the first touch, or inf if there is none."""
    point: Floats
    normal: Floats
    instance: Indices
    cell: NDArray[np.int64]
    triangle: Indices

    @property
    def hit(self) -> Flags:
        return self.fraction < np.inf


@dataclass(frozen=True, eq=False)
class Separations(Result):
    """Where two geometries are nearest. All but the distance have an axis for the two sides."""

    distance: Floats
    points: Floats
    instance: Indices
    cell: NDArray[np.int64]
    triangle: Indices


@dataclass(frozen=True, eq=False)
class TrianglePairs(Result):
    """Triangles that meet, in one flat list. All but `query` have an axis for the two sides."""

    query: NDArray[np.int64]
    instance: Indices
    cell: NDArray[np.int64]
    triangle: Indices
