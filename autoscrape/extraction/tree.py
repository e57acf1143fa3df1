"""The document as flat arrays, read in one pass and never changed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

from lxml import etree

from autoscrape.errors import PageLimitError
from autoscrape.extraction.parsing import MAX_DEPTH, MAX_NODES, too_many_nodes

NOWHERE = -1
# Stands between runs that touch, as in 19<sup>99</sup>. Patterns see it as whitespace.
SEAM = "\x1f"
BREAKING = frozenset(
    "address article aside blockquote body br button caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre "
    "section select summary table td th tr ul".split()
)
_UNSEEN = frozenset(
    "script style noscript template svg title textarea iframe object video audio rt rp".split()
)


_MENUS = frozenset({"nav", "header", "footer"})
_MAX_MENUS_TRIED = 500  # each try may scan a subtree
_MENU_LINKS = 25
_SPECIAL = _UNSEEN | _MENUS | {"sup"}


class _Classes(dict[int, str]):
    """Class attributes by node, read on first use: most are never needed."""

    def __init__(self, elements: list[etree._Element]) -> None:
        self._elements = elements

    def __missing__(self, node: int) -> str:
        classes = self[node] = self._elements[node].get("class", "")
        return classes


def _is_large_menu(element: etree._Element) -> bool:
    """Such menus are a third of a page's text, and say nothing about what it shows."""
    return (
        next(islice(element.iter("a"), _MENU_LINKS, None), None) is not None
        and next(element.iter("h1", "main", "article"), None) is None
        and "pag" not in element.get("class", "").lower().replace("page-", "")
        # One that was never closed holds the rest of the page.
        and (
            element.tag == "footer"
            or any(
                next(e.itersiblings("*"), None) is not None
                for e in (element, *islice(element.iterancestors(), 3))
            )
        )
    )


class Tree:
    """Nodes are numbered in opening order, so a subtree is `range(node, ends[node])`.

    A run is the text between two tags. `text` holds all runs with one separator after each:
    a line break, a space or a `SEAM`. Large menus are left unread, and listed in `menus`.
    """

    def __init__(self, root: etree._Element) -> None:
        self.root = root
        self.elements: list[etree._Element] = []
        self.tags: list[str] = []
        self.parents: list[int] = []
        self.first_runs: list[int] = []
        self.run_starts: list[int] = []
        self.run_nodes: list[int] = []
        self.menus: list[etree._Element] = []
        self._menus_tried = 0
        self.text = self._flatten()
        self.classes = _Classes(self.elements)
        self.depths = [0] * len(self.tags)
        self.by_tag: dict[str, list[int]] = defaultdict(list)
        self._index()

    def _flatten(self) -> str:
        """The hottest loop of all, hence its local names and its length."""
        elements, tags, parents = self.elements, self.tags, self.parents
        first_runs, run_starts, run_nodes = self.first_runs, self.run_starts, self.run_nodes
        ends: list[int] = []
        last_runs: list[int] = []
        parts: list[str] = []
        node, count, runs, size, gap, new_run = NOWHERE, 0, 0, 0, "\n", True
        # libxml2 makes what follows </html> a sibling of the root.
        for top in (self.root, *self.root.itersiblings("*")):
            walker = etree.iterwalk(top, events=("start", "end", "comment", "pi"))
            for event, element in walker:
                if event == "start":
                    tag: str = element.tag  # type: ignore[assignment]
                    elements.append(element)
                    tags.append(tag)
                    parents.append(node)
                    first_runs.append(runs)
                    ends.append(0)
                    last_runs.append(0)
                    node, new_run = count, True
                    count += 1
                    if tag in BREAKING:
                        gap = "\n"
                    if tag in _SPECIAL:
                        if tag in _UNSEEN or (tag in _MENUS and self._sets_aside(element)):
                            walker.skip_subtree()
                            continue
                        if gap == " ":  # superscript cents belong to the number before
                            gap = SEAM
                    piece = element.text
                elif event == "end":
                    ends[node], last_runs[node] = count, runs
                    if tags[node] in BREAKING:
                        gap = "\n"
                    node, new_run = parents[node] if node else 0, True
                    piece = element.tail
                else:
                    piece = element.tail
                if not piece:
                    continue
                if gap == SEAM and piece[0].isspace():
                    gap = " "
                if piece.isspace():
                    continue
                if new_run:
                    run_starts.append(size + 1)
                    run_nodes.append(node)
                    runs += 1
                elif gap == SEAM:  # only a comment lies between
                    gap = ""
                part = gap + " ".join(piece.split())
                parts.append(part)
                size += len(part)
                gap, new_run = " " if piece[-1].isspace() else SEAM, False
        if count > MAX_NODES or runs > 2 * MAX_NODES:
            raise too_many_nodes()
        ends[0], last_runs[0] = count, runs
        self.ends, self.last_runs = ends, last_runs
        run_starts.append(size + 1)
        return "".join(parts) + "\n"

    def _sets_aside(self, element: etree._Element) -> bool:
        self._menus_tried += 1
        if is_menu := self._menus_tried <= _MAX_MENUS_TRIED and _is_large_menu(element):
            self.menus.append(element)
        return is_menu

    def _index(self) -> None:
        depths, by_tag = self.depths, self.by_tag
        for node, tag, parent in zip(range(len(depths)), self.tags, self.parents, strict=True):
            by_tag[tag].append(node)
            depths[node] = depths[parent] + 1
        # Where libxml2 gave up on deep nesting, it did so in the last node, seen or not.
        last, depth = self.elements[-1], depths[-1]
        while (child := next(last.iterchildren(reversed=True), None)) is not None:
            last, depth = child, depth + 1
        if max(depth, max(depths)) > MAX_DEPTH:
            raise PageLimitError(f"the page is past the depth limit of {MAX_DEPTH:,} tags")

    @cached_property
    def runs(self) -> list[str]:
        text, starts = self.text, self.run_starts
        return [text[start : stop - 1] for start, stop in pairwise(starts)]

    def span(self, node: int) -> tuple[int, int]:
        """Where the node's text lies in `text`, with the separator after it."""
        return self.run_starts[self.first_runs[node]], self.run_starts[self.last_runs[node]]

    def length(self, node: int) -> int:
        return self.run_starts[self.last_runs[node]] - self.run_starts[self.first_runs[node]]

    def text_of(self, node: int) -> str:
        return self.between(*self.span(node))

    def between(self, start: int, stop: int) -> str:
        return self.text[start:stop].replace(SEAM, "").replace("\n", " ").strip()

    def run_at(self, offset: int) -> int:
        return bisect_right(self.run_starts, offset) - 1

    def get(self, node: int, attribute: str) -> str:
        return self.elements[node].get(attribute) or ""

    def contains(self, outer: int, inner: int) -> bool:
        return outer <= inner < self.ends[outer]

    def lineage(self, node: int) -> Iterator[int]:
        """The node, then its ancestors."""
        while node != NOWHERE:
            yield node
            node = self.parents[node]

    def children(self, node: int) -> Iterator[int]:
        child = node + 1
        while child < self.ends[node]:
            yield child
            child = self.ends[child]

    def common_ancestor(self, node: int, other: int) -> int:
        ends, parents = self.ends, self.parents
        while not node <= other < ends[node]:
            node = parents[node]
        return node

    def inside(self, node: int, nodes: Sequence[int]) -> Sequence[int]:
        """Those of the sorted `nodes` that lie in the node's subtree."""
        return nodes[bisect_left(nodes, node) : bisect_left(nodes, self.ends[node])]

    def count(self, node: int, nodes: Sequence[int]) -> int:
        return bisect_left(nodes, self.ends[node]) - bisect_left(nodes, node)

    def enclosing(self, node: int, tag: str) -> int:
        """The latest node with this tag, if it holds `node`."""
        nodes = self.by_tag[tag]
        at = bisect_right(nodes, node) - 1
        return nodes[at] if at >= 0 and node < self.ends[nodes[at]] else NOWHERE

    def xpath(self, node: int) -> str:
        return self.root.getroottree().getpath(self.elements[node])
