"""Stage 1: score the tags, differentiate, flag the jumps and merge the flags into blocks."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autoscrape.extraction.memory import remembered
from autoscrape.extraction.page import Page
from autoscrape.extraction.repeats import Card, card_around, leads_away
from autoscrape.extraction.signals import scale, true
from autoscrape.extraction.text import squash
from autoscrape.extraction.tree import NOWHERE

_DOMAIN_WORDS = {
    "shop": "buy price sale regular save tax_in tax_out shipping points quantity in_stock sold_out "
    "sku brand".split(),
    "news": "byline published updated share caption".split(),
}
_PROSE_LENGTH = 80
_MAX_ROUNDS = 12
_MAX_SEEDS = 20


class Cutting(NamedTuple):
    """The settings of stage 1, which the genetic algorithm tunes."""

    depth_weight: float = 0.5
    flag_threshold: float = 0.75
    merge_share: float = 0.5


class _Evidence(NamedTuple):
    scores: NDArray[np.float64]
    depths: NDArray[np.float64]
    parents: NDArray[np.intp]
    speaking: NDArray[np.bool_]  # tags with text or a score: only they count as children
    substance: Sequence[int]  # what a name must be joined with: prices, or prose


@remembered
def _shape(page: Page) -> tuple[NDArray[np.float64], NDArray[np.intp], NDArray[np.bool_]]:
    """Each tag's depth from 0 to 1, its parent, and whether it holds text."""
    tree = page.tree
    size, depths = len(tree.tags), tree.depth_array
    parents = np.fromiter(tree.parents, np.intp, size)
    holders = np.fromiter(tree.run_nodes, np.intp, len(tree.run_nodes))
    runs_before = np.cumsum(np.bincount(holders + 1, minlength=size + 1))
    has_text = runs_before[tree.end_array] > runs_before[:-1]
    return depths / depths.max(), np.maximum(parents, 0), has_text


@remembered
def _evidence(page: Page, domain: str) -> _Evidence:
    tree = page.tree
    scores = np.zeros(len(tree.tags))
    worded = [
        tree.run_nodes[run] for concept in _DOMAIN_WORDS[domain] for run in page.mentions[concept]
    ]
    np.add.at(scores, np.array(worded, np.intp), 1)
    if domain == "shop":
        substance = page.price_nodes
        scores[page.buy_buttons] += 1
    else:
        runs = zip(tree.run_nodes, tree.runs, strict=True)
        substance = sorted({node for node, run in runs if len(run) >= _PROSE_LENGTH})
    scores[substance] += 2
    scores[page.title_nodes] += 3
    depths, parents, has_text = _shape(page)
    return _Evidence(scores, depths, parents, has_text | (scores > 0), substance)


class Blocks:
    def __init__(self, page: Page, domain: str, cutting: Cutting) -> None:
        self._page, self._domain = page, domain
        self._evidence = evidence = _evidence(page, domain)
        self.scores = evidence.scores * (1 + cutting.depth_weight * evidence.depths)
        self.derivative = np.diff(self.scores, prepend=0)
        self.flags = self.derivative > cutting.flag_threshold
        self.merged = self._merge(cutting.merge_share)
        self._totals = np.concatenate(([0], np.cumsum(self.scores * self.flags)))
        self.roots = self._outermost()
        self._descriptions: dict[int, list[str]] = {}

    def _merge(self, share: float) -> set[int]:
        tree, evidence = self._page.tree, self._evidence
        children = np.bincount(evidence.parents[evidence.speaking], minlength=len(self.flags))
        body = next(iter(tree.by_tag["body"]), 0)
        newest = set(np.flatnonzero(self.flags).tolist())
        merged, flagged_children = set(newest), defaultdict[int, int](int)
        for _ in range(_MAX_ROUNDS):
            parents = [tree.parents[node] for node in newest]
            for parent in parents:
                flagged_children[parent] += 1
            newest = {
                parent
                for parent in set(parents) - merged
                if parent > body and flagged_children[parent] >= share * children.item(parent)
            }
            merged |= newest
        return merged

    def _outermost(self) -> list[int]:
        """Flagged subtrees. Merging stops where siblings repeat, so each card is a block."""
        tree, roots, covered = self._page.tree, [], 0
        for node in sorted(self.merged):
            if node >= covered and not self._holds_cards(node):
                roots.append(node)
                covered = tree.ends[node]
        return roots

    def _holds_cards(self, node: int) -> bool:
        page = self._page
        if self._domain != "shop" or not (prices := page.tree.inside(node, page.price_nodes)):
            return False
        cards = (card_around(page, price) for price in (prices[0], prices[-1]))
        return any(card and card.node > node for card in cards)

    def other_card(self, node: int, anchor: int) -> Card | None:
        """The other product's block that holds the node: a flagged card without the name."""
        card = card_around(self._page, node)
        if card is None or self._page.tree.contains(card.node, anchor):
            return None
        return card if self.strength(card.node) and leads_away(self._page, card.node) else None

    def strength(self, node: int) -> float:
        return float(self._totals.item(self._page.tree.ends[node]) - self._totals.item(node))

    def around(self, node: int) -> int:
        at = bisect_right(self.roots, node) - 1
        inside = at >= 0 and self._page.tree.contains(self.roots[at], node)
        return self.roots[at] if inside else NOWHERE

    def innermost(self, node: int) -> int:
        """Blocks nest: the smallest one that holds the node."""
        return next((n for n in self._page.tree.lineage(node) if n in self.merged), NOWHERE)

    @cached_property
    def main(self) -> int:
        """The densest block that has grown to hold a name with its price, or with its prose."""
        page, tree = self._page, self._page.tree
        grown: dict[int, float] = {}
        for title in page.title_nodes[:_MAX_SEEDS]:
            is_logo = squash(tree.text_of(title)[:80]) in page.site_names
            if is_logo or (self._domain == "shop" and card_around(page, title)):
                continue
            for node in tree.lineage(max(self.around(title), 0) or title):
                if tree.count(node, self._evidence.substance):
                    density = self.strength(node) / (tree.ends[node] - node + 20) ** 0.75
                    grown[node] = max(
                        grown.get(node, 0.0), density * (1 + (tree.tags[title] == "h1"))
                    )
                    break
        return max(grown, key=grown.__getitem__, default=NOWHERE)

    def signals(self, node: int, anchor: int) -> list[str]:
        """What the blocks say of a node; `anchor` is the name's node, if already elected."""
        tree, root = self._page.tree, self.around(node)
        if root not in self._descriptions:
            self._descriptions[root] = self._describe(root)
        signals = [*self._descriptions[root]]
        if self.flags[node]:
            signals.append("flagged")
        if root != NOWHERE and tree.contains(root, anchor):
            signals.append("with the name")
        if self.main != NOWHERE:
            signals.append("main" if tree.contains(self.main, node) else "not main")
        if self._domain == "shop" and (card := self.other_card(node, anchor)):
            signals += scale("cards", len(card.grid))
        return signals

    def _describe(self, root: int) -> list[str]:
        if root == NOWHERE:
            return ["outside"]
        page, tree = self._page, self._page.tree
        return [
            *scale("nodes", (tree.ends[root] - root) // 4),
            *scale("strength", int(self.strength(root)) // 2),
            *scale("substance", tree.count(root, self._evidence.substance)),
            *true(
                title=tree.count(root, page.title_nodes),
                buy=self._domain == "shop" and tree.count(root, page.buy_buttons),
            ),
        ]
