"""Height maps that are opened rather than read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arrays import vector
from ._files import PathLike, Reading, tile_paths, warn_about
from ._maps import HeightMap
from ._pickles import Picklable, State
from ._place import Place, place_of


class MapFile(Picklable):
    """A height map of any size, of which sight lines and viewsheds read only what they can touch.

    It takes the paths and the keywords of `HeightMap.read`. A pickle holds only those, so a worker
    must find the files at the same paths.
    """

    def __init__(self, path: PathLike | Sequence[PathLike], **options: Any) -> None:
        self._paths = [os.path.abspath(tile) for tile in tile_paths(path)]
        self._reading = Reading(**options)
        self._file = _native.OpenMap(self._paths, self._reading)
        self._report()

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        width, height = self._file.size()
        return height, width

    @property
    def place(self) -> Place:
        return place_of(self._file.place())

    def read(self, window: ArrayLike | None = None) -> HeightMap:
        """All of it, or the samples within (west, south, east, north) in its own coordinates."""
        if window is None:
            return self._read(((0, 0), self._file.size()))
        bounds = vector("window", window, 4)
        region = self._file.region_within(bounds)
        if region is None:
            raise ValueError(f"the window {bounds} holds no sample of the map")
        return self._read(region)

    def _read(self, region: tuple[Sequence[int], Sequence[int]]) -> HeightMap:
        own = HeightMap._of(self._file.read(region))
        self._report()
        return own

    def _report(self) -> None:
        warn_about(self._paths[0], self._file.new_warnings())

    def __repr__(self) -> str:
        return f"<MapFile of {self.shape[1]} x {self.shape[0]} heights>"

    def _state(self) -> State:
        # A worker keeps what it has opened, so a file that was written anew must pickle differently.
        changed = [os.stat(path).st_mtime_ns for path in self._paths]
        return {"paths": self._paths, "options": asdict(self._reading), "changed": changed}

    @classmethod
    def _restore(cls, state: State) -> MapFile:
        return cls(state["paths"], **state["options"])
