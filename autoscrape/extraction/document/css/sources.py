"""The sheets that a page applies, in the order of the cascade."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from autoscrape.extraction.document.css.media import fits_screen
from autoscrape.extraction.document.css.sheet import Layer, Sheet, compile_sheet
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text import urls

MAX_LINKED = 40  # sheets a page, imported ones included
_MAX_OWN_CSS = 250_000  # characters in its `style` tags

SheetFinder = Callable[[str], "Sheet | None"]  # by absolute URL


class Source(NamedTuple):
    sheet: Sheet
    layer: Layer


def sources_of(tree: Tree, base: str | None, find: SheetFinder | None) -> list[Source]:
    sources: list[Source] = []
    asked: set[str] = set()

    def link(href: str, relative_to: str | None, layer: Layer) -> None:
        url = urls.absolute(relative_to, href)
        if find and url and url not in asked and len(asked) < MAX_LINKED:
            asked.add(url)
            if sheet := find(url):
                add(sheet, url, layer)

    def add(sheet: Sheet, url: str | None, layer: Layer) -> None:
        for imported in sheet.imports:
            link(imported.href, url, layer + imported.layer)
        sources.append(Source(sheet, layer))

    budget = _MAX_OWN_CSS
    for node in sorted(tree.by_tag["style"] + (tree.by_tag["link"] if find else [])):
        if tree.tags[node] == "link":
            if _is_sheet(tree, node) and _applies(tree, node):
                link(tree.get(node, "href"), base, ())
        elif (css := (tree.elements[node].text or "")[:budget]) and _applies(tree, node):
            budget -= len(css)
            add(compile_sheet(css), base, ())
    return sources


def _is_sheet(tree: Tree, link: int) -> bool:
    relations = tree.get(link, "rel").lower().split()
    if "alternate" in relations or "disabled" in tree.elements[link].attrib:
        return False
    return "stylesheet" in relations or "stylesheet" in tree.get(link, "onload")


def _applies(tree: Tree, node: int) -> bool:
    """A sheet that loads in the background waits as `media="print"`."""
    return fits_screen(tree.get(node, "media")) or "media" in tree.get(node, "onload")
