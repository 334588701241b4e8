"""The pickle format: a kind's name, a version, and plain data.

Stored pickles name `restore` in this module, so neither may move.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from typing_extensions import Self

VERSION = 1

State = dict[str, Any]

KINDS: dict[str, type[Picklable]] = {}


class Picklable:
    _kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("ridgecast."):
            cls._kind = cls.__name__
            KINDS[cls._kind] = cls

    def _state(self) -> State:
        raise NotImplementedError

    @classmethod
    def _restore(cls, state: State) -> Self:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[str, int, State]]:
        return restore, (self._kind, VERSION, self._state())


def restore(kind: str, version: int, state: State) -> Picklable:
    if version != VERSION or kind not in KINDS:
        raise ValueError(
            f"this {kind} was pickled in version {version}, but this release reads version "
            f"{VERSION}; a newer pickle needs a newer Ridgecast"
        )
    return KINDS[kind]._restore(state)
