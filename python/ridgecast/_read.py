"""Opens any input."""

from typing import Any

from . import _native
from ._course import Course
from ._files import PathLike
from ._ground import HeightField
from ._mesh import Mesh
from ._scene import Scene
from ._terrain import Terrain


def read(path: PathLike, **options: Any) -> HeightField | Mesh | Terrain | Scene | Course:
    """The geometry of a height map, a mesh, a recipe, a scene or a course. Keywords go to its `read`."""
    kinds: dict[str, type[HeightField | Mesh | Terrain | Scene | Course]]
    kinds = {
        "HeightMap": HeightField,
        "Mesh": Mesh,
        "Terrain": Terrain,
        "Scene": Scene,
        "Course": Course,
    }
    return kinds[_native.file_kind(path)].read(path, **options)
