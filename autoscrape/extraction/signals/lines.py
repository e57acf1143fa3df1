"""A page's text as lines, and where its prose lies."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate, pairwise
from typing import NamedTuple

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import BREAKING, or_root

_ASIDES = frozenset({"comment", "<footer>", "<nav>", "popup"})
_BOXES = ("div", "td", "article", "section", "body")
_MAX_LINES = 6000
_PROSE_SIZE = 60  # bytes
_ASIDE_DISCOUNT = 8
_LINKED_HEADING = 0.9  # the share of its text that is in links
_MIN_HEADING, _TEASER_TRIMMINGS = 10, 80  # characters


class Line(NamedTuple):
    text: str
    start: int
    node: int  # the block-level tag that holds it
    inner: int  # the smallest tag that holds it
    linked: float  # the share of its text that is in links
    weight: int  # how much prose it is
    teaser: bool  # the only prose in a box that opens with a linked heading


@memoized
def lines_of(page: Page) -> list[Line]:
    tree = page.tree
    starts, nodes, tags = tree.run_starts, tree.run_nodes, tree.tags
    in_link = [0] * len(nodes)
    covered = 0
    for link in tree.by_tag["a"]:
        for run in range(max(tree.first_runs[link], covered), tree.last_runs[link]):
            in_link[run], covered = starts[run + 1] - starts[run], run + 1
    linked = [0, *accumulate(in_link)]
    firsts = [run for run, start in enumerate(starts) if tree.text[start - 1] == "\n"]
    lines: list[Line] = []
    for first, stop in pairwise(firsts[:_MAX_LINES]):
        node = inner = tree.common_ancestor(nodes[first], nodes[stop - 1])
        while node and tags[node] not in BREAKING:
            node = tree.parents[node]
        text = tree.between(starts[first], starts[stop])
        links = (linked[stop] - linked[first]) / (starts[stop] - starts[first])
        # In bytes, since a character of Chinese, Japanese or Korean says more than a letter.
        size = len(text.encode()) * (1 - links)
        if size >= _PROSE_SIZE and not _ASIDES.isdisjoint(page.region(node)):
            size = max(size / _ASIDE_DISCOUNT, _PROSE_SIZE)
        weight = int(size) if size >= _PROSE_SIZE else 0
        teaser = bool(weight and lines) and _is_teaser(page, lines[-1], node)
        lines.append(Line(text, starts[first], node, inner, links, weight, teaser))
    return lines


def _is_teaser(page: Page, heading: Line, node: int) -> bool:
    tree = page.tree
    if heading.linked < _LINKED_HEADING or len(heading.text) < _MIN_HEADING:
        return False
    box = tree.common_ancestor(heading.node, node)
    return tree.length(box) < tree.length(node) + len(heading.text) + _TEASER_TRIMMINGS


@memoized
def prose_totals(page: Page) -> tuple[dict[int, int], dict[int, int]]:
    """For each node, the prose in its subtree; and in its own or its children's lines."""
    tree, direct, total = page.tree, Counter[int](), Counter[int]()
    for line in lines_of(page):
        if line.weight:
            total[line.node] += line.weight
            shares_a_box = tree.length(line.node) > len(line.text) + 1
            is_loose = shares_a_box and tree.tags[line.node] in _BOXES  # as between <br> tags
            direct[line.node if is_loose else or_root(tree.parents[line.node])] += line.weight
    for node in range(max(total, default=0), 0, -1):
        if node in total:
            total[tree.parents[node]] += total[node]
    return total, direct
