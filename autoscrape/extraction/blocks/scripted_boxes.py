"""Boxes that a script makes clickable, or a style gives a picture, in place of `a` and `img`."""

from __future__ import annotations

import re

from autoscrape.extraction.document.tree import Tree

_OUTER_NODES = 4  # A card's handler and picture are on its box or at its start.
_ADDRESSES = ("data-href", "data-link", "data-url")
_NAVIGATION = re.compile(r"""location(?:\.href|\.assign)?\s*[=(]\s*['"]([^'"]+)['"]\s*(?!\+)""")


def is_scripted_box(tree: Tree, node: int) -> bool:
    return bool(scripted_href(tree, node)) or any(
        tree.get(part, "role") in ("link", "img") or "url(" in tree.get(part, "style")
        for part in _outer(tree, node)
    )


def scripted_href(tree: Tree, node: int) -> str:
    for part in _outer(tree, node):
        if tree.tags[part] in ("div", "li", "article", "tr"):
            handled = _NAVIGATION.search(tree.get(part, "onclick"))
            hrefs = [*(tree.get(part, name) for name in _ADDRESSES), handled and handled[1]]
            if href := next(filter(None, hrefs), None):
                return href
    return ""


def _outer(tree: Tree, node: int) -> range:
    return range(node, min(node + _OUTER_NODES, tree.ends[node]))
