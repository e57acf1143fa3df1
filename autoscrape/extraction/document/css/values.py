"""Declarations, and the lengths and colours in them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color

SCREEN_WIDTH, SCREEN_HEIGHT = 1440, 900
DEFAULT_SIZE = 16.0
MAX_VALUE = 300  # characters
_DECLARATION = re.compile(
    r";\s*(font(?:-size|-weight)?|color|text-decoration(?:-line)?|display|visibility|opacity|--[\w-]+)"
    rf"\s*:([^;!]{{1,{MAX_VALUE}}})(!?)",
    re.I,
)
_FONT = re.compile(r"(.*?)([\d.]+(?:px|pt|r?em|%)|\w+\(.*?\)+)")
_PIXELS = {"px": 1, "pt": 4 / 3, "vw": SCREEN_WIDTH / 100, "vh": SCREEN_HEIGHT / 100}
_NAMED_SIZES = {
    **{"xx-small": 9, "x-small": 10, "small": 13, "medium": 16},
    **{"large": 18, "x-large": 24, "xx-large": 32, "xxx-large": 48},
}
_NAMED_FACTORS = {"smaller": 1 / 1.2, "larger": 1.2}
_BOLD = re.compile(r"bold|\b[6-9]00\b")
_GREY_SPREAD, _GREYS = 40 / 255, (95 / 255, 225 / 255)  # of the channels
_REDNESS = 1.5  # times the other channels
_OKLCH_GREY_CHROMA, _OKLCH_GREYS, _OKLCH_REDS = 0.05, (0.49, 0.91), (0, 55)


class Declarations(NamedTuple):
    normal: dict[str, str]
    important: dict[str, str]


@lru_cache(maxsize=4096)
def declarations(block: str) -> Declarations:
    """Those that bear on a text's look, and variables."""
    found = Declarations({}, {})
    for name, value, bang in _DECLARATION.findall(";" + block):
        table = found.important if bang else found.normal
        name = name if name[0] == "-" else name.lower().removesuffix("-line")
        if name != "font":
            table[name] = value.strip()
        elif value.strip().startswith("var("):  # It is taken apart once it has been resolved.
            table.update(dict.fromkeys(("font-weight", "font-size"), value.strip()))
        elif font := _FONT.match(value.strip()):
            table.update({"font-weight": font[1] or "normal", "font-size": font[2]})
    return found


def size_in(value: str) -> str:
    """The value may be a whole `font`."""
    font = _FONT.match(value) if " " in value else None
    return font[2] if font else value


def is_bold(weight: str) -> bool:
    return bool(_BOLD.search(weight))


@lru_cache(maxsize=4096)
def pixels(length: str, em: float = DEFAULT_SIZE, rem: float = DEFAULT_SIZE) -> float | None:
    if length in _NAMED_FACTORS:
        return em * _NAMED_FACTORS[length]
    try:
        units = {**_PIXELS, "em": em, "rem": rem, "%": em / 100}
        return _NAMED_SIZES.get(length) or _sum(tinycss2.parse_component_value_list(length), units)
    except (LookupError, ArithmeticError):
        return None


def _sum(tokens: Iterable[Any], units: dict[str, float]) -> float:
    terms, operator = list[float](), "+"
    for token in tokens:
        if token.type == "literal":
            operator = token.value
        elif token.type != "whitespace":
            value = _operand(token, units)
            if operator in "*/":
                terms[-1] *= value if operator == "*" else 1 / value
            else:
                terms.append(-value if operator == "-" else value)
    return terms[0] + sum(terms[1:])


def _operand(token: Any, units: dict[str, float]) -> float:
    if token.type in ("number", "dimension", "percentage"):
        factor = 1 if token.type == "number" else units[getattr(token, "lower_unit", "%")]
        return float(token.value * factor)
    if token.type == "() block":
        return _sum(token.content, units)
    if token.type != "function":
        raise LookupError(token.type)
    values = sorted(_sum(part, units) for part in comma_separated(token.arguments))
    return values[{"calc": 0, "min": 0, "clamp": 1, "max": -1}[token.lower_name]]


def comma_separated(tokens: Iterable[Any]) -> list[list[Any]]:
    parts: list[list[Any]] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        elif token.type != "whitespace":
            parts[-1].append(token)
    return parts


@lru_cache(maxsize=4096)
def colour_name(value: str) -> str | None:
    """`plain`, `grey`, `red` or `vivid`."""
    colour = parse_color(value)
    if colour is None or isinstance(colour, str):
        return None
    if colour.space == "oklch":  # which tinycss2 does not convert
        lightness, chroma, hue = (part or 0 for part in colour.coordinates)
        if chroma < _OKLCH_GREY_CHROMA:
            return "grey" if _OKLCH_GREYS[0] < lightness < _OKLCH_GREYS[1] else "plain"
        return "red" if _OKLCH_REDS[0] <= hue < _OKLCH_REDS[1] else "vivid"
    if colour.space not in ("srgb", "hsl", "hwb"):
        return None
    red, green, blue = (part or 0 for part in colour.to("srgb").coordinates)
    if max(red, green, blue) - min(red, green, blue) < _GREY_SPREAD:
        return "grey" if _GREYS[0] < red < _GREYS[1] else "plain"
    return "red" if red > _REDNESS * max(green, blue) else "vivid"
