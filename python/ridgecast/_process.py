"""The threads that calls run on."""

import os

from . import _native
from ._arrays import whole


def set_threads(count: int | None) -> None:
    """Sets how many threads this process's calls share. None means one for each core."""
    _native.set_threads(0 if count is None else whole("count", count, 1, 1024))


def threads() -> int:
    """How many threads this process's calls share. No result depends on it."""
    return _native.threads()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=_native.after_fork_in_parent,
        after_in_child=_native.after_fork_in_child,
    )
