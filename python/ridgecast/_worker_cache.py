"""Sends a geometry to worker processes as bytes, and builds it once in each."""

import hashlib
import os
import pickle
import threading
from typing import Any, NamedTuple

_KEPT = 4
"""How many geometries a process keeps. The least recently used one is dropped first."""

_built: dict[str, Any] = {}
_lock = threading.Lock()


class PickledGeometry(NamedTuple):
    digest: str
    content: bytes

    @classmethod
    def of(cls, geometry: object) -> "PickledGeometry":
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
