"""Training courses for robots."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, batch_shape, json_value, rows, whole
from ._files import PathLike, Writing, Written, written
from ._geometry import Geometry
from ._ground import HeightField
from ._mesh import Mesh
from ._pickles import State


class Course(Geometry):
    """A grid of tiles with upright risers. Levels get harder toward the east, and lanes run beside
    each other from south to north.

    Each of `lanes` is a kind's name, or a dictionary with its `kind` and any of `count`, `range`,
    `width`, `platform`, `margin`, `depth` and `bumps`. Those also serve as keywords for all lanes.
    The other keywords are `levels`, `seed`, `tile_size`, `cell_size`, `border`, `difficulty`,
    `jitter` and `shuffle`.

    >>> course = Course(["rough", {"kind": "stairs", "range": (0.1, 0.2)}], levels=3)
    >>> course.kinds[0].tolist(), course.spawn_points[2, 1].round(6).tolist()
    (['rough', 'stairs'], [20.0, 12.0, 2.0])
    """

    def __init__(
        self, lanes: Iterable[str | Mapping[str, Any]] | None = None, **settings: Any
    ) -> None:
        given = _native.defaults()["lanes"] if lanes is None else lanes
        shared = {name: settings.pop(name) for name in _LANE_KEYS if name in settings}
        settings["lane"] = [
            {**shared, **(lane if isinstance(lane, Mapping) else {"kind": lane})}
            for lane in (given.split(",") if isinstance(given, str) else given)
        ]
        keys = {name: json_value(name, value) for name, value in settings.items()}
        self._handle = _native.course(json.dumps(keys))

    @classmethod
    def read(cls, path: PathLike) -> Course:
        """Reads a course's settings from TOML."""
        return cls._of(_native.read_course(path))

    def write(self, path: PathLike, **options: Any) -> Written:
        """Writes the settings as .toml, the ground as MJCF (.xml) or a mesh, or else a height map.

        Only a height map takes keywords, which are those of `HeightMap.write`.
        """
        return written(path, _native.write_course(path, self._handle, Writing(**options)))

    @property
    def settings(self) -> dict[str, Any]:
        """Every number that decides it. `Course(**course.settings)` is the same course."""
        keys: dict[str, Any] = json.loads(_native.course_keys(self._handle))
        return {"lanes": keys.pop("lane"), **keys}

    @cached_property
    def _tiles(self) -> list[NDArray[Any]]:
        tiles = _native.course_tiles(self._handle)
        arrays = [
            np.array([[tile[part] for tile in level] for level in tiles]) for part in range(3)
        ]
        for array in arrays:
            array.flags.writeable = False
        return arrays

    @property
    def shape(self) -> tuple[int, ...]:
        """Levels and lanes, which index the arrays below."""
        return self.kinds.shape

    @property
    def kinds(self) -> NDArray[np.str_]:
        return self._tiles[0]

    @property
    def difficulties(self) -> Floats:
        return self._tiles[1]

    @property
    def spawn_points(self) -> Floats:
        """The middle of each tile, at the height of the highest ground there."""
        return self._tiles[2]

    def flat_patches(
        self, count: int, radius: float, max_rise: float = 0.02, seed: int = 0
    ) -> Floats:
        """Random points of the shape (levels, lanes, count, 3), around which the ground is level.

        Within `radius` its heights differ by at most `max_rise`. A tile with too few such points
        repeats them, and one with none has NaN.
        """
        count, seed = whole("count", count, 1, 2**24), whole("seed", seed, 0, 2**64 - 1)
        return _native.flat_patches(self._handle, count, radius, max_rise, seed)["value"]

    def height_at(self, positions: ArrayLike) -> Floats:
        """The height of the ground at each (x, y); NaN off the course."""
        given = rows("positions", positions, 2)
        return _native.course_heights(self._handle, batch_shape(given), given)["value"][()]

    def to_field(self) -> HeightField:
        """The course as a height field, whose risers are ramps of one cell."""
        return HeightField._of(_native.course_field(self._handle))

    def to_mesh(self) -> Mesh:
        """A copy of its triangles, for a simulator that takes them."""
        own = Mesh._of(self._handle)
        return Mesh(own.vertices, own.triangles)

    def __repr__(self) -> str:
        return f"<Course of {self.shape[0]} levels in {self.shape[1]} lanes>"

    def _state(self) -> State:
        return self.settings

    @classmethod
    def _restore(cls, state: State) -> Course:
        return cls(**state)


_LANE_KEYS = ("count", "range", "width", "platform", "margin", "depth", "bumps")
