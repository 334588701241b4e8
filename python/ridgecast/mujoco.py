"""A MuJoCo model's geoms as the instances of a scene, for many environments. It needs `mujoco`."""

from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import numbers, whole, wholes
from ._convex import Convex
from ._geometry import Geometry, handle_of
from ._mesh import Mesh
from ._pose import Pose
from ._scene import Scene

__all__ = ["Bridge"]

# Half the side, in metres, that stands in for a plane without an end.
_PLANE_REACH = 1e4


class Bridge:
    """Inserts the geoms that can move once for each of `count` environments, and then moves them.

    With `world`, the geoms that are fixed to the world are inserted too, and are shared. Leave them
    out if the scene has its ground already. As for `mj_ray`, transparent geoms are left out, and
    `geom_groups` names the groups to take. `group` is the Ridgecast group of the moving instances,
    which a sensor can exclude: one number, or one for each of the model's geoms with -1 for none.
    """

    geoms: NDArray[np.int64]
    """MuJoCo's numbers of the geoms that move."""
    instances: NDArray[np.int64]
    """Their instances, by environment and then in the order of `geoms`."""
    world_geoms: NDArray[np.int64]
    world_instances: NDArray[np.int64]

    def __init__(
        self,
        scene: Scene,
        model: Any,
        count: int = 1,
        *,
        world: bool = True,
        geom_groups: Iterable[int] | None = None,
        group: ArrayLike | None = None,
    ) -> None:
        handle_of("scene", scene, "Scene")
        if not isinstance(model, mujoco.MjModel):
            raise TypeError(f"model must be a mujoco.MjModel, but is {type(model).__name__}")
        environments = np.arange(whole("count", count, 1, 2**24))[:, np.newaxis]
        groups = wholes("group", -1 if group is None else group, -1, 2**32 - 1)
        if groups.shape not in ((), (model.ngeom,)):
            raise ValueError(f"group has the shape {groups.shape}; use () or ({model.ngeom},)")
        is_taken, moves = _is_visible(model), _moves(model)
        if geom_groups is not None:
            is_taken &= np.isin(model.geom_group, list(geom_groups))
        self.geoms = np.flatnonzero(is_taken & moves)
        self.world_geoms = np.flatnonzero(is_taken & ~moves & bool(world))
        self._scene, self._geom_count = scene, model.ngeom

        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        poses = Pose(data.geom_xpos, rotation=data.geom_xmat.reshape(-1, 3, 3))
        taken = np.concatenate([self.geoms, self.world_geoms])
        keys = {geom: _key_of(model, geom) for geom in taken.tolist()}
        # All are built before the scene changes, so that a geom which is refused leaves it as it was.
        shapes = {
            key: _geometry_of(model, geom)
            for key, geom in {key: geom for geom, key in keys.items()}.items()
        }
        members = {key: scene.add_geometry(shape) for key, shape in shapes.items()}
        geometry = np.zeros(model.ngeom, int)
        geometry[taken] = [members[key] for key in keys.values()]
        self.world_instances = scene.insert(geometry[self.world_geoms], poses[self.world_geoms])
        self.instances = scene.insert(
            geometry[self.geoms],
            poses[self.geoms],
            moving=True,
            environment=environments,
            group=np.broadcast_to(groups, model.ngeom)[self.geoms],
        )

    def update(self, data: Any) -> None:
        """Moves all environments' instances to where MuJoCo has their geoms.

        `data` is an `MjData` for each environment, or one object whose `geom_xpos` and `geom_xmat`
        have an axis for the environments in front. `mj_step` leaves those a step old, so call
        `mj_kinematics` first where that matters.
        """
        count = len(self.instances)
        positions, rotations = (
            self._gathered(data, name, width)
            for name, width in (("geom_xpos", 3), ("geom_xmat", 9))
        )
        try:
            poses = Pose(positions, rotation=rotations.reshape(count, len(self.geoms), 3, 3))
        except ValueError:
            self._refuse_unposed(positions, rotations)
            raise
        self._scene.set_poses(self.instances, poses)

    def _refuse_unposed(self, positions: NDArray[Any], rotations: NDArray[Any]) -> None:
        is_finite = np.isfinite(positions).all(axis=-1) & np.isfinite(rotations).all(axis=-1)
        is_posed = is_finite & rotations.any(axis=-1)
        if not is_posed.all():
            environment, place = np.argwhere(~is_posed)[0]
            cause = (
                "has no pose yet; call mj_forward"
                if is_finite[environment, place]
                else "has a pose that is not finite"
            )
            raise ValueError(
                f"environment {environment}: geom {self.geoms[place]} {cause}"
            ) from None

    def _gathered(self, data: Any, name: str, width: int) -> NDArray[Any]:
        count = len(self.instances)
        if hasattr(data, name):
            array = numbers(name, getattr(data, name))
        elif isinstance(data, list | tuple) and all(hasattr(each, name) for each in data):
            array = numbers(name, [getattr(each, name) for each in data])
        else:
            raise TypeError(f"data must be MjData or a list of them, but is {type(data).__name__}")
        if array.size != count * self._geom_count * width or count > 1 and len(array) != count:
            raise ValueError(
                f"{name} has the shape {array.shape}; {count} environments of this model need "
                f"{(count, self._geom_count, width)}"
            )
        return array.reshape(count, self._geom_count, width).take(self.geoms, axis=1)


def _is_visible(model: Any) -> NDArray[np.bool_]:
    alpha, has_material = model.geom_rgba[:, 3].copy(), model.geom_matid >= 0
    alpha[has_material] = model.mat_rgba[model.geom_matid[has_material], 3]
    return np.asarray(alpha > 0)


def _moves(model: Any) -> NDArray[np.bool_]:
    body = model.geom_bodyid
    is_mocap = model.body_mocapid[model.body_rootid[body]] >= 0
    return np.asarray((model.body_weldid[body] != 0) | is_mocap)


def _key_of(model: Any, geom: int) -> tuple[float, ...]:
    """Geoms with one key have the same shape."""
    return (model.geom_type[geom], model.geom_dataid[geom], *model.geom_size[geom])


def _geometry_of(model: Any, geom: int) -> Geometry:
    kind, size = mujoco.mjtGeom(model.geom_type[geom]), model.geom_size[geom]
    asset = model.geom_dataid[geom]
    match kind.name.removeprefix("mjGEOM_"):
        case "SPHERE":
            return Convex.sphere(size[0])
        case "CAPSULE":
            return Convex.capsule(size[0], size[1])
        case "CYLINDER":
            return Convex.cylinder(size[0], size[1])
        case "BOX":
            return Convex.cuboid(size)
        case "ELLIPSOID":
            return Convex.hull(_points_on_a_sphere() * size)
        case "PLANE":
            x, y = np.where(size[:2] > 0, size[:2], _PLANE_REACH)
            return Mesh([[-x, -y, 0], [x, -y, 0], [x, y, 0], [-x, y, 0]], [[0, 1, 2], [0, 2, 3]])
        case "HFIELD":
            return _mesh_of_field(model, asset)
        case "MESH" | "SDF" if asset >= 0:
            vertices = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
            faces = model.mesh_face[model.mesh_faceadr[asset] :][: model.mesh_facenum[asset]]
            return Mesh(vertices, faces)
    raise ValueError(
        f"geom {geom} is a {kind.name}, which has no surface; leave it out with geom_groups"
    )


def _points_on_a_sphere(count: int = 2000) -> NDArray[np.float64]:
    """A Fibonacci lattice. Its hull lies within 0.2% of the sphere."""
    z = np.linspace(-1, 1, count)
    angle, radius = np.arange(count) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - z * z)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])


def _mesh_of_field(model: Any, asset: int) -> Mesh:
    """MuJoCo's height fields have walls and a bottom, which rays meet, so this is a closed mesh."""
    rows, columns = model.hfield_nrow[asset], model.hfield_ncol[asset]
    east, north, rise, base = model.hfield_size[asset]
    x, y = np.meshgrid(np.linspace(-east, east, columns), np.linspace(-north, north, rows))
    heights = model.hfield_data[model.hfield_adr[asset] :][: rows * columns] * rise
    top, index = (
        np.column_stack([x.ravel(), y.ravel(), heights]),
        np.arange(x.size).reshape(x.shape),
    )
    rim = np.concatenate([index[0, :-1], index[:-1, -1], index[-1, :0:-1], index[:0:-1, 0]])
    feet, centre = len(top) + np.arange(len(rim)), np.full(len(rim), len(top) + len(rim))
    cells = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    walls = np.column_stack([feet, np.roll(feet, -1), np.roll(rim, -1), rim])
    halves = np.concatenate([cells.reshape(-1, 4), walls])[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    below = np.concatenate([top[rim], [[0, 0, 0]]]) * (1, 1, 0) - (0, 0, base)
    bottom = np.column_stack([centre, np.roll(feet, -1), feet])
    return Mesh(np.concatenate([top, below]), np.concatenate([halves, bottom]))
