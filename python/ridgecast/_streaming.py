"""Keeps the chunks around a moving viewer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import vector, whole
from ._chunks import Chunk, Key, chunk_of, key_of
from ._terrain import Terrain


@dataclass(frozen=True, eq=False)
class ChunkUpdate:
    """Drop first: a chunk that was built again is in both lists."""

    dropped: list[Key]
    added: list[Chunk]


class Streamer:
    """Keeps a quadtree of chunks around a viewer, each as coarse as a tolerance allows.

    The tolerance is in `pixels`, of `screen` pixels across `fov` degrees, or else in `metres`. With
    no `workers`, an update builds chunks for `budget` seconds. It notices edits by itself. Keywords
    that are left out have the defaults of the manual's page on streaming.

    >>> streamer = Streamer(Terrain(seed=7), cells=16, levels=3, pixels=30)
    >>> chunks = {chunk.key: chunk for chunk in streamer.settle([0, 0, 2000]).added}
    >>> sorted(chunks) == sorted(streamer.keys)
    True
    """

    def __init__(
        self,
        terrain: Terrain,
        *,
        pixels: float | None = None,
        fov: float | None = None,
        screen: float | None = None,
        metres: float | None = None,
        cells: int | None = None,
        levels: int | None = None,
        reach: float | None = None,
        max_chunks: int | None = None,
        workers: int | None = None,
        budget: float | None = None,
        morph_updates: int | None = None,
        prefetch: float | None = None,
        y_up: bool = False,
        surface: bool = False,
    ) -> None:
        if not isinstance(terrain, Terrain):
            raise TypeError(f"terrain must be a Terrain, but is {type(terrain).__name__}")
        counts = {"cells": cells, "levels": levels, "max_chunks": max_chunks, "workers": workers}
        counts["morph_updates"] = morph_updates
        self._terrain = terrain
        self._streamer = _native.Streamer(
            {"pixels": pixels, "fov": fov, "screen": screen, "metres": metres, "reach": reach}
            | {"budget": budget, "prefetch": prefetch, "y_up": y_up, "surface": surface}
            | {name: n if n is None else whole(name, n, 0, 2**31) for name, n in counts.items()}
        )

    def update(self, viewer: ArrayLike) -> ChunkUpdate:
        """Call it once in each frame, with z up. It never waits for a worker."""
        return self._update(viewer, waits=False)

    def settle(self, viewer: ArrayLike) -> ChunkUpdate:
        """Waits until every chunk meets the tolerance: for a loading screen, or a teleport."""
        return self._update(viewer, waits=True)

    def _update(self, viewer: ArrayLike, waits: bool) -> ChunkUpdate:
        position = vector("viewer", viewer, 3)
        dropped, added = self._streamer.update(self._terrain._handle, position, waits)
        return ChunkUpdate(dropped, [chunk_of(fields) for fields in added])

    @property
    def keys(self) -> list[Key]:
        """Of the chunks that are drawn now."""
        return self._streamer.keys()

    @property
    def is_settled(self) -> bool:
        """Whether the last update found nothing left to build or to morph."""
        return self._streamer.is_settled()

    def morph_weights(self, key: Key) -> NDArray[np.float32]:
        """(3, 3): how far to morph a chunk's inside, sides and corners, with the north row first."""
        return np.array(self._streamer.morph_weights(key_of(key)), np.float32)
