"""Plain containers whose types tell the pipeline and the feeds that they are ours."""

from __future__ import annotations

from typing import Any


class Row(dict[str, Any]):
    """A watch list's item, which needs no filling."""


class Nested:
    """A flat feed writes it as JSON."""


class NestedList(Nested, list[Any]):
    pass


class NestedDict(Nested, dict[str, Any]):
    pass


def as_nested(value: Any) -> Any:
    if isinstance(value, list | dict):
        return NestedList(value) if isinstance(value, list) else NestedDict(value)
    return value
