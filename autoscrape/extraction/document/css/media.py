"""Which media queries a desktop screen meets."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import tinycss2

from autoscrape.extraction.document.css.values import (
    MAX_VALUE,
    SCREEN_HEIGHT,
    SCREEN_WIDTH,
    comma_separated,
    pixels,
)

_EXTENTS = {"width": SCREEN_WIDTH, "height": SCREEN_HEIGHT}
_FEATURES = {
    **{"orientation": "landscape", "hover": "hover", "pointer": "fine", "scripting": "enabled"},
    **{"prefers-color-scheme": "light", "prefers-reduced-motion": "no-preference"},
}
_COMPARISON = re.compile("([<>]=?|=)")
_ORDERS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge},
}


@lru_cache(maxsize=1024)
def fits_screen(queries: str) -> bool:
    tokens = tinycss2.parse_component_value_list(queries[:MAX_VALUE].lower())
    return any(map(_holds, comma_separated(tokens)))


def _holds(query: Sequence[Any]) -> bool:
    words = {token.value for token in query if token.type == "ident"}
    tests = [_has(token.content) for token in query if token.type == "() block"]
    is_screen = words <= {"all", "screen", "only", "not", "and", "or"}
    return (is_screen and (any if "or" in words else all)(tests)) != ("not" in words)


def _has(tokens: Sequence[Any]) -> bool:
    if any(token.type == "() block" for token in tokens):
        return _holds(tokens)
    feature = tinycss2.serialize(tokens).replace("device-", "").replace("any-", "")
    name, colon, value = map(str.strip, feature.partition(":"))
    if name in _FEATURES:
        return value in ("", _FEATURES[name])
    if colon:
        bound, _, extent = name.rpartition("-")
        feature = extent + {"min": ">=", "max": "<="}.get(bound, "=") + value
    parts = [part.strip() for part in _COMPARISON.split(feature)]
    lengths = [_EXTENTS.get(part, pixels(part)) for part in parts[::2]]
    known = [length for length in lengths if length is not None]
    steps = zip(parts[1::2], pairwise(known), strict=False)
    return known == lengths and all(_ORDERS[sign](*pair) for sign, pair in steps)
