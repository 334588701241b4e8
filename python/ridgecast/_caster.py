"""Plain batches of rays that stay on a GPU."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._accelerated import ThroughCuda, accelerated, check_stream, checked_region, rows_and_items
from ._arrays import ALL_LAYERS, Rows, Shape
from ._edit import Region
from ._geometry import Geometry, filter_of, handle_of
from ._pose import IDENTITY, pose_rows
from ._readings import Output, Readings, given_outputs, wanted_outputs
from ._rigging import PoseBatch, Rigging, check_instance_poses, moving_instances
from ._scan import labels_of


class RayCaster:
    """Casts the caller's own rays as a `Rig` on a GPU casts its beams, and with the same keywords.

    `device` is "cuda", a card such as "cuda:1", or "gpu". On the CPU, use `Geometry.cast_rays`.
    """

    def __init__(
        self,
        geometry: Geometry,
        *,
        device: str = "cuda",
        exclude_group: int | None = None,
        exclude_instances: ArrayLike = (),
        layers: int = ALL_LAYERS,
        miss: float = np.inf,
        outputs: Iterable[Output] = (),
        labels: ArrayLike = (),
        moving: ArrayLike = (),
        scalar_first: bool = False,
        region: Region | None = None,
    ) -> None:
        handle, self._outputs = handle_of("geometry", geometry), wanted_outputs(outputs)
        hidden = filter_of(
            {
                "layers": layers,
                "exclude_group": exclude_group,
                "exclude_instances": exclude_instances,
            }
        )
        rigging = Rigging(
            (1, Rows("mount", pose_rows("mount", IDENTITY).array.reshape(1, 12))),
            None,
            [],
            [hidden.exclude_group],
            list(hidden.exclude_instances),
            hidden.layers,
            float(miss),
            False,
            labels_of(labels, geometry),
        )
        self._moving = moving_instances(moving)
        self._links = PoseBatch(self._moving.shape, "moving instances", bool(scalar_first))
        self._device = accelerated(
            str(device).lower(), handle, None, rigging, self._moving, checked_region(region)
        )
        self._lock = threading.Lock()

    def cast(
        self,
        origins: Any,
        directions: Any,
        max_distance: Any = np.inf,
        *,
        environment: Any = None,
        instance_poses: Any = None,
        out: Any = None,
        stream: Any = None,
    ) -> Readings:
        """The nearest hit of each ray, whose distance is `range`. The first four arguments broadcast.

        Directions may have any length. `max_distance` is one number or an array. A ray sees the
        shared instances and those of its `environment`, or all without one and for -1. A ray that is
        not finite, or has no direction, misses. The rest is as in `Rig.scan`.
        """
        device, given = self._device, given_outputs(out)
        check_instance_poses(self._moving, instance_poses)
        is_one_limit = isinstance(max_distance, Real)
        if is_one_limit and not max_distance >= 0:
            raise ValueError(f"max_distance is {max_distance}; use 0 or more")
        limits = None if is_one_limit else max_distance
        batch = self._batch(origins, directions, limits, environment)
        arrays = (
            device.reals("origins", origins, batch, (3,)),
            device.reals("directions", directions, batch, (3,)),
            None if limits is None else device.reals("max_distance", limits, batch, ()),
            None if environment is None else device.integers("environment", environment, batch),
        )
        links = (
            None
            if instance_poses is None
            else device.poses("instance_poses", instance_poses, self._links)
        )
        # The host's arrays are sent in pieces of whole rows, so each ray is a row.
        shape = (
            rows_and_items(batch) if isinstance(device, ThroughCuda) else (int(np.prod(batch)), 1)
        )

        def launch(outputs: list[Any], on: int) -> None:
            device.native.cast(
                shape, arrays, float(max_distance) if is_one_limit else 0, (links, outputs, on)
            )

        with self._lock:
            if isinstance(device, ThroughCuda):
                device.choose_stream(stream, "origins", origins)
            else:
                check_stream(stream)
            return device.run(launch, self._outputs, given, batch)

    def update(self) -> bool:
        """As `Rig.update`."""
        with self._lock:
            return self._device.native.update()

    @property
    def device_bytes(self) -> int:
        """As `Rig.device_bytes`."""
        with self._lock:
            return self._device.native.usage()[0]

    def _batch(self, origins: Any, directions: Any, limits: Any, environment: Any) -> Shape:
        shapes = {}
        for name, vectors in (("origins", origins), ("directions", directions)):
            shape = self._device.shape_of(name, vectors)
            if shape[-1:] != (3,):
                raise ValueError(f"{name} has the shape {shape}; its last axis must be 3 long")
            shapes[name] = shape[:-1]
        for name, values in (("max_distance", limits), ("environment", environment)):
            if values is not None:
                shapes[name] = self._device.shape_of(name, values)
        try:
            return np.broadcast_shapes(*shapes.values())
        except ValueError:
            batches = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
            raise ValueError(f"these batches do not broadcast: {batches}") from None
