"""A node's place in its own site's template. Only what users taught weighs this."""

from __future__ import annotations

import re
from itertools import islice

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import Tree

_PREFIX = "layout of "
_WORD = re.compile(r"[A-Za-z]{2,}")
_LEVELS = 3
_MAX_NAMES = 200  # characters
_LABEL_LENGTH = 20


def layout_relation(site: str | None) -> str:
    return _PREFIX + (site or "pages without a URL")


def is_layout(relation: str) -> bool:
    return relation.startswith(_PREFIX)


def layout_signals(page: Page, node: int) -> list[str]:
    """Such as `i < div.till`. Users store these, so they rest on the page alone."""
    tree = page.tree
    steps = [selector_of(tree, holder) for holder in islice(tree.lineage(node), _LEVELS)]
    paths = [" < ".join(steps[:count]) for count in range(1, len(steps) + 1)]
    before = tree.runs[tree.first_runs[node] - 1] if tree.first_runs[node] else ""
    return [*paths, f"{paths[-1]} after {letters_of(before[-_LABEL_LENGTH:])}"]


def selector_of(tree: Tree, node: int) -> str:
    names = _WORD.findall(f"{tree.get(node, 'id')} {tree.classes(node)}", 0, _MAX_NAMES)
    return ".".join([tree.tags[node], *dict.fromkeys(names)])


def letters_of(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
