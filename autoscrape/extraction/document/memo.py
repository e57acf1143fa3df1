"""Keeping what was worked out about a page, and only as long as the page."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

Reader = TypeVar("Reader", bound=Callable[..., Any])


def remembered(read: Reader) -> Reader:
    """Cache a function in its first argument's `memory`, so that results die with it."""

    @wraps(read)
    def recall(owner: Any, *arguments: Any) -> Any:
        key = (read, arguments) if arguments else read
        known = owner.memory.get(key, owner)
        if known is owner:
            known = owner.memory[key] = read(owner, *arguments)
        return known

    return recall  # type: ignore[return-value]
