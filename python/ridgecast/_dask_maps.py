"""The part of `ridgecast.dask` that works on maps. With a `MapFile`, each worker reads its own windows."""

import math
from dataclasses import fields
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import delayed
from numpy.typing import ArrayLike

from . import _native, _sight
from ._arrays import Heights, Size, batch_shape, rows, size_pair, whole
from ._ground_input import AnyGround, GroundInput, Stored
from ._map_file import MapFile
from ._maps import HeightMap
from ._sites import Sites
from ._terrain import Terrain
from ._worker_cache import PickledGeometry, opened

_LINE = np.dtype(
    [
        ("visible", "?"),
        ("hidden", "?"),
        ("distance", "f8"),
        ("clearance", "f8"),
        ("blocker", "f8", 3),
        ("fresnel", "f8"),
        ("bearing", "f8"),
    ]
)


def sent(geometry: object) -> tuple[str, Any]:
    """Pickles a geometry into one key of the task graph, which all tasks share."""
    digest, content = PickledGeometry.of(geometry)
    return digest, delayed(content, name=f"ridgecast-geometry-{digest}", traverse=False)


def _job(ground: AnyGround, options: dict[str, Any]) -> tuple[str, Any]:
    """Sends the ground with its keywords, among which may be screens."""

    def picklable(value: Any) -> Any:
        if value is None or isinstance(value, MapFile | Terrain):
            return value
        return HeightMap._of(GroundInput.of_stored(value).heights)

    maps = {
        name: picklable(options[name]) for name in options.keys() & {"screens", "screen_heights"}
    }
    return sent((picklable(ground), {**options, **maps}))


def _tiles(task: Any, file: MapFile, chunks: Size, *arguments: Any) -> Any:
    """An array on the map's grid. `task` gets the arguments and then a tile's region."""
    tile, (height, width) = size_pair("chunks", chunks), file.shape
    if math.ceil(width / tile[0]) * math.ceil(height / tile[1]) > 2**24:
        raise ValueError(f"chunks of {tile} make more than the limit of {2**24} tiles")
    return da.map_blocks(
        _tile,
        task,
        height,
        *arguments,
        name=f"ridgecast-map-{tokenize(task, tile, *arguments)}",
        chunks=da.core.normalize_chunks(tile[::-1], file.shape),
        meta=np.empty((0, 0), np.float32),
    )


def _tile(task: Any, height: int, *arguments: Any, block_info: Any = None) -> Any:
    (top, bottom), (left, right) = block_info[None]["array-location"]
    return task(*arguments, ((left, height - bottom), (right - left, bottom - top)))


def read(file: MapFile, chunks: Size = 4096) -> Any:
    """The heights of an opened map. `chunks` is a tile's (width, height)."""
    if not isinstance(file, MapFile):
        raise TypeError(f"file must be a MapFile, but is {type(file).__name__}")
    return _tiles(_read, file, chunks, *sent(file))


def _read(digest: str, content: bytes, region: Any) -> Heights:
    file: MapFile = opened(digest, content)
    return file._read(region).heights


def count_observers(
    ground: Stored,
    observers: ArrayLike | Sites,
    *,
    observer_height: ArrayLike = 2,
    chunks: int = 16,
    tile_size: Size = 4096,
    **options: Any,
) -> Any:
    """`ridgecast.count_observers` on a map's whole grid.

    It gives a Dask array, which for a `DataArray` is wrapped in its coordinates. A task takes
    `chunks` observers. On a `MapFile` it takes a tile of `tile_size` instead, with the observers
    that reach it.
    """
    limits = [options.pop(name, None) for name in ("radius", "sector", "vertical_limits")]
    eyes = _sight.observer_rows(observers, observer_height, *limits).array
    options["radius"] = _sight.shared_radius(limits[0])
    if isinstance(ground, MapFile):
        land, sight = _prepared(ground, options)
        regions = np.array(_native.reached_regions(land, rows("observers", eyes, 9), sight))
        shared = delayed((eyes, regions), pure=True, traverse=False)
        return _tiles(_count_tile, ground, tile_size, *_job(ground, options), shared)
    land, step = GroundInput.of_stored(ground), whole("chunks", chunks, 1, 2**31)
    own = HeightMap._of(land.heights)
    job, count = _job(own, options), delayed(_count, pure=True)
    shares = [count(*job, eyes[at : at + step], None) for at in range(0, len(eyes) or 1, step)]
    counts = da.stack([da.from_delayed(share, own.shape, np.float32) for share in shares]).sum(0)
    return counts if land.layout is None else land.layout.like_source(counts, "observers")


def _prepared(ground: AnyGround, options: dict[str, Any]) -> tuple[GroundInput, _sight.Sight]:
    rest: Any = {"target_height": 0, "refraction": None, "flat": False, **options}
    own = [rest.pop(name) for name in ("target_height", "refraction", "flat", "radius")]
    return _sight.prepared(ground, _sight.Sight(0, *own), rest)


def _count(digest: str, content: bytes, eyes: Any, region: Any) -> Heights:
    land, sight = _prepared(*opened(digest, content))
    counts = _native.count_observers(land, rows("observers", eyes, 9), sight, region)
    land.report()
    return np.asarray(counts.heights())


def _count_tile(digest: str, content: bytes, shared: Any, region: Any) -> Heights:
    (eyes, regions), (first, size) = shared, np.array(region)
    starts, ends = regions[:, 0], regions[:, 0] + regions[:, 1]
    is_near = ((starts < first + size) & (first < ends)).all(axis=1)
    return _count(digest, content, eyes[is_near], region)


def sight_lines(
    ground: AnyGround,
    observers: ArrayLike | Sites,
    targets: ArrayLike | Sites,
    *,
    observer_height: ArrayLike = 2,
    target_height: ArrayLike = 0,
    frequency: ArrayLike | None = None,
    chunks: int = 4096,
    **options: Any,
) -> _sight.SightLines:
    """`ridgecast.sight_lines`, with a Dask array for each result and about `chunks` lines to a task."""
    ends = _sight.line_rows(observers, targets, observer_height, target_height, frequency)
    shape, (digest, content) = batch_shape(*ends), _job(ground, options)
    table = np.concatenate([np.broadcast_to(own, (*shape, own.shape[-1])) for _, own in ends], -1)
    links = da.from_array(table.reshape(-1, 7), chunks=(whole("chunks", chunks, 1, 2**31), -1))
    records = da.blockwise(
        _lines,
        "i",
        links,
        "ij",
        content,
        None,
        digest=digest,
        concatenate=True,
        meta=np.empty(0, _LINE),
    ).reshape(shape)
    return _sight.SightLines(**{own.name: records[own.name] for own in fields(_sight.SightLines)})


def _lines(links: Any, content: bytes, digest: str) -> Any:
    ground, options = opened(digest, content)
    own = dict(zip(("observer_height", "target_height", "frequency"), links[:, 4:].T, strict=True))
    lines = _sight.sight_lines(ground, links[:, :2], links[:, 2:4], **own, **options)
    records = np.empty(len(links), _LINE)
    for name in _LINE.names or ():
        records[name] = getattr(lines, name)
    return records
