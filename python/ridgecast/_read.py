"""Opens any input."""

from typing import Any

from . import _native
from ._files import PathLike
from ._ground import HeightField
from ._mesh import Mesh
from ._scene import Scene
from ._terrain import Terrain


def read(path: PathLike, **options: Any) -> HeightField | Mesh | Terrain | Scene:
    """The geometry of a height map, a mesh, a recipe or a scene. Keywords go to its class's `read`."""
    kinds: dict[str, type[HeightField | Mesh | Terrain | Scene]]
    kinds = {"HeightMap": HeightField, "Mesh": Mesh, "Terrain": Terrain, "Scene": Scene}
    return kinds[_native.file_kind(path)].read(path, **options)
