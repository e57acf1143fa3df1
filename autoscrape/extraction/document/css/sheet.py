"""A style sheet, compiled: the rules that a desktop screen applies, by what they select."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

from autoscrape.extraction.document.css.media import fits_screen
from autoscrape.extraction.document.css.selectors import key_of, split_list
from autoscrape.extraction.text.vocabulary import any_of

MAX_SHEET = 2_000_000  # characters
_MAX_NESTING = 10
_MAX_SELECTOR = 300
_MAX_NESTED_SELECTORS = 32
# Repeats are bounded, or a text that never closes would be scanned again from each start.
_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*){0,20}"|'[^'\\\n]*(?:\\.[^'\\\n]*){0,20}'"""
_COMMENT = re.compile(
    rf"""(?=["'(/<])(?:({_STRING}|(?<=url)\([^"'()]*\))|/\*.*?(?:\*/|\Z)|<!--)""", re.S
)
# Tokenising a whole sheet costs more than all of an extraction. So rules with nothing nested in
# them are set aside as text, and their parts are parsed when a node needs them.
_FLAT_RULE = re.compile(
    rf"""([^{{}};"']*(?:(?:{_STRING})[^{{}};"']*){{0,30}})"""
    rf"""\{{([^{{}}"']*(?:(?:{_STRING})[^{{}}"']*){{0,30}})\}}"""
)
_FLAT_RULES = re.compile(rf"(?<![^{{}};])(?:{_FLAT_RULE.pattern})+\s*")
_SET_ASIDE = "_"  # the keyword of the at-rule that stands in for them
_FLAT_MEDIA = re.compile(rf"@media([^{{}};]{{0,300}})\{{(@{_SET_ASIDE} \d+;|)\s*\}}")
_FLAT_KEYFRAMES = re.compile(
    rf"@[\w-]{{0,12}}keyframes[^{{}};]{{0,100}}\{{@{_SET_ASIDE} \d+;\s*\}}"
)
_BEARS_ON_LOOK = re.compile(r";\s*(?i:font(?!-fam)|color|display|visibility|opacity|text-deco|--)")
_AT_RULE = re.compile(r"@([\w-]*)\s*(.*)", re.S)
_NEVER_SEEN = re.compile(rf"::|:(?:hover|focus|before|after)|{any_of('values', 'before scripts')}")

Layer = tuple[str, ...]  # a name for each level of nesting


class Rule(NamedTuple):
    selector: str
    block: str
    layer: Layer
    order: int


class Import(NamedTuple):
    href: str
    layer: Layer


class Sheet:
    def __init__(self, css: str) -> None:
        self.css = css = css[:MAX_SHEET].lstrip("\ufeff")
        self.rules: dict[str, list[Rule]] = defaultdict(list)  # by their selector's key
        self.imports: list[Import] = []
        self.layers: dict[Layer, None] = {}  # in the order of their first mention
        self._count = 0
        self._flat: list[str] = []
        if "/*" in css or "<!--" in css:
            css = _COMMENT.sub(r"\1", css).replace("-->", "")
        outline = _FLAT_KEYFRAMES.sub("", _FLAT_RULES.sub(self._set_aside, css))
        outline = _FLAT_MEDIA.sub(lambda media: media[2] * fits_screen(media[1].strip()), outline)
        try:
            self._read(tinycss2.parse_stylesheet(outline), (), (), 0)
        except RecursionError:  # brackets nested without end; the rules before them stand
            return
        finally:
            self._flat.clear()

    def _set_aside(self, rules: re.Match[str]) -> str:
        self._flat.append(rules[0])
        return f"@{_SET_ASIDE} {len(self._flat) - 1};"

    def _read(self, nodes: Iterable[Any], parents: Sequence[str], layer: Layer, depth: int) -> None:
        """`parents` are the selectors of the rule that the nodes are nested in."""
        for node in nodes if depth < _MAX_NESTING else ():
            if node.type == "declaration":
                self._add(parents, node.serialize(), layer)
            elif node.type == "qualified-rule":
                selectors = _nested(parents, tinycss2.serialize(node.prelude))
                self._read(
                    tinycss2.parse_blocks_contents(node.content), selectors, layer, depth + 1
                )
            elif node.type == "at-rule":
                inner = self._enter(node, parents, layer)
                if inner is not None and node.content:
                    self._read(
                        tinycss2.parse_blocks_contents(node.content), parents, inner, depth + 1
                    )

    def _enter(self, rule: Any, parents: Sequence[str], layer: Layer) -> Layer | None:
        """Act on an at-rule. Returns the layer of its content, if that applies."""
        keyword, prelude = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip()
        if keyword == _SET_ASIDE and prelude.isdecimal():
            for flat in self._flat[int(prelude) : int(prelude) + 1]:
                for selectors, block in _FLAT_RULE.findall(flat):
                    if _BEARS_ON_LOOK.search(";" + block):
                        self._add(_selected(parents, selectors.strip()), block, layer)
        elif keyword == "import":
            self._import([token for token in rule.prelude if token.type != "whitespace"])
        elif keyword == "layer":
            layers = [self._declare(layer, name) for name in prelude.split(",")]
            return layers[0]
        return layer if _applies(keyword, prelude) else None

    def _declare(self, outer: Layer, name: str) -> Layer:
        layer = (*outer, *(name.strip() or f"unnamed {len(self.layers)}").split("."))
        self.layers[layer] = None
        return layer

    def _import(self, tokens: list[Any]) -> None:
        layer: Layer = ()
        media = []
        for token in tokens[1:]:
            if getattr(token, "lower_name", getattr(token, "lower_value", "")) == "layer":
                layer = self._declare((), tinycss2.serialize(getattr(token, "arguments", ())))
            elif token.type != "function":
                media.append(token.serialize())
        if tokens and fits_screen(" ".join(media)):
            parts = getattr(tokens[0], "arguments", tokens[:1])
            self.imports += [Import(t.value, layer) for t in parts if t.type in ("string", "url")]

    def _add(self, selectors: Iterable[str], block: str, layer: Layer) -> None:
        self._count += 1
        for selector in map(str.strip, selectors):
            if len(selector) <= _MAX_SELECTOR and not _NEVER_SEEN.search(selector):
                self.rules[key_of(selector)].append(Rule(selector, block, layer, self._count))


def _applies(keyword: str, condition: str) -> bool:
    """A container is taken to be as wide as the screen."""
    if keyword == "container":
        return "style(" not in condition and fits_screen(condition[max(condition.find("("), 0) :])
    if keyword == "media":
        return fits_screen(condition)
    return keyword == "supports" and not condition.startswith("not")


def _selected(parents: Sequence[str], prelude: str) -> Sequence[str]:
    """A condition that is nested in a rule holds declarations for that rule."""
    if at_rule := _AT_RULE.match(prelude):
        return parents if parents and _applies(at_rule[1].lower(), at_rule[2]) else ()
    return _nested(parents, prelude)


def _nested(parents: Sequence[str], selectors: str) -> list[str]:
    own = split_list(selectors)
    if not parents:
        return own
    joined = [
        selector.replace("&", parent.strip()) if "&" in selector else f"{parent} {selector}"
        for parent in parents[:_MAX_NESTED_SELECTORS]
        for selector in own[:_MAX_NESTED_SELECTORS]
        if len(parent) + len(selector) <= _MAX_SELECTOR
    ]
    return joined or [":not(*)"]


# For a page's own styles and a caller's texts, which a site repeats from page to page.
compile_sheet = lru_cache(maxsize=64)(Sheet)
