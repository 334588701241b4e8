"""Where a grid stands."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, numbers, vector


class Place(NamedTuple):
    """Where a map stands, in its own units. What is not known is None."""

    cell_size: tuple[float, ...] | None = None
    """The distance between samples, east and north; 1 if unknown."""
    south_west: tuple[float, ...] | None = None
    """The position of the south-west sample; 0, 0 if unknown."""
    crs: str | None = None
    """An EPSG code or well-known text. Without one, positions are metres."""
    height_unit: str | None = None
    """Such as "m" or "ft". Without one, heights are metres."""

    def coordinates(self, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
        """The x of each column and the y of each row, in a grid of this shape."""
        (west, south), (dx, dy) = self.south_west or (0.0, 0.0), self.cell_size or (1.0, 1.0)
        columns, rows = np.arange(shape[1], dtype=np.float64), np.arange(shape[0], dtype=np.float64)
        return west + dx * columns, south + dy * rows[::-1]


def place_of(parts: tuple[list[float] | None, list[float] | None, str | None, str | None]) -> Place:
    cell_size, south_west = (None if pair is None else tuple(pair) for pair in parts[:2])
    return Place(cell_size, south_west, *parts[2:])


def cell_pair(cell_size: ArrayLike) -> tuple[float, ...]:
    array = numbers("cell_size", cell_size)
    return vector("cell_size", np.repeat(array, 2) if array.ndim == 0 else array, 2)
