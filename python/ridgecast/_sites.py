"""Tables of sites and links."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats
from ._files import PathLike, crs_text, warn_about


@dataclass(frozen=True, eq=False)
class Sites:
    """Observers or targets, one for each row. What a row does not give is NaN."""

    position: Floats
    """In the map's coordinates."""
    height: Floats
    radius: Floats
    sector: Floats
    vertical_limits: Floats
    frequency: Floats
    row: NDArray[np.int64]
    """The number of each one's row, from 0. Rows that were skipped count too."""
    columns: dict[str, list[str]]
    """The text of all other columns, such as the names."""

    def __len__(self) -> int:
        return len(self.row)


def _read(
    path: PathLike, systems: tuple[Any, Any], columns: list[str | None], skip_bad_rows: bool
) -> list[Sites]:
    """One `Sites` for each of the height columns."""
    texts, ends = [crs_text(crs) for crs in systems], len(columns)
    values, numbers, names, cells, notes = _native.read_sites(
        path, ends == 2, texts, [*columns, None][:2], skip_bad_rows
    )
    warn_about(path, notes)
    others: dict[str, list[str]] = {}
    for at, name in enumerate(names):
        others[f"{name}.{at}" if name in others else name] = [own[at] for own in cells]
    row, table = np.array(numbers, np.int64), np.array(values).reshape(-1, ends, 9)
    return [
        Sites(end[:, :2], end[:, 2], end[:, 3], end[:, 4:6], end[:, 6:8], end[:, 8], row, others)
        for end in table.swapaxes(0, 1)
    ]


def read_sites(
    path: PathLike,
    crs: Any,
    *,
    site_crs: Any = None,
    height_column: str | None = None,
    skip_bad_rows: bool = False,
) -> Sites:
    """Reads CSV or GeoJSON, and transforms the positions to `crs`, which is the map's or None.

    Latitude and longitude are WGS 84, and x and y are the map's, unless `site_crs` says otherwise.
    """
    return _read(path, (crs, site_crs), [height_column], skip_bad_rows)[0]


def read_links(
    path: PathLike,
    crs: Any,
    *,
    site_crs: Any = None,
    height_column: str | None = None,
    target_height_column: str | None = None,
    skip_bad_rows: bool = False,
) -> tuple[Sites, Sites]:
    """The observers and the targets of a table of links, as `read_sites` reads them."""
    columns = [height_column, target_height_column]
    observers, targets = _read(path, (crs, site_crs), columns, skip_bad_rows)
    return observers, targets
