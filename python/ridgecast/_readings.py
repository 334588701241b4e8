"""What a rig or a ray caster writes, and the caller's arrays for it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import Indices, Shape
from ._recycling import ArrayPool
from ._results import Result

Output = Literal["point", "normal", "instance", "label", "incidence"]
Singles = NDArray[np.float32]


class _Layout(NamedTuple):
    dtype: type
    tail: Shape = ()
    blank: float | None = None
    """What a miss has, unless that is the rig's own value."""


LAYOUTS = {
    "range": _Layout(np.float32),
    "point": _Layout(np.float32, (3,)),
    "normal": _Layout(np.float32, (3,), 0),
    "incidence": _Layout(np.float32, (), 0),
    "instance": _Layout(np.int32, (), -1),
    "label": _Layout(np.int32, (), -1),
}


@dataclass(frozen=True, eq=False)
class Readings(Result):
    """One step of a rig, by environment, ring and column. What was not asked for is None.

    On CUDA, the arrays are the caller's own or `CudaArray`s.
    """

    range: Singles
    point: Singles | None = None
    """Where each range ends, even that of a miss."""
    normal: Singles | None = None
    """On the side that faces the sensor; zero for a miss."""
    incidence: Singles | None = None
    """The cosine of the angle between the beam and the normal; zero for a miss."""
    instance: Indices | None = None
    label: Indices | None = None


def wanted_outputs(outputs: Iterable[Output]) -> set[str]:
    wanted: set[str] = {"range", *([outputs] if isinstance(outputs, str) else outputs)}
    for name in wanted - LAYOUTS.keys():
        raise ValueError(f"there is no output {name!r}; use {', '.join(LAYOUTS)}")
    return wanted


def given_outputs(out: Any) -> dict[str, Any]:
    """The caller's arrays by their names."""
    if out is None:
        return {}
    named = out._arrays() if isinstance(out, Readings) else out
    arrays = dict(named) if isinstance(named, Mapping) else {"range": named}
    for name in arrays.keys() - LAYOUTS.keys():
        raise ValueError(f"out has no place for {name!r}; use {', '.join(LAYOUTS)}")
    return arrays


def check_output(name: str, batch: Shape, dtype: Any, shape: Shape, is_writable: bool) -> None:
    """All axes of the batch but its first may be joined into one."""
    wanted, tail, _ = LAYOUTS[name]
    if dtype != wanted:
        raise TypeError(f"out's {name} holds {dtype}; use {np.dtype(wanted)}")
    if shape != batch + tail and (
        len(batch) < 2 or shape != (batch[0], math.prod(batch[1:]), *tail)
    ):
        raise ValueError(f"out's {name} has the shape {shape}; use {batch + tail}")
    if not is_writable:
        raise ValueError(f"out's {name} is read-only")


class HostOutputs:
    """One call's NumPy arrays. With `chosen`, only those rows are written."""

    def __init__(
        self,
        names: set[str],
        given: dict[str, Any],
        batch: Shape,
        chosen: NDArray[np.int64] | None,
        pool: ArrayPool,
        miss: float,
    ) -> None:
        self._given, self._chosen = given, chosen
        self._arrays: dict[str, NDArray[Any]] = {}
        for name, own in given.items():
            if not isinstance(own, np.ndarray):
                kind = type(own).__name__
                raise TypeError(f"out must hold NumPy arrays, but its {name} is {kind}")
            check_output(name, batch, own.dtype, own.shape, own.flags.writeable)
            # An array with gaps, such as some columns of an observation, is filled through one without.
            if own.flags.c_contiguous and own.flags.aligned:
                self._arrays[name] = own
        for name in (names | given.keys()) - self._arrays.keys():
            dtype, tail, blank = LAYOUTS[name]
            self._arrays[name] = pool.array(batch + tail, dtype)
            if chosen is not None:
                self._arrays[name].fill(miss if blank is None else blank)

    def flat(self) -> list[NDArray[Any] | None]:
        """In the order of `LAYOUTS`."""
        arrays = self._arrays
        return [arrays[name].reshape(-1) if name in arrays else None for name in LAYOUTS]

    def finish(self) -> Readings:
        picked = ... if self._chosen is None else self._chosen
        for name, own in self._given.items():
            if own is not self._arrays[name]:
                own[picked] = self._arrays[name].reshape(own.shape)[picked]
        return Readings(**self._arrays | self._given)
