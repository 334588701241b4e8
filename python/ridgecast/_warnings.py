"""Warnings that point at the user's own line."""

import inspect
import warnings


def warn(note: str) -> None:
    """Warns from the nearest caller outside this package, however deep in it the note arose."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note, stacklevel=level)
