"""Pictures, and the settings that they are drawn with."""

import os
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import size_pair, vector, whole
from ._files import PathLike

Raster = tuple[list[int], int, NDArray[np.uint8]]


@dataclass(frozen=True, eq=False)
class Picture:
    """An image that shows in a notebook, and that `numpy.asarray` takes."""

    pixels: NDArray[Any]
    """Rows from the top: RGB or grey bytes, or for depth 16-bit levels with 0 for a miss."""
    camera: tuple[float, ...] | None = None
    look_at: tuple[float, ...] | None = None
    depth_range: tuple[float, ...] | None = None
    """The metres that the levels 65535 and 1 stand for."""

    def to_png(self) -> bytes:
        pixels = self.pixels.astype(self.pixels.dtype.newbyteorder(">"))
        height, width = pixels.shape[:2]
        return _native.encode_png((width, height), pixels[0, :1].nbytes, pixels.tobytes())

    def write(self, path: PathLike) -> None:
        if not os.fspath(path).lower().endswith(".png"):
            raise ValueError(f"{os.fspath(path)}: pictures are PNG, so end the name in .png")
        _native.write_bytes(path, self.to_png())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def _repr_png_(self) -> bytes:
        return self.to_png()

    def __repr__(self) -> str:
        return f"<Picture of {self.pixels.shape[1]} x {self.pixels.shape[0]}>"


class RenderOptions(TypedDict, total=False):
    """The keywords of every `render`. They match the command line's flags."""

    image_size: tuple[int, int] | None
    mode: Literal["colour", "color", "hillshade", "depth", "normal", "cost"]
    view: Literal["whole", "scenic", "horizon", "top", "ground"] | None
    bearing: float | None
    camera: tuple[float, float, float] | None
    look_at: tuple[float, float, float] | None
    fov: float
    sun: tuple[float, float] | None
    samples: int
    palette: str | None
    water: float | None
    """The water level. None leaves it out; a terrain has it at 0 by default."""
    haze: float
    horizon: float | None
    max_cost: int | None
    device: Literal["cpu", "gpu"]
    scatter: bool
    """False leaves out a terrain's trees, rocks and other objects."""


def settings_of(options: RenderOptions) -> dict[str, Any]:
    settings: dict[str, Any] = dict.fromkeys(RenderOptions.__annotations__)
    for name in options.keys() - settings.keys():
        raise TypeError(f"render() has no keyword {name!r}; use {', '.join(settings)}")
    settings["device"] = "cpu"
    settings.update({name: value for name, value in options.items() if value is not None})
    for name, length in (("camera", 3), ("look_at", 3), ("sun", 2)):
        if settings[name] is not None:
            settings[name] = vector(name, settings[name], length)
    for name, most in (("samples", 4096), ("max_cost", 2**32 - 1)):
        if settings[name] is not None:
            settings[name] = whole(name, settings[name], 1, most)
    if settings["image_size"] is not None:
        settings["image_size"] = size_pair("image_size", settings["image_size"])
    return {**settings, "is_dry": options.get("water", 0) is None}


def pixels_of(raster: Raster) -> NDArray[Any]:
    (width, height), depth, content = raster
    if depth == 2:
        return content.view(">u2").astype(np.uint16).reshape(height, width)
    return content.reshape((height, width, 3) if depth == 3 else (height, width))


def picture_of(photo: tuple[Raster, list[list[float]], list[float] | None]) -> Picture:
    raster, (camera, look_at), depths = photo
    return Picture(
        pixels_of(raster), tuple(camera), tuple(look_at), tuple(depths) if depths else None
    )


PREVIEW: RenderOptions = {"image_size": (560, 315), "samples": 2}
