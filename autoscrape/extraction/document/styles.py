"""Type size, colour and visibility, without a browser."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from autoscrape.extraction.document.tree import NOWHERE, Tree


class Look(NamedTuple):
    size: float = 16.0
    colour: str = "plain"
    bold: bool = False
    struck: bool = False
    hidden: bool = False


Style = dict[str, Any]  # Look's fields, or `scale` for a size relative to the parent's

_TAG_STYLES: dict[str, Style] = {
    **{f"h{n}": {"size": s, "bold": True} for n, s in enumerate((32, 24, 19, 16, 13, 11), 1)},
    **{tag: {"struck": True} for tag in ("del", "s", "strike")},
    **{tag: {"bold": True} for tag in ("b", "strong", "th")},
    **{tag: {"scale": 0.83} for tag in ("small", "sub", "sup")},
    "big": {"scale": 1.2},
}
_STYLES_BY_WORDS: dict[str, Style] = {
    "strike strikethrough through linethrough crossed": {"struck": True},
    "xl 2xl 3xl 4xl large big h1 h2": {"size": 24},
    "xs sm small tiny": {"size": 12},
    "bold semibold": {"bold": True},
    "red danger": {"colour": "red"},
    "gray grey muted": {"colour": "grey"},
    "hidden hide none invisible": {"hidden": True},
}
_CLASS_STYLES = {word: style for words, style in _STYLES_BY_WORDS.items() for word in words.split()}
# Each ends a class name. The words that mean other things too need a telling start.
_TELLING_CLASS = re.compile(
    r" (?:(?:is-|u-|js-|\w+--)?(hidden|hide|invisible)|(?:d|display)-?(none)|text-([2-4]?xl|xs|sm)|"
    r"(?:\S*[-_])?(strike|(?:strike|line)?through|crossed|large|big|h[12]|small|tiny|(?:semi)?bold|"
    r"red|danger|gr[ae]y|muted)(?:-out|-\d+)?)(?= )"
)
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_PROPERTIES = r"font-size|font-weight|color|text-decoration(?:-line)?|display|visibility"
_DECLARATION = re.compile(rf"(?<![\w-])({_PROPERTIES})\s*:\s*([^;!]{{1,60}})")
_LENGTH = re.compile(r"(\d{0,3}\.?\d{1,5})(px|pt|rem|em|%)")
_PIXELS = {"px": 1, "pt": 4 / 3, "rem": 16}
_NAMED_SIZES = {
    "x-small": 10,
    "small": 13,
    "medium": 16,
    "large": 18,
    "x-large": 24,
    "xx-large": 32,
}
_FONT_SIZES = {"1": 10, "2": 13, "4": 18, "5": 24, "6": 32, "7": 48, "+1": 18, "+2": 24, "-1": 13}
_NAMED_COLOURS = {
    **dict.fromkeys(("red", "crimson", "darkred", "firebrick", "orangered", "maroon"), "red"),
    **dict.fromkeys(("gray", "grey", "silver", "darkgray", "lightgray"), "grey"),
    **dict.fromkeys(("green", "blue", "navy", "teal", "purple"), "vivid"),
    "black": "plain",
}
_HEX = re.compile(r"#([0-9a-f]{6}|[0-9a-f]{3})")
_RGB = re.compile(r"rgba?\(\s*(\d+)[,\s]+(\d+)[,\s]+(\d+)")
_COMMENT = re.compile(r"/\*[^*]{0,2000}\*/")
_SELECTOR_PART = re.compile(r"[.#]?[\w-]+")
_MAX_RULES_A_NAME = 12
_SHORT_PAGE = 500  # characters
_MAX_CSS = 250_000


class Styles:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._looks: dict[int, Look] = {NOWHERE: Look()}
        self._bearers: dict[str, list[int]] = defaultdict(list)

    def look(self, node: int) -> Look:
        looks, unknown = self._looks, []
        while node not in looks:
            unknown.append(node)
            node = self._tree.parents[node]
        look = looks[node]
        for node in reversed(unknown):
            if style := self._style(node):
                look = Look(
                    style.get("size") or look.size * style.get("scale", 1),
                    style.get("colour", look.colour),
                    style.get("bold", look.bold),
                    look.struck or style.get("struck", False),
                    look.hidden or style.get("hidden", False),
                )
            looks[node] = look
        return look

    def _style(self, node: int) -> Style:
        tree, rules = self._tree, self._rules
        tag, element = tree.tags[node], tree.elements[node]
        classes = tree.classes(node)
        style = dict(_by_tag_and_class(tag, classes))
        attributes = element.keys()
        if rules:
            names = _selectable(tag, classes)
            if "id" in attributes:
                names += ("#" + element.get("id", ""),)
            for name in names:
                self._bearers[name].append(node)
            for name in filter(rules.__contains__, names):
                for selector, declarations in rules[name]:
                    if selector == name or self._matches(selector, node, names):
                        style.update(_declared(declarations))
        if tag == "font":
            style.update(_declared("color:" + element.get("color", "")))
            style["size"] = _FONT_SIZES.get(element.get("size", ""))
        if "style" in attributes:
            style.update(_declared(element.get("style", "")[:500]))
        if "hidden" in attributes:
            style["hidden"] = True
        if style.get("hidden") and 2 * tree.length(node) > len(tree.text) > _SHORT_PAGE:
            del style["hidden"]  # most of the page is hidden only until scripts have run
        elif tag in ("html", "body"):
            style.pop("hidden", None)
        return style

    def _matches(self, selector: str, node: int, names: tuple[str, ...]) -> bool:
        """Ancestors are styled first, so they are among the bearers of their names."""
        own, outer = _needs(selector)
        if not (own.issubset(names) and self._bearers.keys() >= outer):
            return False
        ends = self._tree.ends
        return all(
            any(bearer < node < ends[bearer] for bearer in reversed(self._bearers[name][-50:]))
            for name in outer
        )

    @cached_property
    def _rules(self) -> dict[str, list[tuple[str, str]]]:
        """The page's rules for a wide screen, under the last name in their selector."""
        tree = self._tree
        css = "".join(tree.elements[node].text or "" for node in tree.by_tag["style"])[:_MAX_CSS]
        rules: dict[str, list[tuple[str, str]]] = defaultdict(list)
        skipping = False
        for rule in _COMMENT.sub("", css).split("}"):
            head, brace, body = rule.rpartition("{")
            if not brace:
                skipping = False
            elif "{" in head:
                condition, _, head = head.rpartition("{")
                skipping = "max-width" in condition or "min-width" not in condition
            if skipping or not (
                "font-size" in body or "none" in body or "color" in body or "line-t" in body
            ):
                continue
            for selector in head.split(","):
                # Only selectors of tags, classes and ids are read, and none for a state.
                if ":" not in selector and "[" not in selector and len(selector) < 200:
                    selector = selector.strip()
                    last = max(selector.rfind("."), selector.rfind("#"), selector.rfind(" ") + 1)
                    named = rules[selector[last:]]
                    if len(named) < _MAX_RULES_A_NAME:
                        named.append((selector, body[:1000]))
        return rules


@lru_cache(maxsize=8192)
def _selectable(tag: str, classes: str) -> tuple[str, ...]:
    return tag, *("." + name for name in classes.split()[:20])


@lru_cache(maxsize=4096)
def _needs(selector: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names that a selector needs on the node, and on its ancestors."""
    outer, _, own = selector.replace(">", " ").rpartition(" ")
    return frozenset(_SELECTOR_PART.findall(own)), frozenset(_SELECTOR_PART.findall(outer))


@lru_cache(maxsize=8192)
def _by_tag_and_class(tag: str, classes: str) -> Style:
    style = dict(_TAG_STYLES.get(tag, ()))
    for groups in _TELLING_CLASS.findall(f" {' '.join(classes[:300].lower().split())} "):
        style.update(_CLASS_STYLES["".join(groups)])
    if style.get("hidden") and _SHOWN_WHEN_WIDE.search(classes):
        del style["hidden"]
    return style


@lru_cache(maxsize=4096)
def _declared(declarations: str) -> Style:
    style: Style = {}
    for name, value in _DECLARATION.findall(declarations.lower()):
        value = value.strip()
        if name == "font-size":
            style.update(_size(value))
        elif name == "font-weight":
            style["bold"] = value in ("bold", "bolder", "600", "700", "800", "900")
        elif name == "color":
            if colour := _colour(value):
                style["colour"] = colour
        elif name.startswith("text-decoration"):
            style["struck"] = "line-through" in value
        elif name == "display" or value == "hidden":
            style["hidden"] = value in ("none", "hidden")
    return style


def _size(value: str) -> Style:
    if length := _LENGTH.match(value):
        number, unit = float(length[1]), length[2]
        if unit in _PIXELS:
            return {"size": number * _PIXELS[unit]}
        return {"size": None, "scale": min(number / 100 if unit == "%" else number, 2)}
    return {"size": _NAMED_SIZES[value]} if value in _NAMED_SIZES else {}


def _colour(value: str) -> str | None:
    if match := _HEX.match(value):
        digits = match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1])
        red, green, blue = bytes.fromhex(digits)
    elif match := _RGB.match(value):
        red, green, blue = map(int, match.groups())
    else:
        return _NAMED_COLOURS.get(value)
    if max(red, green, blue) - min(red, green, blue) < 40:
        return "grey" if 95 < red < 225 else "plain"
    return "red" if red > 1.5 * max(green, blue) else "vivid"
