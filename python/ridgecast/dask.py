"""Lazy Dask arrays of heights, hits and viewsheds. They equal the eager ones bit for bit.

Each call takes the geometry as it is then. A worker process builds it once, on its first task.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

try:
    import dask.array as da
    from dask.base import tokenize
except ImportError as error:
    raise ImportError("this needs Dask: pip install 'ridgecast[dask]'") from error

from ._arrays import Heights, Size, numbers, size_pair, whole
from ._dask_maps import count_observers, read, sent, sight_lines
from ._geometry import Geometry, handle_of
from ._results import Hits
from ._surface import SurfaceMap, channel_shape
from ._terrain import Terrain
from ._worker_cache import opened

__all__ = ["cast_rays", "cast_rays_any", "count_observers", "heights", "map", "read", "sight_lines"]

_HIT = np.dtype(
    [
        ("distance", "f8"),
        ("point", "f8", 3),
        ("normal", "f8", 3),
        ("instance", "i4"),
        ("cell", "i8", 2),
        ("triangle", "i4"),
        ("_weights", "f8", 2),
        ("_foothold", "f4", 4),
    ]
)


def heights(
    terrain: Terrain,
    size: Size | None = None,
    origin: tuple[int, int] | None = None,
    chunks: Size = 4096,
) -> Any:
    """`Terrain.heights` for a window of any size. `chunks` is a tile's (width, height).

    >>> import ridgecast
    >>> window = heights(ridgecast.Terrain(seed=7), size=100_000)
    >>> window.shape, window[:2, :3].compute().shape
    ((100000, 100000), (2, 3))
    """
    return _window(terrain, None, size, origin, chunks)


def map(
    terrain: Terrain,
    name: SurfaceMap,
    size: Size | None = None,
    origin: tuple[int, int] | None = None,
    chunks: Size = 2048,
) -> Any:
    """`Terrain.map` for a window of any size. `chunks` is a tile's (width, height)."""
    return _window(terrain, name, size, origin, chunks)


def _window(
    terrain: Terrain,
    name: SurfaceMap | None,
    size: Size | None,
    origin: tuple[int, int] | None,
    chunks: Size,
) -> Any:
    """The heights, or else the map of this name."""
    handle_of("terrain", terrain, "Terrain")
    channels = () if name is None else channel_shape(name)
    (west, south), (width, height) = terrain._window(size, origin)
    for corner in ((west, south), (west + width - 1, south + height - 1)):
        _values(terrain, name, (1, 1), corner)
    tile, (digest, content) = size_pair("chunks", chunks), sent(terrain)
    if math.ceil(width / tile[0]) * math.ceil(height / tile[1]) > 2**24:
        raise ValueError(f"chunks of {tile} make more than the limit of {2**24} tiles")
    return da.map_blocks(
        _tile,
        digest,
        content,
        (west, south + height),
        name,
        name=f"ridgecast-{name or 'heights'}-{tokenize(digest, west, south, width, height, tile)}",
        chunks=da.core.normalize_chunks((*tile[::-1], *channels), (height, width, *channels)),
        meta=np.empty((0,) * (2 + len(channels)), np.float32),
    )


def _tile(
    digest: str,
    content: bytes,
    north_west: tuple[int, int],
    name: SurfaceMap | None,
    block_info: Any = None,
) -> Heights:
    (top, bottom), (left, right), *_ = block_info[None]["array-location"]
    terrain: Terrain = opened(digest, content)
    size, origin = (right - left, bottom - top), (north_west[0] + left, north_west[1] - bottom)
    return _values(terrain, name, size, origin)


def _values(
    terrain: Terrain, name: SurfaceMap | None, size: Size, origin: tuple[int, int]
) -> Heights:
    return terrain.heights(size, origin) if name is None else terrain.map(name, size, origin)


def _over_rays(
    task: Callable[..., Any],
    dtype: Any,
    geometry: Geometry,
    rays: dict[str, Any],
    chunks: int,
    options: Any,
) -> Any:
    handle_of("geometry", geometry)
    geometry.cast_rays_any(np.empty((0, 3)), (0, 0, 1), **{**options, "device": "cpu"})
    per_task, arrays = whole("chunks", chunks, 1, 2**31), []
    for name, given in rays.items():
        array = given if isinstance(given, da.Array) else numbers(name, given)
        if name == "max_distance":
            array = array[..., np.newaxis]
        elif array.shape[-1:] != (3,):
            raise ValueError(f"{name} has the shape {array.shape}; its last axis must be 3 long")
        if not isinstance(array, da.Array):
            rows = max(1, per_task // max(1, math.prod(array.shape[1:-1])))
            array = da.from_array(array, chunks=(rows, *[-1] * (array.ndim - 1)))
        arrays.append(array.rechunk({-1: -1}))
    axes = tuple(range(max(array.ndim for array in arrays) - 1))
    paired = [
        part
        for number, array in enumerate(arrays)
        for part in (array, (*axes[len(axes) + 1 - array.ndim :], -1 - number))
    ]
    digest, content = sent(geometry)
    meta = np.empty((0,) * len(axes), dtype)
    return da.blockwise(
        task,
        axes,
        *paired,
        content,
        None,
        digest=digest,
        options=options,
        concatenate=True,
        meta=meta,
    )


def _nearest(
    origins: Any, directions: Any, limits: Any, content: bytes, digest: str, options: Any
) -> Any:
    hits = opened(digest, content).cast_rays(origins, directions, limits[..., 0], **options)
    records = np.empty(hits.shape, _HIT)
    for name in _HIT.names or ():
        records[name] = getattr(hits, name)
    return records


def _any(
    origins: Any, directions: Any, limits: Any, content: bytes, digest: str, options: Any
) -> Any:
    return opened(digest, content).cast_rays_any(origins, directions, limits[..., 0], **options)


def cast_rays(
    geometry: Geometry,
    origins: Any,
    directions: Any,
    max_distance: Any = np.inf,
    *,
    chunks: int = 2**20,
    **options: Any,
) -> Hits:
    """`Geometry.cast_rays`, with a Dask array for each result. `dask.compute(hits)` gives them all.

    Dask arrays keep their own chunks. Others are cut into tasks of about `chunks` rays.
    """
    rays = {"origins": origins, "directions": directions, "max_distance": max_distance}
    records = _over_rays(_nearest, _HIT, geometry, rays, chunks, options)
    return Hits(
        **{name: records[name] for name in _HIT.names or ()}, _frame=geometry._handle.frame()
    )


def cast_rays_any(
    geometry: Geometry,
    origins: Any,
    directions: Any,
    max_distance: Any = np.inf,
    *,
    chunks: int = 2**20,
    **options: Any,
) -> Any:
    """`Geometry.cast_rays_any` as a Dask array."""
    rays = {"origins": origins, "directions": directions, "max_distance": max_distance}
    return _over_rays(_any, bool, geometry, rays, chunks, options)
