"""Staying within the system's limit on open files, which is only 256 on macOS."""

from __future__ import annotations

import sys
from contextlib import suppress

_WANTED = 4096
_SHARE = 5  # Connections in use and idle ones each get a fifth, since a page brings its sheets.


def most_connections(wanted: int) -> int:
    """Raise this process's limit if it may, and return how many of them fit."""
    if sys.platform == "win32":
        return min(wanted, 512 // _SHARE)  # Its selector takes no more sockets.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    allowed = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return max(min(wanted, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // _SHARE), 1)
