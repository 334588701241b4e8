"""Triangle meshes."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, Indices, packed, rows, wholes
from ._files import PathLike, Reading, Written, warn_about, written
from ._geometry import Geometry
from ._pickles import State


class Mesh(Geometry):
    """Triangles of any shape, open or closed. Each is three indices into `vertices`.

    `quality="fast"` builds sooner and casts more slowly, with the same answers.

    >>> mesh = Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]], [[0, 1, 2]])
    >>> mesh.cast_rays([1, 2, 3], [0, 0, -1]).barycentric.tolist()
    [0.25, 0.25, 0.5]
    """

    def __init__(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        *,
        quality: Literal["high", "fast"] = "high",
        max_bloat: float = 1.25,
    ) -> None:
        if quality not in ("high", "fast"):
            raise ValueError(f'quality is {quality!r}; use "high" or "fast"')
        corners = rows("vertices", vertices, 3)
        if corners.array.ndim != 2:
            raise ValueError(f"vertices has the shape {corners.array.shape}; use (n, 3)")
        indices = wholes("triangles", triangles, 0, len(corners.array) - 1)
        if indices.shape[1:] != (3,) and indices.shape != (0,):
            raise ValueError(f"triangles has the shape {indices.shape}; use (n, 3)")
        indices = packed(indices.reshape(-1, 3), np.uint32)
        self._handle = _native.mesh(corners, indices, quality == "fast", max_bloat)

    @classmethod
    def read(cls, path: PathLike, *, up: Literal["y", "z"] | None = None) -> "Mesh":
        """Reads OBJ, STL, PLY, glTF or GLB. `up` is the file's up axis: y for glTF, else z."""
        handle, notes = _native.read_mesh(path, Reading(up=up))
        warn_about(path, notes)
        return cls._of(handle)

    def write(self, path: PathLike) -> Written:
        return written(path, _native.write_mesh(path, self._handle))

    @property
    def vertices(self) -> Floats:
        """A copy of the vertices, rounded as queries see them."""
        return _native.mesh_vertices(self._handle).reshape(-1, 3)

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """A copy of each triangle's three indices."""
        return _native.mesh_triangles(self._handle).reshape(-1, 3)

    def update(self, vertices: ArrayLike) -> bool:
        """Moves the vertices and refits the tree. Returns True if the tree was rebuilt instead."""
        return _native.update_mesh(self._handle, 0, rows("vertices", vertices, 3))

    def self_intersections(self) -> Indices:
        """The pairs of triangles that pass through or touch each other, without shared edges."""
        return _native.self_intersections(self._handle)["triangle"]

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.triangles)} triangles>"

    def _state(self) -> State:
        is_fast, max_bloat = _native.mesh_settings(self._handle)
        settings = {"quality": "fast" if is_fast else "high", "max_bloat": max_bloat}
        return {"vertices": self.vertices, "triangles": self.triangles, **settings}

    @classmethod
    def _restore(cls, state: State) -> "Mesh":
        return cls(**state)
