"""Whether a selector matches one node. Few nodes are ever looked at, so none is searched for."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, NamedTuple

from cssselect import HTMLTranslator, SelectorError, parse
from cssselect.parser import CombinedSelector
from lxml import etree

_LISTED = re.compile(r"(?:[^,(\[]|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])+")
_LONE_ARGUMENT = re.compile(r":(?:is|where)\(([^(),]*)\)")
_ARGUMENTS = re.compile(r"(?<!\\)(?:\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])")
_LOGICAL = re.compile(r"(?<!\\):(is|where|not)\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)")
_STAND_IN = "autoscrape"
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_TAG = re.compile(r"[a-zA-Z][\w-]*")
_ATTRIBUTE = re.compile(r"\[[\w-]+")
_ENDS_IN_A_NAME = re.compile(r"[^\\]*([.#][\w-]+)")
_SIBLINGS = re.compile(r"^.*[+~]", re.S)
_AXES = {
    " ": "ancestor::",
    ">": "parent::",
    "+": "preceding-sibling::*[1]/self::",
    "~": "preceding-sibling::",
}
_MAX_SEARCHES = 2  # along ancestors or siblings, nested in one another: each multiplies the time
_TRANSLATOR = HTMLTranslator()
ANY = "*"


class Selector(NamedTuple):
    specificity: tuple[int, ...]
    matches: etree.XPath


def split_list(selectors: str) -> list[str]:
    has_arguments = "(" in selectors or "[" in selectors
    return _LISTED.findall(selectors) if has_arguments else selectors.split(",")


def _outline(selector: str) -> str:
    """Without arguments, whose names a matching node need not have."""
    if "(" in selector or "[" in selector:
        selector = _ARGUMENTS.sub("[]", _LONE_ARGUMENT.sub(r"\1", selector))
    return selector


def key_of(selector: str) -> str:
    """A `.class`, `#id`, tag or `[attribute` that every matching node has, or else `ANY`."""
    if plain := _ENDS_IN_A_NAME.fullmatch(selector):  # most do
        return plain[1]
    compounds = _SIBLINGS.sub("", _outline(selector)).replace(">", " ").split()
    own = compounds[-1] if compounds else ""
    if names := _NAME.findall(own):
        return str(names[-1].replace("\\", ""))
    if tag := _TAG.match(own):
        return tag[0].lower()
    if attribute := own.startswith("[") and _ATTRIBUTE.match(selector, selector.rfind("[")):
        return attribute[0].lower()
    return "html" if own.startswith(":root") else ANY


@lru_cache(maxsize=32768)
def needed_names(selector: str) -> frozenset[str]:
    """Classes and ids that a matching node or its ancestors have: a quick first test."""
    names = _NAME.findall(_SIBLINGS.sub("", _outline(selector)))
    return frozenset(name.replace("\\", "") for name in names)


@lru_cache(maxsize=8192)
def compile_selector(selector: str) -> Selector | None:
    """None for a pseudo-element, and for what cssselect cannot read."""
    try:
        specificity, test, searches = _translated(selector)
        if searches > _MAX_SEARCHES:
            return None
        return Selector(specificity, etree.XPath(f"boolean({test})"))
    except (SelectorError, etree.XPathError, ValueError, RecursionError):
        return None


def _translated(selector: str) -> tuple[tuple[int, ...], str, int]:
    """Return the specificity, an XPath test of a node, and its nested searches.

    cssselect takes no list or combinator in `:is()` and `:not()`. So each becomes an attribute
    while the rest is translated, and its own test then takes that attribute's place.
    """
    calls: list[tuple[str, str]] = []

    def set_aside(call: re.Match[str]) -> str:
        calls.append((call[1], call[2]))
        return f"[{_STAND_IN}{len(calls)}x]"

    parsed = parse(_LOGICAL.sub(set_aside, selector))[0]
    if parsed.pseudo_element:
        raise ValueError(selector)
    step, conditions, searches = _step(parsed.parsed_tree)
    test = f"self::{step}{conditions}"
    weights: list[tuple[int, ...]] = [parsed.specificity(), (0, -len(calls), 0)]
    for number, (name, arguments) in enumerate(calls, 1):
        options = [_translated(option.strip()) for option in split_list(arguments)]
        either = " or ".join(option[1] for option in options)
        function = "not" if name == "not" else "boolean"
        test = test.replace(f"@{_STAND_IN}{number}x", f"{function}({either})")
        if name != "where":
            weights.append(max(option[0] for option in options))
        searches += max(option[2] for option in options) + bool(conditions and "ancestor" in either)
    return tuple(map(sum, zip(*weights, strict=True))), test, searches


def _step(tree: Any) -> tuple[str, str, int]:
    """The last compound as an XPath step; what must lie around it; and its nested searches."""
    if not isinstance(tree, CombinedSelector):
        return str(_TRANSLATOR.xpath(tree)), "", 0
    outer, conditions, searches = _step(tree.selector)
    if tree.combinator in " ~":
        # Along one axis the nearest match has the most beyond it, so no other needs trying.
        if getattr(tree.selector, "combinator", tree.combinator) == tree.combinator:
            outer += "[1]"
        else:
            searches += 1
    own = str(_TRANSLATOR.xpath(tree.subselector))
    return own, f"[{_AXES[tree.combinator]}{outer}{conditions}]", searches
