"""Endless terrain."""

from __future__ import annotations

import json
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _objects, _steps, _surface
from ._arrays import (
    Heights,
    Size,
    batch_shape,
    index_pair,
    json_value,
    rows,
    size_pair,
    vector,
    whole,
)
from ._chunks import Chunk, Key, chunk_of, key_of
from ._edit import Edit, Region, apply_to_file
from ._files import PathLike, Preset, Writing, Written, warn_about, written
from ._ground import Ground, HeightField
from ._maps import HeightMap
from ._objects import Objects
from ._pickles import State
from ._picture import PREVIEW, Picture, RenderOptions, picture_of, settings_of
from ._place import place_of
from ._steps import Step
from ._surface import River, SurfaceMap

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Origin = tuple[int, int] | None

_LISTS = ("step", "scatter")


class Recipe(TypedDict, total=False):
    """The keywords that shape a terrain. They are the keys of a recipe file."""

    landscape: Literal["alpine", "fractal", "hills", "islands", "mesa", "continent"]
    """The landscape whose values are used for the keywords that are left out."""
    style: Literal["smooth", "classic"]
    cell_size: float
    position: tuple[float, float]
    """Where lattice point (0, 0) stands."""
    feature_size: int
    """Cells between the coarsest points: a power of two. The relief scales along unless given."""
    relief: float
    roughness: float
    level_of_detail: int
    corners: tuple[float, float, float, float]
    period: tuple[int, int]
    erosion: dict[str, Any] | Literal[False]
    curve: dict[str, Any] | Literal[False]
    continent: dict[str, Any] | Literal[False]
    """A continent's `sea_share`, `mountains`, `wetness`, `detail` and `scale`."""
    window: dict[str, tuple[int, int]]
    """The `size` and `origin` that are used where a call gives none."""
    step: Sequence[Step]
    """Roads and other changes, each a dictionary or an `Edit`."""
    scatter: Sequence[Mapping[str, Any]]
    """The rules that place trees and rocks. They replace those that a continent starts with."""


class Terrain(Ground):
    """An endless world, which answers every query without being stored.

    The keywords are those of `Recipe`. `cache_limit` is in bytes, and changes only speed.

    >>> terrain = Terrain(seed=7)
    >>> terrain.heights(size=(200, 100), origin=(-5, 9)).shape
    (100, 200)
    >>> bool(terrain.cast_rays([1e9, 1e9, 9000], [0.1, 0, -1]).hit)
    True
    """

    def __init__(
        self,
        seed: int = 0,
        *,
        thickness: float = math.inf,
        cache_limit: int | None = None,
        **recipe: Unpack[Recipe],
    ) -> None:
        keys = {**recipe, "thickness": thickness, "cache_limit": cache_limit}
        self._handle = self._of(_made(seed, keys))._handle
        if "relief" not in recipe and (note := _native.recipe_warning(self._handle)):
            warnings.warn(note, stacklevel=2)

    @classmethod
    def textbook(cls, corners: ArrayLike, iterations: int, seed: int = 0, **recipe: Any) -> Terrain:
        """The algorithm as textbooks give it, from the heights (NW, NE, SW, SE).

        The map is its window. Past 15 iterations that is too large, so give each call a size.

        >>> Terrain.textbook([1, 2, 3, 4], iterations=1, relief=0).heights()[::2, ::2].tolist()
        [[1.0, 2.0], [3.0, 4.0]]
        """
        cells = 2 ** whole("iterations", iterations, 0, 30)
        keys = {"landscape": "fractal", "style": "classic", "feature_size": cells}
        keys["corners"] = vector("corners", corners, 4)
        if iterations <= 15:
            keys["window"] = {"size": [(cells >> recipe.get("level_of_detail", 0)) + 1] * 2}
        return cls._of(_made(seed, {**keys, **recipe}))

    @classmethod
    def wrapped(cls, size: Size, seed: int = 0, **recipe: Any) -> Terrain:
        """A world whose map of this size tiles. Sizes of 2**n + 1 keep the large features."""
        sides = size_pair("size", size)
        cells, period = _native.wrapping(_made(seed, recipe), sides)
        keys = {"feature_size": cells, "period": period, "window": {"size": sides}}
        return cls._of(_made(seed, {**keys, **recipe}))

    @classmethod
    def guided(
        cls, guide: ArrayLike | HeightMap, refine: int, seed: int = 0, **recipe: Any
    ) -> Terrain:
        """A world that keeps a coarse map's heights, and makes 2**`refine` cells of each one.

        A `landscape` with erosion needs `style="smooth"`, or the map's samples stand out as thorns.
        A continent takes the map as a sketch: sea at or below 0, and the higher the more mountainous.
        """
        own = guide if isinstance(guide, HeightMap) else HeightMap(guide)
        handle = _made(seed, recipe, (own._map, whole("refine", refine, 0, 30)))
        if "style" not in recipe and (note := _native.recipe_warning(handle)):
            warnings.warn(note, stacklevel=2)
        return cls._of(handle)

    @classmethod
    def read(cls, path: PathLike) -> Terrain:
        """Reads a recipe file, with its guide and its edits."""
        handle = _native.read_terrain(path)
        if note := _native.recipe_warning(handle):
            warn_about(path, [note])
        return cls._of(handle)

    @staticmethod
    def edit_file(path: PathLike, *edits: Edit) -> list[Region | None]:
        """Edits the terrain of a recipe file, as `ridgecast edit` does, and gives what each changed.

        Threads and processes that edit one recipe at the same time queue, so all their edits land.
        """
        return apply_to_file(path, edits)

    @staticmethod
    def add_steps_to_file(path: PathLike, *steps: Step) -> None:
        """Appends steps to the text of a recipe file, under the same lock as `edit_file`."""
        _native.add_steps_to_file(path, _steps.json_of(steps))

    def add_step(self, step: Step) -> Region | None:
        """Adds a step to the recipe, and gives samples that hold all that it changed.

        >>> terrain = Terrain(seed=7)
        >>> _ = terrain.add_step({"kind": "road", "points": [[0, 0, 90], [800, 0, 70]], "width": 8})
        >>> float(terrain.height_at((400, 0)))
        80.0
        """
        return _steps.add(self._handle, 0, step)

    def objects(self, size: Size | None = None, origin: Origin = None) -> Objects:
        """The objects of a window, as `ridgecast scatter` lists them."""
        return _objects.of_window(self._handle, self._window(size, origin))

    def write_objects(
        self, path: PathLike, size: Size | None = None, origin: Origin = None
    ) -> Written:
        """Writes them as a table (.csv), or as instances (.glb, .gltf)."""
        return written(path, _native.write_objects(path, self._handle, self._window(size, origin)))

    def remove_objects(self, ids: ArrayLike) -> int:
        """Removes objects by their ids, and gives how many were there. The recipe notes them."""
        return _objects.remove(self._handle, 0, ids)

    def forest(self) -> Forest:
        """A copy on which queries meet the objects too."""
        return Forest._of(_native.with_objects(self._handle, True))

    def build_chunk(
        self, key: Key, cells: int = 64, *, y_up: bool = False, surface: bool = False
    ) -> Chunk:
        """One chunk to draw, by its level and its index east and north. It is not stitched."""
        count = whole("cells", cells, 0, 2**31)
        return chunk_of(_native.build_chunk(self._handle, key_of(key), count, y_up, surface))

    def write(
        self,
        path: PathLike,
        size: Size | None = None,
        origin: Origin = None,
        *,
        preset: Preset | None = None,
        tile_size: int | None = None,
        height_range: tuple[float, float] | Literal["world"] | None = None,
        max_error: float | None = None,
        base: float | None = None,
        local: bool = False,
        map: SurfaceMap | None = None,
        textures: bool = False,
        least_catchment: float | None = None,
        cog: bool = False,
    ) -> Written:
        """Writes the recipe to .toml, with edits and a guide beside it; or else a window's heights.

        A window is never held whole. The keywords match `ridgecast generate`'s flags. A recipe keeps
        the edits that others have saved to it since this terrain was read from it or written to it.
        """
        layout = preset, tile_size, height_range, max_error, base, local
        writing = Writing(*layout, map, textures, least_catchment, cog)
        if not os.fspath(path).lower().endswith(".toml"):
            window = self._window(size, origin)
            return written(path, _native.write_window(path, self._handle, window, writing))
        if writing != Writing() or size is not None or origin is not None:
            raise TypeError("a recipe is the whole world, so it takes only a path")
        return written(path, _native.write_recipe(path, self._handle))

    @property
    def recipe(self) -> dict[str, Any]:
        """Every number of the recipe. Without a guide, `Terrain(**recipe)` is the same world."""
        keys = json.loads(_native.recipe_keys(self._handle))
        del keys["version"]
        keys["seed"] = int(keys["seed"])
        for name in _LISTS:
            keys[name] = keys[name] and _steps.without_nones(keys[name])
        return {name: value for name, value in keys.items() if value is not None}

    def _window(self, size: Size | None, origin: Origin) -> Region:
        saved: Any = _native.recipe_window(self._handle)
        return Region(
            index_pair("origin", saved[0] if origin is None else origin),
            size_pair("size", saved[1] if size is None else size),
        )

    def heights(self, size: Size | None = None, origin: Origin = None) -> Heights:
        """A window's heights, north row first, as `ridgecast generate` gives them.

        `size` is (width, height), and `origin` the lattice index of the south-west sample.
        """
        window = self._window(size, origin)
        _native.window_place(self._handle, window)
        heights = np.empty(window.size[::-1], np.float32)
        _native.fill_heights(self._handle, window.origin, heights)
        return heights

    def map(
        self, name: SurfaceMap, size: Size | None = None, origin: Origin = None
    ) -> NDArray[np.float32]:
        """A map of a window's surface, as `ridgecast generate --map` gives it.

        Its shape is (rows, columns), with a last axis if the map has several channels.

        >>> Terrain(seed=7).map("materials", size=(200, 100)).shape
        (100, 200, 7)
        """
        return _surface.of_window(self._handle, name, self._window(size, origin))

    def map_at(self, name: SurfaceMap, positions: ArrayLike) -> NDArray[np.float32]:
        """A map's values at each (x, y), or NaN where there is no ground."""
        return _surface.at_points(self._handle, name, positions)

    def rivers(
        self, size: Size | None = None, origin: Origin = None, least_catchment: float = 1e6
    ) -> list[River]:
        """The rivers of a continent's window that drain at least so many square metres."""
        return _surface.rivers(self._handle, self._window(size, origin), least_catchment)

    def to_map(self, size: Size | None = None, origin: Origin = None) -> HeightMap:
        """A window's heights as `heights` gives them, together with their place."""
        place = place_of(_native.window_place(self._handle, self._window(size, origin)))
        return HeightMap._of(_native.Map(self.heights(size, origin), place, None))

    def bake(self, size: Size | None = None, origin: Origin = None) -> HeightField:
        """A window stored for faster queries, with the same answers."""
        layout = (self._window(size, origin).origin, *_native.layout(self._handle)[1:])
        return HeightField._of(_native.field(self.heights(size, origin), layout, None))

    def prefetch(self, centre: ArrayLike, radius: float) -> None:
        """Fills the cache around (x, y), ahead of the queries there."""
        _native.prefetch(self._handle, vector("centre", centre, 2), radius)

    def render(
        self, size: Size | None = None, origin: Origin = None, **options: Unpack[RenderOptions]
    ) -> Picture:
        """A view from within the world, or with a `size`, that window from outside."""
        window, settings = self._window(size, origin), settings_of(options)
        return picture_of(_native.render(self._handle, window, size is not None, settings))

    def _preview(self) -> Picture:
        width, height = self._window(None, None).size
        return self.render((min(width, 2049), min(height, 2049)), **PREVIEW)

    def __repr__(self) -> str:
        recipe = self.recipe
        return f"<{self._kind} {recipe['landscape']}, seed {recipe['seed']}>"

    def _state(self) -> State:
        state: State = {"recipe": self.recipe, "thickness": self.thickness}
        state["cache_limit"] = _native.cache_limit(self._handle)
        if guide := _native.recipe_guide(self._handle):
            state["guide"] = HeightMap._of(guide[0]), guide[1]
        if patches := _native.edited_patches(self._handle):
            state["edits"] = [
                (tuple(at), heights.reshape(size[::-1])) for (at, size), heights in patches
            ]
        return state

    @classmethod
    def _restore(cls, state: State) -> Terrain:
        keys = {
            **state["recipe"],
            "thickness": state["thickness"],
            "cache_limit": state["cache_limit"],
        }
        guide = (state["guide"][0]._map, state["guide"][1]) if "guide" in state else None
        terrain = cls._of(_made(keys.pop("seed"), keys, guide))
        for origin, heights in state.get("edits", ()):
            terrain.edit(Edit.stamp(origin, heights))
        return terrain


class Forest(Terrain):
    """A terrain whose scattered objects are solid: rays, shapes, sensors and characters meet them.

    `heights`, `height_at`, `map` and `bake` still give the ground alone.

    >>> forest = Forest(seed=7, landscape="continent")
    >>> first = forest.objects(60)[0]
    >>> hits = forest.cast_rays(first.position + [0, 0, 100], [0, 0, -1])
    >>> forest.object_at(hits.point).tolist() == first.id.tolist()
    True
    """

    @classmethod
    def _of(cls, handle: _native.Handle) -> Self:
        is_ready = handle.kind() == "Forest"
        return super()._of(handle if is_ready else _native.with_objects(handle, True))

    def terrain(self) -> Terrain:
        """A copy on which queries meet the ground alone."""
        return Terrain._of(_native.with_objects(self._handle, False))

    def object_at(self, points: ArrayLike) -> NDArray[np.int64]:
        """The id of the object whose surface is nearest to each point, such as that of a hit.

        Where the ground is nearer, or the point is NaN, the id starts with -1.
        """
        given = rows("points", points, 3)
        return _native.objects_at(self._handle, batch_shape(given), given)["id"]


def _made(
    seed: int, given: dict[str, Any], guide: tuple[_native.Map, int] | None = None
) -> _native.Handle:
    keys: dict[str, Any] = {"version": 1, "seed": whole("seed", seed, 0, 2**64 - 1)}
    keywords = dict(given)
    thickness, limit = keywords.pop("thickness", math.inf), keywords.pop("cache_limit", None)
    for name, value in keywords.items():
        if name not in Recipe.__annotations__:
            raise TypeError(
                f"a terrain has no keyword {name!r}; use {', '.join(Recipe.__annotations__)}"
            )
        keys[name] = (_steps.tables_of if name in _LISTS else json_value)(name, value)
    limit = None if limit is None else whole("cache_limit", limit, 0, 2**62)
    return _native.terrain(json.dumps(keys), guide, thickness, limit)
