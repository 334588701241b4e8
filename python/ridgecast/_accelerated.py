"""Brings a call's arrays to a rig or a ray caster on a GPU: NumPy's through wgpu, and any framework's on CUDA."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Shape, index_pair, numbers, packed, size_pair, wholes
from ._cuda import CudaArray, CudaView, find_nvrtc, stream_of
from ._edit import Region
from ._readings import LAYOUTS, HostOutputs, Readings, check_output
from ._recycling import ArrayPool
from ._rigging import PoseBatch, Rigging
from ._sensor import Sensor

Source = tuple[Any, str]
"""An input's bytes or its address, and the code of its elements."""
Launch = Callable[[list[Any], int], None]
"""Takes the six outputs and the stream."""

_POSITION_COLUMNS = {"matrix": slice(3, 12, 4), "pose": slice(9, 12)}


def checked_region(region: Any) -> Region | None:
    if region is None:
        return None
    if not isinstance(region, tuple | list) or len(region) != 2:
        raise TypeError(f"region must be a Region(origin, size), but is {region!r}")
    return Region(index_pair("region.origin", region[0]), size_pair("region.size", region[1]))


def rows_and_items(batch: Shape) -> tuple[int, int]:
    return batch[0] if batch else 1, math.prod(batch[1:])


class Accelerated:
    """The native half, with the geometry uploaded and on CUDA the kernels compiled."""

    def __init__(
        self,
        handle: _native.Handle,
        sensors: tuple[Sensor, int] | None,
        rigging: Rigging,
        setting: tuple[int | None, list[int], Region | None],
    ) -> None:
        self.native = _native.DeviceRig(handle, sensors, rigging, setting)
        self._handle, self._miss = handle, rigging.miss
        self.native.update()


class ThroughWgpu(Accelerated):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._pool = ArrayPool()

    def shape_of(self, name: str, value: Any) -> Shape:
        return self._numbers(name, value).shape

    def _numbers(self, name: str, value: Any) -> NDArray[Any]:
        if hasattr(value, "__cuda_array_interface__"):
            raise TypeError(
                f'{name} is on a CUDA card; use the device "cuda", or copy it to the host'
            )
        return numbers(name, value)

    def _source(self, array: NDArray[Any], dtype: type) -> Source:
        return packed(array, dtype).reshape(-1).view(np.uint8), np.dtype(dtype).str[1:]

    def reals(self, name: str, value: Any, batch: Shape, tail: Shape) -> Source:
        array = np.broadcast_to(self._numbers(name, value), batch + tail)
        return self._source(array, np.float32 if array.dtype == np.float32 else np.float64)

    def integers(self, name: str, value: Any, batch: Shape) -> Source:
        array = wholes(name, self._numbers(name, value), -1, 2**32 - 1)
        return self._source(np.broadcast_to(array, batch), np.int64)

    def poses(
        self, name: str, value: Any, batch: PoseBatch
    ) -> tuple[tuple[Source, str], tuple[int, int]]:
        if hasattr(value, "__cuda_array_interface__"):
            self._numbers(name, value)
        form, array = batch.on_host(name, value)
        if not self._handle.is_in_metres():
            array, columns = array.astype(np.float64), _POSITION_COLUMNS.get(form, slice(3))
            array[:, columns] = self._handle.in_metres(array[:, columns].tolist())
        return (self.reals(name, array, array.shape, ()), form), (len(array), 1)

    def mask(self, chosen: NDArray[np.int64], count: int) -> tuple[Source, int]:
        flags = np.zeros(count, bool)
        flags[chosen] = True
        return self._source(flags, bool), count

    def run(
        self,
        launch: Launch,
        names: set[str],
        given: dict[str, Any],
        batch: Shape,
        chosen: NDArray[np.int64] | None = None,
    ) -> Readings:
        outputs = HostOutputs(names, given, batch, chosen, self._pool, self._miss)
        launch([None if own is None else own.view(np.uint8) for own in outputs.flat()], 0)
        return outputs.finish()


class ThroughCuda(Accelerated):
    def __init__(self, *arguments: Any) -> None:
        find_nvrtc()
        super().__init__(*arguments)
        self._own: dict[str, CudaArray] = {}
        # A graph goes on writing to the arrays that it was captured with.
        self._captured: set[CudaArray] = set()
        self.stream = 0

    def choose_stream(self, stream: Any, name: str, array: Any) -> None:
        self.stream = stream_of(stream, array, CudaView.of(name, array))

    def shape_of(self, name: str, value: Any) -> Shape:
        return CudaView.of(name, value).shape

    def reals(self, name: str, value: Any, batch: Shape, tail: Shape) -> Source:
        view = CudaView.of(name, value)
        element = view.element(np.float32, np.float64)
        return view.placed(batch, tail), element

    def integers(self, name: str, value: Any, batch: Shape) -> Source:
        view = CudaView.of(name, value)
        element = view.element(np.int32, np.int64)
        return view.placed(batch, ()), element

    def poses(
        self, name: str, value: Any, batch: PoseBatch
    ) -> tuple[tuple[Source, str], tuple[int, int]]:
        view = CudaView.of(name, value)
        element, (form, tail) = view.element(np.float32, np.float64), batch.form(name, view.shape)
        own = view.shape[: -len(tail)]
        return ((view.placed(own, tail), element), form), rows_and_items(own)

    def only(self, value: Any, count: int) -> tuple[Source, int]:
        view = CudaView.of("only", value)
        element = view.element(bool, np.int32, np.int64)
        if len(view.shape) != 1 or (element == "b1" and view.shape != (count,)):
            raise ValueError(
                f"only has the shape {view.shape}; use a mask of ({count},), or a list of indices"
            )
        return (view.placed(view.shape, ()), element), view.shape[0]

    def run(self, launch: Launch, names: set[str], given: dict[str, Any], batch: Shape) -> Readings:
        missing = names - given.keys()
        arrays = given | self._own_arrays(missing, batch) if missing else given
        launch(
            [
                self._output(name, arrays[name], batch) if name in arrays else None
                for name in LAYOUTS
            ],
            self.stream,
        )
        return Readings(**arrays)

    def _output(self, name: str, array: Any, batch: Shape) -> Any:
        view, tail = CudaView.of(f"out's {name}", array), LAYOUTS[name].tail
        check_output(name, batch, view.dtype, view.shape, view.is_writable)
        if (
            any(
                step == 0 and length > 1
                for length, step in zip(view.shape, view.strides, strict=True)
            )
            and 0 not in batch
        ):
            raise ValueError(
                f"out's {name} is broadcast, so its items overlap; give a contiguous array"
            )
        if isinstance(array, CudaArray):
            array._stream = self.stream
        return view.placed(view.shape[: len(view.shape) - len(tail)], tail)

    def _own_arrays(self, names: set[str], batch: Shape) -> dict[str, CudaArray]:
        is_capturing = self.native.is_capturing(self.stream)
        for name in names:
            dtype, tail, _ = LAYOUTS[name]
            if name not in self._own or self._own[name].shape != batch + tail:
                if is_capturing:
                    raise RuntimeError(
                        f"the array for {name} cannot be allocated while a CUDA graph is captured; "
                        "give it in out, or make the same call once before the capture"
                    )
                memory = self.native.allocate(4 * math.prod(batch + tail))
                self._own[name] = CudaArray._of(memory, batch + tail, dtype)
            if is_capturing:
                self._captured.add(self._own[name])
        return {name: self._own[name] for name in names}


def accelerated(
    device: str,
    handle: _native.Handle,
    sensors: tuple[Sensor, int] | None,
    rigging: Rigging,
    moving: NDArray[np.int64],
    region: Region | None,
) -> ThroughWgpu | ThroughCuda:
    """`device` is "gpu", "cuda" or "cuda:N"."""
    card = re.fullmatch(r"cuda(?::([0-9]{1,4}))?", device)
    if not card and device != "gpu":
        names = '"cpu", "gpu"' if sensors else '"gpu"'
        raise ValueError(f'device is {device!r}; use {names}, "cuda" or a card such as "cuda:1"')
    if not handle.is_in_metres() and (card or not sensors):
        raise ValueError(
            "the geometry must be in metres here, and its map is in other units; make a HeightField "
            "of its heights with a cell size in metres"
        )
    _native.check_gpu_support()
    setting = (int(card[1] or 0) if card else None, moving.ravel().tolist(), region)
    return (ThroughCuda if card else ThroughWgpu)(handle, sensors, rigging, setting)


def check_stream(stream: Any) -> None:
    if stream is not None:
        raise TypeError('a stream needs the device "cuda"')
