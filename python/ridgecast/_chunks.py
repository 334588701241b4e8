"""Ground as triangles to draw, a square at a time."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Heights, index_pair, whole

Key = tuple[int, int, int]
"""A chunk's level, and its index east and north among the chunks of that level."""


@dataclass(frozen=True, eq=False)
class Chunk:
    """A square of ground. Its vertices are a full grid, with the north row first."""

    key: Key
    origin: tuple[float, float, float]
    """Where to place the mesh: its south-west corner, at height zero."""
    positions: NDArray[np.float32]
    normals: NDArray[np.float32]
    uvs: NDArray[np.float32]
    triangles: NDArray[np.uint32]
    error: float
    """The mesh is nowhere more than these metres above or below the true ground."""
    morph_heights: NDArray[np.float32]
    """Each vertex's height on the next coarser level."""
    morph_normals: NDArray[np.float32]
    heights: Heights
    """For a height-field collider: a square grid that is not stitched. NaN is a hole."""
    spacing: float
    centre: tuple[float, float, float]
    """The middle of that grid, at height zero."""
    colours: NDArray[np.float32] | None
    """Each vertex's sRGB, if the surface was asked for."""
    materials: NDArray[np.float32] | None

    def __repr__(self) -> str:
        return f"<Chunk {self.key} of {len(self.triangles)} triangles>"


def chunk_of(fields: dict[str, Any]) -> Chunk:
    count = fields["heights"].size
    for name in ("positions", "normals", "uvs", "morph_normals", "colours", "materials"):
        fields[name] = fields[name].reshape(count, -1) if fields[name].size else None
    fields["triangles"] = fields["triangles"].reshape(-1, 3)
    fields["heights"] = fields["heights"].reshape(math.isqrt(count), -1)
    return Chunk(**fields)


def key_of(key: Key) -> Key:
    if np.shape(key) != (3,):
        raise ValueError(f"key must be a level and an index east and north, but is {key!r}")
    return whole("the level", key[0], 0, 2**31), *index_pair("the index", key[1:])
