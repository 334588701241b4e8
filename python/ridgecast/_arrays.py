"""Turns what users pass into what the native module takes, or says what is wrong with it."""

import json
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Heights = NDArray[np.float32]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int32]
Shape = tuple[int, ...]
Size = int | tuple[int, int]

ALL_LAYERS = 2**64 - 1


class Rows(NamedTuple):
    """An argument whose last axis holds one element's numbers."""

    name: str
    array: NDArray[Any]


def numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """Any real array. What a masked array hides becomes NaN."""
    try:
        if isinstance(value, np.ma.MaskedArray):
            value = np.ma.filled(value.astype(np.result_type(value.dtype, np.float32)), np.nan)
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array of one shape: {error}") from None
    if array.dtype.kind not in "fiub":
        given = type(value).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
        raise TypeError(f"{name} must hold real numbers, but is {given}")
    return array


def packed(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    """The same array if it can be read in place, and otherwise a copy."""
    is_ready = array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned
    return array if is_ready else np.array(array, dtype, order="C")


def rows(name: str, value: ArrayLike, width: int) -> Rows:
    array = numbers(name, value)
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.shape[-1:] != (width,):
        raise ValueError(f"{name} has the shape {array.shape}; its last axis must be {width} long")
    return Rows(name, packed(array, np.float32 if array.dtype == np.float32 else np.float64))


def scalars(name: str, value: ArrayLike) -> Rows:
    return rows(name, numbers(name, value)[..., np.newaxis], 1)


def batch_shape(*arguments: Rows) -> Shape:
    shapes = {argument.array.shape[:-1] for argument in arguments} - {()}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        batches = (f"{name} {array.shape[:-1]}" for name, array in arguments if array.ndim > 1)
        raise ValueError(f"these batches do not broadcast: {', '.join(batches)}") from None


def vector(name: str, value: ArrayLike, length: int) -> tuple[float, ...]:
    array = numbers(name, value)
    if array.shape != (length,) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be {length} finite numbers, but is {array}")
    return tuple(map(float, array))


def whole(name: str, value: Any, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, but is {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} is {number}; use {least} to {most}")
    return number


def wholes(name: str, value: ArrayLike, least: int, most: int) -> NDArray[Any]:
    array = numbers(name, value)
    if array.dtype.kind == "b":
        raise TypeError(f"{name} must hold whole numbers, but holds booleans")
    is_good = (least <= array) & (array <= most)
    if array.dtype.kind == "f":
        is_good &= array == np.floor(array)
    if not is_good.all():
        place = np.argwhere(np.atleast_1d(~is_good))[0][: array.ndim].tolist()
        element = f"{name}{place or ''} is {array[tuple(place)]}"
        raise ValueError(f"{element}; use a whole number from {least} to {most}")
    return array.astype(np.int64 if least < 0 or most < 2**63 else np.uint64, copy=False)


def _pair(name: str, value: Any, least: int, most: int) -> tuple[int, int]:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be two whole numbers, but is {value!r}")
    first, second = (whole(f"{name}[{axis}]", value[axis], least, most) for axis in (0, 1))
    return first, second


def size_pair(name: str, size: Size) -> tuple[int, int]:
    """Width and height."""
    return _pair(name, (size, size) if np.ndim(size) == 0 else size, 1, 2**62)


def index_pair(name: str, index: tuple[int, int]) -> tuple[int, int]:
    return _pair(name, index, -(2**62), 2**62)


def grid(name: str, value: ArrayLike) -> Heights:
    array = numbers(name, value)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"{name} has the shape {array.shape}; use (rows, columns)")
    with np.errstate(over="ignore"):
        return packed(array, np.float32)


def json_value(name: str, value: Any) -> Any:
    """A setting in JSON's own types."""
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=lambda own: own.tolist()))
    except (ValueError, AttributeError):
        raise ValueError(f"{name} is {value!r}; use finite numbers") from None
