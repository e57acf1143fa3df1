"""Type size, colour and visibility, without a browser."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from autoscrape.extraction.document.css.cascade import Cascade
from autoscrape.extraction.document.css.sources import SheetFinder, sources_of
from autoscrape.extraction.document.css.values import (
    DEFAULT_SIZE,
    colour_name,
    is_bold,
    pixels,
    size_in,
)
from autoscrape.extraction.document.default_styles import default_style
from autoscrape.extraction.document.tree import NOWHERE, ROOT, Tree

_PROPERTIES = "font-size color font-weight text-decoration display visibility opacity".split()
_MAX_BADGE = 40  # characters; more that is transparent only waits to fade in
_INHERITED = ("", "inherit", "unset")
_SHORT_PAGE = 500  # characters
_LEAST_SIZE, _GREATEST_SIZE = 2, 200


class Look(NamedTuple):
    size: float = DEFAULT_SIZE
    colour: str = "plain"
    bold: bool = False
    struck: bool = False
    removed: bool = False  # by `display`, which no child can undo
    invisible: bool = False

    @property
    def hidden(self) -> bool:
        return self.removed or self.invisible or self.size < _LEAST_SIZE


class Styles:
    def __init__(self, tree: Tree, base: str | None, find_sheet: SheetFinder | None) -> None:
        self._tree, self._base, self._find_sheet = tree, base, find_sheet
        self._looks: dict[int, Look] = {NOWHERE: Look()}

    @cached_property
    def _cascade(self) -> Cascade:
        return Cascade(self._tree, sources_of(self._tree, self._base, self._find_sheet))

    def look(self, node: int) -> Look:
        looks, unknown = self._looks, []
        while node not in looks:
            unknown.append(node)
            node = self._tree.parents[node]
        look = looks[node]
        for node in reversed(unknown):
            style = self._style(node)
            look = looks[node] = self._styled(node, look, style) if style else look
        return look

    def _style(self, node: int) -> dict[str, str]:
        tree, cascade, element = self._tree, self._cascade, self._tree.elements[node]
        style = default_style(element, tree.tags[node], tree.classes(node))
        if declared := cascade.declared(node):
            style = style | {
                name: cascade.resolved(node, declared[name])
                for name in _PROPERTIES
                if name in declared
            }
        return style if element.get(b"hidden") is None else style | {"display": "none"}

    def _styled(self, node: int, parent: Look, style: dict[str, str]) -> Look:
        size, colour, bold, struck, removed, invisible = parent
        if length := style.get("font-size"):
            given = pixels(
                size_in(length), size, self._looks.get(ROOT, parent).size or DEFAULT_SIZE
            )
            size = size if given is None else min(given, _GREATEST_SIZE)
        if style.get("color"):
            colour = colour_name(style["color"]) or colour
        if style.get("font-weight", "") not in _INHERITED:
            bold = is_bold(style["font-weight"])
        decoration, display = style.get("text-decoration", ""), style.get("display", "")
        stops_the_line = decoration == "none" and display.startswith("inline-")
        struck = (struck and not stops_the_line) or "line-through" in decoration
        is_transparent = style.get("opacity") == "0" and self._tree.length(node) < _MAX_BADGE
        removed = removed or display == "none" or is_transparent
        if style.get("visibility", "") not in _INHERITED:
            invisible = style["visibility"] in ("hidden", "collapse")
        if (removed or invisible) and self._is_most_of_the_page(node):
            removed = invisible = False
        return Look(size, colour, bold, struck, removed, invisible)

    def _is_most_of_the_page(self, node: int) -> bool:
        """That much is hidden only until scripts have run."""
        tree = self._tree
        is_large = 2 * tree.length(node) > len(tree.text) > _SHORT_PAGE
        return is_large or tree.tags[node] in ("html", "body")
