"""Geometries placed by instances."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _objects, _steps
from ._arrays import (
    ALL_LAYERS,
    Flags,
    Floats,
    Indices,
    Rows,
    Shape,
    batch_shape,
    numbers,
    rows,
    whole,
    wholes,
)
from ._convex import Convex
from ._edit import Edit, Region, apply
from ._files import PathLike, Reading, Written, warn_about, written
from ._geometry import Geometry, handle_of
from ._pickles import KINDS, State
from ._pose import IDENTITY, Pose, PoseLike, pose_rows
from ._results import Contacts


class Instances(NamedTuple):
    """A copy of all that a scene holds, in the order of `ids`. Poses are in metres."""

    ids: Indices
    geometry: Indices
    poses: Pose
    moving: Flags
    layers: NDArray[np.uint64]
    collides_with: NDArray[np.uint64]
    group: NDArray[np.int64]
    """-1 for none."""


@dataclass(frozen=True, eq=False)
class Collisions:
    """One frame's pairs of instances, each with the lower first."""

    pairs: Indices
    began: Indices
    """Those that did not collide at the call before."""
    ended: Indices
    contacts: Contacts
    """`query` is the row of `pairs`. Only pairs with a convex side have contacts."""


class Scene(Geometry):
    """Geometries placed by instances that stand still or move. Both are named by numbers.

    The number of a removed instance is given out again. A convex instance collides with all that
    is within `margin` of it.

    >>> import ridgecast
    >>> scene = Scene()
    >>> ground = scene.insert(ridgecast.HeightField([[0, 0], [0, 0]], cell_size=100))
    >>> balls = scene.insert(ridgecast.Convex.sphere(1), [[10, 10, 5], [20, 10, 5]], moving=True)
    >>> scene.set_poses(balls, [[10, 10, 5], [20, 10, 0.5]])
    >>> scene.collide().began.tolist()
    [[0, 2]]
    """

    names: dict[str, int]
    """The geometries that a scene file names."""
    crs: str | None = None

    def __init__(self, margin: float = 0) -> None:
        self._handle, self.names = _native.scene(margin), {}

    @classmethod
    def read(cls, path: PathLike) -> "Scene":
        """Reads a scene file. Its instances count from 0, in the file's order."""
        handle, crs, names, notes = _native.read_scene(path, Reading())
        warn_about(path, notes)
        scene = cls._of(handle)
        scene.crs, scene.names = crs, names
        return scene

    def write(self, path: PathLike, *, environment: int | None = None) -> Written:
        """Writes the shared instances, and those of `environment`, as MJCF (.xml) or glTF."""
        own = None if environment is None else whole("environment", environment, 0, 2**32 - 1)
        return written(path, _native.write_scene(path, self._handle, own))

    def add_geometry(self, geometry: Geometry) -> int:
        """Adds a copy for instances to share, which `edit` and `update_mesh` can change."""
        return _native.add_geometry(self._handle, handle_of("geometry", geometry), False)

    def remove_geometry(self, geometry: int) -> None:
        _native.remove_geometry(self._handle, _member(geometry))

    def insert(
        self,
        geometry: Geometry | ArrayLike,
        poses: PoseLike = IDENTITY,
        *,
        moving: ArrayLike = False,
        layers: ArrayLike = 1,
        collides_with: ArrayLike = ALL_LAYERS,
        group: ArrayLike | None = None,
        scale: ArrayLike = 1,
        environment: ArrayLike | None = None,
    ) -> NDArray[np.int64]:
        """Adds instances, and gives their numbers. All arguments broadcast.

        `geometry` is numbers from `add_geometry`, or a geometry to add first, which is removed again
        with its last instance. Two instances collide if one moves, each is on a layer that the
        other collides with, they share no group, and they are not in different environments. An
        instance without an environment, or with -1, is shared by all.

        `scale` is one number or three for each instance, and a negative one mirrors. Three numbers
        for three instances are one for each; write `[[x, y, z]]` to scale them all by axis.
        """
        placed, is_new = pose_rows("poses", poses), isinstance(geometry, Geometry)
        given: Any = 0 if is_new else geometry
        roles = {
            "geometry": wholes("geometry", given, 0, 2**31 - 1),
            "moving": numbers("moving", moving).astype(bool),
            "layers": wholes("layers", layers, 0, ALL_LAYERS),
            "collides_with": wholes("collides_with", collides_with, 0, ALL_LAYERS),
            "group": wholes("group", -1 if group is None else group, -1, 2**32 - 1),
            "environment": wholes(
                "environment", -1 if environment is None else environment, -1, 2**32 - 1
            ),
        }
        others = [placed, *(Rows(name, own[..., None]) for name, own in roles.items())]
        scales = _scale_rows(scale, batch_shape(*others))
        shape = batch_shape(*others, scales)
        ids: list[int] = []
        if isinstance(geometry, Geometry):
            member = handle_of("geometry", geometry)
            roles["geometry"] = np.array(_native.add_geometry(self._handle, member, True))
        try:
            columns = [np.broadcast_to(own, shape).ravel().tolist() for own in roles.values()]
            columns[-2:] = [[None if own < 0 else own for own in each] for each in columns[-2:]]
            columns.append(np.broadcast_to(scales.array, (*shape, 3)).reshape(-1, 3).tolist())
            ids = _native.insert(self._handle, shape, placed, list(zip(*columns, strict=True)))
        finally:
            if is_new and not ids:
                self.remove_geometry(int(roles["geometry"]))
        return np.array(ids, np.int64).reshape(shape)[()]

    def remove(self, instances: ArrayLike) -> None:
        _native.remove(self._handle, _ids(instances).ravel())

    def set_poses(self, instances: ArrayLike, poses: PoseLike) -> None:
        """Moves any number of instances, and refreshes the trees once."""
        ids, placed = _ids(instances), pose_rows("poses", poses)
        if batch_shape(Rows("instances", ids[..., None]), placed) != ids.shape:
            raise ValueError(
                f"poses is a batch of {placed.array.shape[:-1]}, instances of {ids.shape}"
            )
        _native.set_poses(self._handle, ids.shape, ids.ravel(), placed)

    def edit(self, geometry: int, edit: Edit) -> Region | None:
        """Changes ground, in its own frame. All its instances follow."""
        return apply(self._handle, _member(geometry), edit)

    def add_step(self, geometry: int, step: _steps.Step) -> Region | None:
        """As `Terrain.add_step`, on a terrain or a forest of this scene."""
        return _steps.add(self._handle, _member(geometry), step)

    def remove_objects(self, geometry: int, ids: ArrayLike) -> int:
        """As `Terrain.remove_objects`, on a forest of this scene."""
        return _objects.remove(self._handle, _member(geometry), ids)

    def update_mesh(self, geometry: int, vertices: ArrayLike) -> bool:
        """As `Mesh.update`. All its instances follow."""
        return _native.update_mesh(self._handle, _member(geometry), rows("vertices", vertices, 3))

    def collide(self) -> Collisions:
        """All that collides now, and what has changed since the last call."""
        pairs, began, ended, contacts = _native.collide(self._handle)
        return Collisions(pairs["value"], began["value"], ended["value"], Contacts(**contacts))

    def instances(self) -> Instances:
        index, geometry, poses, *roles, _, _ = _native.instances(self._handle).values()
        return Instances(index, geometry, Pose._of(poses), *roles)

    def scales(self) -> Floats:
        """Three factors for each instance, in the order of `instances`."""
        return _native.instances(self._handle)["scale"]

    def environments(self) -> NDArray[np.int64]:
        """Each instance's environment or -1, in the order of `instances`."""
        return _native.instances(self._handle)["environment"]

    def geometries(self) -> dict[int, Geometry]:
        """A copy of each geometry, by its number."""
        kinds: dict[str, Any] = KINDS
        handles = sorted(_native.geometries(self._handle).items())
        return {number: kinds[handle.kind()]._of(handle) for number, handle in handles}

    def __repr__(self) -> str:
        return f"<Scene of {len(self.instances().ids)} instances>"

    def _state(self) -> State:
        # Another thread may change the scene while it is read.
        still = self._of(_native.framed_scene(self._handle, self._handle.frame()))
        contents: State = {"geometries": still.geometries()}
        contents["instances"] = still.instances()._asdict()
        contents["instances"] |= {"scale": still.scales(), "environment": still.environments()}
        contents["transient"] = _native.transient_geometries(still._handle)
        notes = {"frame": self._handle.frame(), "crs": self.crs, "names": self.names}
        return {"margin": _native.scene_margin(self._handle), **contents, **notes}

    @classmethod
    def _restore(cls, state: State) -> "Scene":
        scene, geometries, own = cls(state["margin"]), state["geometries"], state["instances"]
        # Stand-ins fill the gaps that removals left, so that all keep their numbers.
        members = range(max(geometries, default=-1) + 1)
        transient = set(state.get("transient", ()))
        for number in members:
            member = geometries.get(number) or Convex.sphere(0)
            _native.add_geometry(scene._handle, member._handle, number in transient)
        slots = np.arange(own["ids"].max(initial=-1) + 1)
        row = np.searchsorted(own["ids"], slots)
        names = ("moving", "layers", "collides_with", "group", "scale", "environment")
        roles = {name: own[name][row] for name in names if name in own}
        scene.insert(own["geometry"][row], own["poses"][row], **roles)
        scene.remove(np.setdiff1d(slots, own["ids"]))
        for number in members - geometries.keys():
            scene.remove_geometry(number)
        if state["frame"] != scene._handle.frame():
            scene._handle = _native.framed_scene(scene._handle, state["frame"])
        scene.crs, scene.names = state["crs"], dict(state["names"])
        return scene


def _scale_rows(scale: ArrayLike, batch: Shape) -> Rows:
    factors = numbers("scale", scale).astype(np.float64)
    is_by_axis = factors.shape[-1:] == (3,) and (factors.ndim > len(batch) or batch[-1] != 3)
    return Rows("scale", factors if is_by_axis else np.repeat(factors[..., None], 3, -1))


def _ids(instances: ArrayLike) -> NDArray[np.int64]:
    return wholes("instances", instances, 0, 2**31 - 1)


def _member(geometry: int) -> int:
    return whole("geometry", geometry, 0, 2**31 - 1)
