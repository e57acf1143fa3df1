"""How a node looks where no sheet says: by its tag, and by what its class names promise."""

from __future__ import annotations

import re
from functools import lru_cache

from lxml import etree

from autoscrape.extraction.document.class_names import active

Style = dict[str, str]

_BOLD, _STRUCK = {"font-weight": "bold"}, {"text-decoration": "line-through"}
_HEADING_SIZES = (32, 24, 19, 16, 13, 11)
_TAG_STYLES: dict[str, Style] = {
    **{f"h{n}": {"font-size": f"{size}px", **_BOLD} for n, size in enumerate(_HEADING_SIZES, 1)},
    **dict.fromkeys(("del", "s", "strike"), _STRUCK),
    **dict.fromkeys(("b", "strong", "th"), _BOLD),
    **{tag: {"font-size": "smaller"} for tag in ("small", "sub", "sup")},
    "big": {"font-size": "larger"},
}
_STYLES_BY_WORDS: dict[str, Style] = {
    "strike strikethrough through linethrough crossed": _STRUCK,
    "xl 2xl 3xl 4xl large big h1 h2": {"font-size": "24px"},
    "xs sm small tiny": {"font-size": "12px"},
    "bold semibold": _BOLD,
    "red danger": {"color": "red"},
    "gray grey muted": {"color": "grey"},
    "hidden hide none invisible": {"display": "none"},
}
_CLASS_STYLES = {word: style for words, style in _STYLES_BY_WORDS.items() for word in words.split()}
# Each ends a class name. The words that mean other things too need a telling start.
_TELLING_CLASS = re.compile(
    r" (?:(?:is-|u-|js-|\w+--)?(hidden|hide|invisible)|(?:d|display)-?(none)|text-([2-4]?xl|xs|sm)|"
    r"(?:\S*[-_])?(strike|(?:strike|line)?through|crossed|large|big|h[12]|small|tiny|(?:semi)?bold|"
    r"red|danger|gr[ae]y|muted)(?:-out|-\d+)?)(?= )"
)
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_FONT_SIZES = {"1": 10, "2": 13, "4": 18, "5": 24, "6": 32, "7": 48, "+1": 18, "+2": 24, "-1": 13}
_MAX_CLASSES = 300  # characters


def default_style(element: etree._Element, tag: str, classes: str) -> Style:
    style = _by_tag_and_class(tag, classes)
    if tag == "dialog" and element.get("open") is None:
        return style | {"display": "none"}
    if tag == "font":
        size = _FONT_SIZES.get(element.get("size", ""))
        style = {
            "color": element.get("color", ""),
            "font-size": f"{size}px" if size else "",
        } | style
    return style


@lru_cache(maxsize=8192)
def _by_tag_and_class(tag: str, classes: str) -> Style:
    style = dict(_TAG_STYLES.get(tag, ()))
    for groups in _TELLING_CLASS.findall(
        f" {' '.join(active(classes[:_MAX_CLASSES]).lower().split())} "
    ):
        style.update(_CLASS_STYLES["".join(groups)])
    if "display" in style and _SHOWN_WHEN_WIDE.search(classes):
        del style["display"]
    return style
