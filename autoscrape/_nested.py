"""Our lists and mappings in a user's item. Their types tell a flat feed to write them as JSON."""

from __future__ import annotations

from typing import Any


class Nested:
    pass


class NestedList(Nested, list[Any]):
    pass


class NestedDict(Nested, dict[str, Any]):
    pass


def as_nested(value: Any) -> Any:
    if isinstance(value, list | dict):
        return NestedList(value) if isinstance(value, list) else NestedDict(value)
    return value
