"""Sends a geometry to worker processes as bytes, and builds it once in each."""

import hashlib
import os
import pickle
import threading
from typing import Any, NamedTuple

_KEPT = 4
"""Geometries in one process. The one that was used longest ago goes first."""

_built: dict[str, Any] = {}
_lock = threading.Lock()


class Parcel(NamedTuple):
    digest: str
    content: bytes

    @classmethod
    def of(cls, geometry: object) -> "Parcel":
        content = pickle.dumps(geometry, protocol=5)
        return cls(hashlib.sha256(content).hexdigest(), content)


def opened(digest: str, content: bytes) -> Any:
    with _lock:
        _built[digest] = _built.pop(digest) if digest in _built else pickle.loads(content)
        if len(_built) > _KEPT:
            del _built[next(iter(_built))]
        return _built[digest]


def _new_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_lock)
