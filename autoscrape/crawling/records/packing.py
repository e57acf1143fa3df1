"""A whole request as JSON. What looks like a credential, or is no JSON, stays in memory."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from scrapy import Request, Spider

_SECRET = re.compile(r"auth|cookie|token|key|secret|session|passw|proxy", re.I)
_MAPPINGS = ("headers", "meta", "cb_kwargs")
_METHODS = ("callback", "errback")

Withheld = dict[str, Any]  # It holds a request's attributes by name, or parts of its mappings.


class Packed(NamedTuple):
    text: str
    withheld: Withheld | None


def pack(request: Request, spider: Spider) -> Packed:
    values = {name: getattr(request, name) for name in request.attributes}
    values["body"] = request.body.decode("latin-1")
    values["headers"] = {
        name.decode("latin-1"): [line.decode("latin-1") for line in lines]
        for name, lines in request.headers.items()
    }
    for name in _METHODS:
        method = getattr(values[name], "__name__", "")
        if method and getattr(spider, method, None) == values[name]:
            values[name] = method

    stored, withheld, is_whole = _split({n: v for n, v in values.items() if n not in _MAPPINGS})
    for name in _MAPPINGS:
        stored[name], part, is_part_whole = _split(values[name])
        is_whole &= is_part_whole
        if part:
            withheld[name] = part
    return Packed(json.dumps([_name_of(type(request)), is_whole, stored]), withheld)


def _split(values: dict[str, Any]) -> tuple[dict[str, Any], Withheld, bool]:
    """Return what is stored, what is withheld, and whether only credentials are withheld."""
    public = {name: v for name, v in values.items() if not (_SECRET.search(str(name)) and v)}
    stored = public
    if not _is_json(public):
        stored = {name: value for name, value in public.items() if _is_json({name: value})}
    withheld = {name: value for name, value in values.items() if name not in stored}
    return stored, withheld, len(stored) == len(public)


def unpack(packed: Packed, spider: Spider) -> Request | None:
    """Return None where the request cannot be made as it was. Nothing is imported."""
    class_name, is_whole, values = json.loads(packed.text)
    kind = next((kind for kind in _classes(Request) if _name_of(kind) == class_name), None)
    if not kind or not (is_whole or packed.withheld):
        return None
    for name in filter(values.get, _METHODS):
        values[name] = getattr(spider, values[name], None)
        if not callable(values[name]):
            return None
    for name, value in (packed.withheld or {}).items():
        values[name] = values[name] | value if name in _MAPPINGS else value
    values["body"] = values["body"].encode("latin-1")
    values["headers"] = {
        name: [line.encode("latin-1") for line in lines]
        for name, lines in values["headers"].items()
    }
    return kind(**values)


def _is_json(value: object) -> bool:
    """Tell whether the value comes back from JSON as it is, which a tuple does not."""
    try:
        return bool(json.loads(json.dumps(value)) == value)
    except (TypeError, ValueError):
        return False


def _classes(base: type[Request]) -> Iterator[type[Request]]:
    yield base
    for subclass in base.__subclasses__():
        yield from _classes(subclass)


def _name_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
