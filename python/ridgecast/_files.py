"""The options of readers and writers."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ._arrays import size_pair, vector, whole

PathLike = str | os.PathLike[str]
Preset = Literal["unity", "unreal", "terrain3d", "godot", "gazebo", "mujoco"]


class Written(NamedTuple):
    """What a call wrote."""

    files: list[Path]
    settings: dict[str, str]
    """What to enter in a preset's engine."""


@dataclass
class Reading:
    cell_size: float | None = None
    nodata: float | None = None
    encoding: str | None = None
    raw_size: tuple[int, int] | None = None
    big_endian: bool = False
    crs: str | None = None
    height_unit: str | None = None
    up: str | None = None
    window: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        self.raw_size = None if self.raw_size is None else size_pair("raw_size", self.raw_size)
        self.crs = crs_text(self.crs)
        self.window = None if self.window is None else vector("window", self.window, 4)


@dataclass
class Writing:
    preset: Preset | None = None
    tile_size: int | None = None
    height_range: tuple[float, ...] | Literal["world"] | None = None
    max_error: float | None = None
    base: float | None = None
    local: bool = False
    map: str | None = None
    textures: bool = False
    least_catchment: float | None = None
    cog: bool = False

    def __post_init__(self) -> None:
        if self.tile_size is not None:
            self.tile_size = whole("tile_size", self.tile_size, 0, 2**31)
        if self.height_range is not None and not isinstance(self.height_range, str):
            self.height_range = vector("height_range", self.height_range, 2)


def crs_text(crs: Any) -> str | None:
    """From a code, a text, or an object of pyproj or rasterio."""
    if crs is None or isinstance(crs, str):
        return crs
    return str(crs.to_wkt()) if hasattr(crs, "to_wkt") else f"EPSG:{crs}"


def tile_paths(path: PathLike | Sequence[PathLike]) -> list[PathLike]:
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    if not paths:
        raise ValueError("path is an empty list; name at least one tile")
    return paths


def warn_about(path: PathLike, notes: list[str]) -> None:
    for note in notes:
        warnings.warn(f"{os.fspath(path)}: {note}", stacklevel=3)


def written(path: PathLike, report: tuple[list[Path], list[tuple[str, str]], list[str]]) -> Written:
    files, settings, notes = report
    warn_about(path, notes)
    return Written(files, dict(settings))
