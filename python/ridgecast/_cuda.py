"""CUDA arrays and streams of any framework, through `__cuda_array_interface__`."""

from __future__ import annotations

import math
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Shape

Address = tuple[int, tuple[int, int]]
"""Where an array starts, and the bytes from row to row and from item to item."""

_LEGACY_STREAM = 1


class CudaArray:
    """Readings in a card's memory, which the next call overwrites.

    `torch.as_tensor`, `cupy.asarray`, `jax.numpy.asarray` and `warp.array` take it.
    """

    shape: Shape
    ndim: int
    dtype: np.dtype[Any]
    _memory: _native.DeviceMemory
    _stream = 0

    @classmethod
    def _of(cls, memory: _native.DeviceMemory, shape: Shape, dtype: type) -> CudaArray:
        array = cls()
        array._memory, array.dtype = memory, np.dtype(dtype)
        array.shape, array.ndim = shape, len(shape)
        return array

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self._memory.address if math.prod(self.shape) else 0, False),
            "strides": None,
            "stream": self._stream or _LEGACY_STREAM,
        }

    def __array__(self, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError("this array is on a CUDA card; copy it with torch.as_tensor(array).cpu()")

    def __repr__(self) -> str:
        return f"<CudaArray of {self.dtype}, {self.shape}>"


class CudaView(NamedTuple):
    """What an array's interface says."""

    name: str
    address: int
    shape: Shape
    strides: Shape
    dtype: np.dtype[Any]
    is_writable: bool
    stream: int | None

    @classmethod
    def of(cls, name: str, array: Any) -> CudaView:
        try:
            interface = array.__cuda_array_interface__
        except AttributeError:
            raise TypeError(
                f"{name} must be an array on the CUDA card, but is {_described(array)}; move it "
                'there, as with torch.as_tensor(array, device="cuda"), or use the device "gpu"'
            ) from None
        shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
        if interface.get("mask") is not None:
            raise TypeError(f"{name} is a masked array; give a plain one")
        strides = interface.get("strides") or _packed_strides(shape, dtype.itemsize)
        (address, is_read_only), stream = interface["data"], interface.get("stream")
        return cls(name, address or 0, shape, tuple(strides), dtype, not is_read_only, stream)

    def element(self, *allowed: type) -> str:
        if self.dtype not in allowed:
            names = " or ".join(np.dtype(each).name for each in allowed)
            raise TypeError(f"{self.name} holds {self.dtype}; use {names}")
        return self.dtype.str[1:]

    def placed(self, batch: Shape, tail: Shape) -> Address:
        """Broadcasts it to a batch, whose first axis is the rows and whose others are their items."""
        own, size = len(self.shape) - len(tail), self.dtype.itemsize
        if 0 in batch:
            return 0, (0, 0)
        lengths = zip(self.shape[:own], self.strides, strict=False)
        strides = [0] * (len(batch) - own) + [
            0 if length == 1 else step for length, step in lengths
        ]
        inner = [
            (length, step)
            for length, step in zip(batch[1:], strides[1:], strict=True)
            if length > 1
        ]
        outer, last = strides[0] if batch else 0, inner[-1][1] if inner else 0
        if (
            self.strides[own:] != _packed_strides(tail, size)
            or tuple(step for _, step in inner)
            != _packed_strides(tuple(length for length, _ in inner), last)
            or not (0 <= outer < 2**32 and 0 <= last < 2**32)
            or (self.address | outer | last) % size
        ):
            raise ValueError(
                f"{self.name} has the shape {self.shape} and the strides {self.strides}, which a kernel "
                f"cannot follow over a batch of {batch}; give a contiguous array of the full shape"
            )
        return self.address, (outer, last)


@lru_cache(256)
def _packed_strides(shape: Shape, last: int) -> Shape:
    return tuple(last * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _described(array: Any) -> str:
    device = getattr(array, "device", None)
    return type(array).__name__ + (f" on {device}" if device else "")


def stream_of(stream: Any, array: Any, view: CudaView) -> int:
    """The stream that was named, or else the current one of the array's framework."""
    if stream is None:
        # These two do not name it in the interface.
        torch, warp = sys.modules.get("torch"), sys.modules.get("warp")
        if torch and isinstance(array, torch.Tensor):
            stream = torch.cuda.current_stream(array.device)
        elif warp and isinstance(array, warp.array):
            stream = array.device.stream
        else:
            return view.stream or 0
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)) or 0
    if isinstance(handle, bool) or not isinstance(handle, int) or not 0 <= handle < 2**64:
        raise TypeError(
            f"stream must be a framework's CUDA stream or its handle, but is {stream!r}"
        )
    return handle


def find_nvrtc() -> None:
    """Tells the native module where pip and conda put NVRTC."""
    packages = [Path(entry) for entry in sys.path if entry and Path(entry).is_absolute()]
    places = (
        "nvidia/cu13/lib",
        "nvidia/cu13/bin/x86_64",
        "nvidia/cuda_nvrtc/lib",
        "nvidia/cuda_nvrtc/bin",
        "torch/lib",
    )
    folders = [package / place for package in packages for place in places]
    folders += [Path(sys.prefix, "lib"), Path(sys.prefix, "Library", "bin")]
    _native.find_nvrtc_in([folder for folder in folders if folder.is_dir()])
