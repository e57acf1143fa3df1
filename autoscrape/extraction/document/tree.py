"""The document as flat arrays, read in one pass and never changed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice

from lxml import etree

from autoscrape.errors import PageLimitError
from autoscrape.extraction.document.parsing import MAX_DEPTH, MAX_NODES, too_many_nodes
from autoscrape.extraction.text.normalising import SEAM

ROOT = 0
NOWHERE = -(2**40)  # before every node, and an IndexError if it is mistaken for one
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


def or_root(node: int) -> int:
    return max(node, ROOT)


def _is_large_menu(element: etree._Element) -> bool:
    """Such menus are a third of a page's text, and say nothing about what it shows."""
    if next(islice(element.iter("a"), _MENU_LINKS, None), None) is None:
        return False
    holds_content = next(element.iter("h1", "main", "article"), None) is not None
    is_pager = "pag" in element.get("class", "").lower().replace("page-", "")
    # One that was never closed holds the rest of the page.
    followers = (e.itersiblings("*") for e in (element, *islice(element.iterancestors(), 3)))
    is_closed = element.tag == "footer" or next(chain(*followers), None) is not None
    return is_closed and not holds_content and not is_pager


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
        self.depths: list[int] = []
        self.ends: list[int] = []
        self.first_runs: list[int] = []
        self.last_runs: list[int] = []
        self.runs: list[str] = []
        self.run_nodes: list[int] = []
        self.menus: list[etree._Element] = []
        self._menus_tried = 0
        self.by_tag: dict[str, list[int]] = defaultdict(list)
        self.with_itemprop: list[int] = []  # noted in passing: a second pass costs twice as much
        gaps = self._flatten()
        self.max_depth = max(self.depths)
        self._check_limits()
        self.text = "".join([*chain.from_iterable(zip(gaps, self.runs, strict=True)), "\n"])
        self.run_lengths = [*map(len, self.runs)]
        self.run_starts = [*accumulate([length + 1 for length in self.run_lengths], initial=1)]

    def _flatten(self) -> list[str]:
        """Fill the arrays, and return the separator before each run.

        The hottest loop of all, hence its local names and its length.
        """
        elements, tags, parents, by_tag = self.elements, self.tags, self.parents, self.by_tag
        depths, ends, runs, run_nodes = self.depths, self.ends, self.runs, self.run_nodes
        first_runs, last_runs = self.first_runs, self.last_runs
        gaps: list[str] = []
        after_comments: dict[int, list[str]] = defaultdict(list)
        node, count, run_count, gap, new_run = NOWHERE, 0, 0, "\n", True
        element, opening = self.root, True
        while True:  # following pointers is much faster than `iterwalk`
            if opening and isinstance(tag := element.tag, str):
                elements.append(element)
                tags.append(tag)
                by_tag[tag].append(count)
                parents.append(node)
                depths.append(depths[node] + 1 if count else 1)
                first_runs.append(run_count)
                ends.append(0)
                last_runs.append(0)
                if element.get(b"itemprop"):
                    self.with_itemprop.append(count)
                node, new_run = count, True
                count += 1
                if tag in BREAKING:
                    gap = "\n"
                if tag in _SPECIAL:
                    if tag in _UNSEEN or (tag in _MENUS and self._sets_aside(element)):
                        opening = False
                        continue
                    if gap == " ":  # superscript cents belong to the number before
                        gap = SEAM
                piece = element.text
                if opening := len(element) > 0:
                    element = element[0]
            else:
                if not opening:  # rather than a comment
                    ends[node], last_runs[node] = count, run_count
                    if tags[node] in BREAKING:
                        gap = "\n"
                    # libxml2 makes what follows </html> a sibling of the root, which adopts it.
                    node, new_run = parents[node] if node else 0, True
                piece, following = element.tail, element.getnext()
                opening = following is not None
                if following is None:
                    following = elements[node] if node else element.getparent()
                    if following is None:
                        break
                element = following
            if not piece:
                continue
            if gap == SEAM and piece[0].isspace():
                gap = " "
            if not (run := piece.strip()):
                continue
            if "  " in run or not run.isprintable():
                run = " ".join(run.split())
            if new_run:
                gaps.append(gap)
                runs.append(run)
                run_nodes.append(node)
                run_count += 1
            else:
                after_comments[run_count - 1].append(run if gap == SEAM else gap + run)
            gap, new_run = " " if piece[-1].isspace() else SEAM, False
        ends[0], last_runs[0] = count, run_count
        for index, pieces in after_comments.items():
            runs[index] += "".join(pieces)
        return gaps

    def _sets_aside(self, element: etree._Element) -> bool:
        self._menus_tried += 1
        if is_menu := self._menus_tried <= _MAX_MENUS_TRIED and _is_large_menu(element):
            self.menus.append(element)
        return is_menu

    def _check_limits(self) -> None:
        if len(self.tags) > MAX_NODES or len(self.runs) > 2 * MAX_NODES:
            raise too_many_nodes()
        # Where libxml2 gave up on deep nesting, it did so in the last node, seen or not.
        last, depth = self.elements[-1], self.depths[-1]
        while (child := next(last.iterchildren(reversed=True), None)) is not None:
            last, depth = child, depth + 1
        if max(depth, self.max_depth) > MAX_DEPTH:
            raise PageLimitError(f"the page is past the depth limit of {MAX_DEPTH:,} tags")

    def span(self, node: int) -> tuple[int, int]:
        """Where the node's text lies in `text`, with the separator after it."""
        return self.run_starts[self.first_runs[node]], self.run_starts[self.last_runs[node]]

    def length(self, node: int) -> int:
        return self.run_starts[self.last_runs[node]] - self.run_starts[self.first_runs[node]]

    def size(self, node: int) -> int:
        """The tags in its subtree."""
        return self.ends[node] - node

    def text_of(self, node: int) -> str:
        starts = self.run_starts
        return self.between(starts[self.first_runs[node]], starts[self.last_runs[node]])

    def between(self, start: int, stop: int) -> str:
        return self.text[start:stop].replace(SEAM, "").replace("\n", " ").strip()

    def run_at(self, offset: int) -> int:
        return bisect_right(self.run_starts, offset) - 1

    def runs_of_length(self, lengths: Container[int]) -> list[int]:
        return [run for run, length in enumerate(self.run_lengths) if length in lengths]

    def get(self, node: int, attribute: str) -> str:
        return self.elements[node].get(attribute) or ""

    def classes(self, node: int) -> str:
        return self.elements[node].get(b"class", "")

    def contains(self, outer: int, inner: int) -> bool:
        return ROOT <= outer <= inner < self.ends[outer]

    def lineage(self, node: int) -> Iterator[int]:
        """The node, then its ancestors."""
        while node != NOWHERE:
            yield node
            node = self.parents[node]

    def ancestry(self, nodes: Iterable[int]) -> set[int]:
        """The nodes and all their ancestors."""
        parents, found = self.parents, {NOWHERE}
        for node in nodes:
            while node not in found:
                found.add(node)
                node = parents[node]
        return found - {NOWHERE}

    def wrapper(self, node: int) -> int:
        """The outermost tag that holds no more text than the node."""
        while node and self.length(self.parents[node]) == self.length(node):
            node = self.parents[node]
        return node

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
