"""The queries that every geometry answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import (
    ALL_LAYERS,
    Flags,
    Floats,
    Rows,
    Shape,
    batch_shape,
    rows,
    scalars,
    whole,
    wholes,
)
from ._pickles import Picklable
from ._picture import PREVIEW, Picture, RenderOptions, picture_of, settings_of
from ._pose import IDENTITY, Pose, PoseLike, pose_rows
from ._results import (
    ClosestPoints,
    Contacts,
    Crossings,
    Hits,
    Impacts,
    Separations,
    SignedDistances,
    TrianglePairs,
    unpacked,
)

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Device = Literal["cpu", "gpu"]


class QueryOptions(TypedDict, total=False):
    """The keywords that hide some of a scene's instances from a query."""

    layers: int
    """A bit for each layer that is seen."""
    exclude_group: int | None
    exclude_instances: ArrayLike
    environment: int | None
    """The only environment that is seen, besides the shared instances. By default all are."""


class Filter(NamedTuple):
    layers: int = ALL_LAYERS
    exclude_group: int | None = None
    exclude_instances: Sequence[int] = ()
    environment: int | None = None


def filter_of(options: QueryOptions) -> Filter:
    if not options:
        return Filter()
    for name in options.keys() - set(Filter._fields):
        raise TypeError(f"there is no keyword {name!r}")
    group, environment = options.get("exclude_group"), options.get("environment")
    instances = wholes("exclude_instances", options.get("exclude_instances", ()), 0, 2**31 - 1)
    return Filter(
        whole("layers", options.get("layers", ALL_LAYERS), 0, ALL_LAYERS),
        None if group is None else whole("exclude_group", group, 0, 2**32 - 1),
        np.unique(instances).tolist(),
        None if environment is None else whole("environment", environment, 0, 2**32 - 1),
    )


def ray_rows(
    origins: ArrayLike, directions: ArrayLike, max_distance: ArrayLike
) -> tuple[Shape, Rows, Rows, Rows]:
    starts, ways = rows("origins", origins, 3), rows("directions", directions, 3)
    limits = scalars("max_distance", max_distance)
    return batch_shape(starts, ways, limits), starts, ways, limits


def handle_of(name: str, geometry: Any, kind: str | None = None) -> _native.Handle:
    if not isinstance(geometry, Geometry) or kind not in (None, geometry._kind):
        wanted = kind or "Terrain, HeightField, Mesh, Course, Convex or Scene"
        raise TypeError(f"{name} must be a {wanted}, but is {type(geometry).__name__}")
    return geometry._handle


class Geometry(Picklable):
    """The base of `Terrain`, `HeightField`, `Mesh`, `Course`, `Convex` and `Scene`.

    Points and directions have a last axis of 3, and all other axes broadcast. Threads may share a
    geometry: a query sees it as it was when the query began.
    """

    _handle: _native.Handle

    @classmethod
    def _of(cls, handle: _native.Handle) -> Self:
        geometry = cls.__new__(cls)
        geometry._handle = handle
        return geometry

    @property
    def bounds(self) -> Floats | None:
        """The lowest and the highest corner of a box around the surface, if there is one."""
        corners = self._handle.bounds()
        return None if corners is None else np.array(corners)

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = np.inf,
        *,
        device: Device = "cpu",
        **options: Unpack[QueryOptions],
    ) -> Hits:
        """The nearest hit of each ray. Directions may have any length, and distances are metres.

        >>> import ridgecast
        >>> ball = ridgecast.Convex.sphere(1)
        >>> ball.cast_rays([0, 0, 5], [[0, 0, -2], [0, 0, 1]]).distance.tolist()
        [4.0, inf]
        """
        rays = ray_rows(origins, directions, max_distance)
        table = _native.cast_rays(self._handle, rays, filter_of(options), device)
        return Hits._of(table, self._handle.frame())

    def cast_rays_any(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = np.inf,
        *,
        device: Device = "cpu",
        **options: Unpack[QueryOptions],
    ) -> Flags:
        """Whether each ray hits at all. This is the fastest query."""
        rays = ray_rows(origins, directions, max_distance)
        return _native.cast_rays_any(self._handle, rays, filter_of(options), device)["value"][()]

    def ray_distances(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = np.inf,
        **options: Unpack[QueryOptions],
    ) -> NDArray[np.float32]:
        """The distances of `cast_rays` alone, as float32, which is faster. A miss is infinity."""
        rays = ray_rows(origins, directions, max_distance)
        return _native.ray_distances(self._handle, rays, filter_of(options))["value"][()]

    def cast_rays_all(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = np.inf,
        **options: Unpack[QueryOptions],
    ) -> Crossings:
        """Every place where each ray meets the surface.

        >>> import ridgecast
        >>> crossings = ridgecast.Convex.sphere(1).cast_rays_all([0, 0, 5], [0, 0, -1])
        >>> crossings.distance.tolist(), crossings.kind.tolist()
        ([4.0, 6.0], [1, -1])
        """
        rays = ray_rows(origins, directions, max_distance)
        table = _native.cast_rays_all(self._handle, rays, filter_of(options))
        return Crossings._of(table, self._handle.frame())

    def closest_points(self, points: ArrayLike, **options: Unpack[QueryOptions]) -> ClosestPoints:
        """The nearest point of this geometry to each point."""
        given = rows("points", points, 3)
        table = _native.closest_points(self._handle, batch_shape(given), given, filter_of(options))
        return ClosestPoints(**unpacked(table))

    def signed_distances(
        self, points: ArrayLike, **options: Unpack[QueryOptions]
    ) -> SignedDistances:
        """The distance from each point to the surface, negative inside, and its gradient.

        >>> import ridgecast
        >>> found = ridgecast.Convex.sphere(1).signed_distances([[0, 0, 3], [0.25, 0, 0]])
        >>> found.distance.tolist(), found.gradient.tolist()
        ([2.0, -0.75], [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]])
        """
        given = rows("points", points, 3)
        table = _native.signed_distances(
            self._handle, batch_shape(given), given, filter_of(options)
        )
        return SignedDistances(**unpacked(table))

    def contains(self, points: ArrayLike, **options: Unpack[QueryOptions]) -> Flags:
        """Whether each point is inside or on the surface. Ground is solid below it."""
        given = rows("points", points, 3)
        table = _native.contains(self._handle, batch_shape(given), given, filter_of(options))
        return table["value"][()]

    def overlaps(
        self,
        shape: Geometry,
        poses: PoseLike,
        *,
        margin: float = 0,
        **options: Unpack[QueryOptions],
    ) -> Flags:
        """Whether a `Convex` touches this geometry at each pose, or is within `margin` of it."""
        shapes = _shapes(shape, poses, margin)
        return _native.overlaps(self._handle, shapes, filter_of(options))["value"][()]

    def contacts(
        self,
        shape: Geometry,
        poses: PoseLike,
        *,
        margin: float = 0,
        **options: Unpack[QueryOptions],
    ) -> Contacts:
        """The contacts of a `Convex` at each pose. Normals point the way to push it.

        >>> import ridgecast
        >>> floor = ridgecast.HeightField([[0, 0], [0, 0]], cell_size=10)
        >>> contacts = floor.contacts(ridgecast.Convex.sphere(1), [[3, 5, 9], [3, 5, 0.75]])
        >>> contacts.query.tolist(), contacts.depth.tolist()
        ([1], [0.25])
        """
        shapes = _shapes(shape, poses, margin)
        return Contacts(**_native.contacts(self._handle, shapes, filter_of(options)))

    def sweep(
        self,
        shape: Geometry,
        poses: PoseLike,
        motions: ArrayLike | Pose,
        *,
        turns: ArrayLike | None = None,
        margin: float = 0,
        **options: Unpack[QueryOptions],
    ) -> Impacts:
        """The first touch of a `Convex` that moves from each pose. It stops `margin` short.

        On the way it turns about its origin by `turns`, which are rotation vectors in degrees. If
        `motions` is a `Pose`, the shape goes there instead, and turns the shorter way round.
        """
        ends = [pose_rows("motions", motions)] if isinstance(motions, Pose) else []
        if ends and turns is not None:
            raise TypeError("a sweep to a Pose takes its turn from that; drop turns")
        moves = rows("motions", (0, 0, 0) if isinstance(motions, Pose) else motions, 3)
        spins = rows("turns", (0, 0, 0) if turns is None else turns, 3)
        shapes, end = _shapes(shape, poses, margin, moves, spins, *ends), next(iter(ends), None)
        table = _native.sweep(self._handle, shapes, moves, spins, end, filter_of(options))
        return Impacts(**unpacked(table))

    def render(self, **options: Unpack[RenderOptions]) -> Picture:
        """A ray-traced picture. Without a camera it frames the subject."""
        settings = settings_of(options)
        return picture_of(_native.render(self._handle, ((0, 0), (0, 0)), False, settings))

    def _preview(self) -> Picture:
        return self.render(**PREVIEW)

    def _repr_png_(self) -> bytes | None:
        try:
            return self._preview().to_png()
        except ValueError:
            return None


def _shapes(
    shape: Geometry, poses: PoseLike, margin: float, *others: Rows
) -> tuple[Shape, _native.Handle, Rows, float]:
    placed = pose_rows("poses", poses)
    return batch_shape(placed, *others), handle_of("shape", shape, "Convex"), placed, float(margin)


def _pairs(first: Geometry, first_poses: PoseLike, second: Geometry, second_poses: PoseLike) -> Any:
    poses = pose_rows("first_poses", first_poses), pose_rows("second_poses", second_poses)
    handles = handle_of("first", first), handle_of("second", second)
    return batch_shape(*poses), tuple(zip(handles, poses, strict=True))


def intersects(
    first: Geometry,
    second: Geometry,
    second_poses: PoseLike = IDENTITY,
    *,
    first_poses: PoseLike = IDENTITY,
) -> Flags:
    """Whether any two geometries touch or overlap. A mesh is a sheet, and all else is solid."""
    return _native.intersects(_pairs(first, first_poses, second, second_poses))["value"][()]


def distance(
    first: Geometry,
    second: Geometry,
    second_poses: PoseLike = IDENTITY,
    *,
    first_poses: PoseLike = IDENTITY,
) -> Separations:
    """The least distance between any two geometries.

    >>> import ridgecast
    >>> ball = ridgecast.Convex.sphere(1)
    >>> ridgecast.distance(ball, ball, [[5, 0, 0], [1, 0, 0]]).distance.tolist()
    [3.0, 0.0]
    """
    return Separations(
        **unpacked(_native.distance(_pairs(first, first_poses, second, second_poses)))
    )


def intersecting_triangles(
    first: Geometry,
    second: Geometry,
    second_poses: PoseLike = IDENTITY,
    *,
    first_poses: PoseLike = IDENTITY,
) -> TrianglePairs:
    """The triangles of two meshes or grounds that meet."""
    pairs = _pairs(first, first_poses, second, second_poses)
    return TrianglePairs(**_native.intersecting_triangles(pairs))
