"""Arrays that behave like new ones, but reuse the memory of those that nobody holds any more."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Shape

# A loop holds the last result while it asks for the next, and has two outputs of one size at most.
_MOST_SPARES = 4


class _Lease:
    """The base of an array and of all its views, and so the last of them to go."""

    def __init__(self, memory: NDArray[Any], spares: list[NDArray[Any]]) -> None:
        self._memory, self._spares = memory, spares
        self.__array_interface__ = memory.__array_interface__

    def __del__(self) -> None:
        if len(self._spares) < _MOST_SPARES:
            self._spares.append(self._memory)


class ArrayPool:
    def __init__(self) -> None:
        self._spares: dict[tuple[Shape, type], list[NDArray[Any]]] = {}

    def array(self, shape: Shape, dtype: type) -> NDArray[Any]:
        """Like `numpy.empty`."""
        spares = self._spares.setdefault((shape, dtype), [])
        try:
            memory = spares.pop()
        except IndexError:
            memory = np.empty(shape, dtype)
        return np.asarray(_Lease(memory, spares))
