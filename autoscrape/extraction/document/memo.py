"""Keeping what was worked out about a page, and only as long as the page."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def memoized(function: Function) -> Function:
    """Cache a function in its first argument's `memo`, so that results die with it."""

    @wraps(function)
    def recall(owner: Any, *arguments: Any) -> Any:
        key = (function, arguments) if arguments else function
        known = owner.memo.get(key, owner)
        if known is owner:
            known = owner.memo[key] = function(owner, *arguments)
        return known

    return recall  # type: ignore[return-value]
