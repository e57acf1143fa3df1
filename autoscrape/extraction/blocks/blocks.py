"""Stage 1: score the tags, differentiate, flag the jumps and merge the flags into blocks."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from autoscrape.extraction.blocks.cards import Card, card_around, leads_away
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.text.normalising import squash

Genre = Literal["shop", "news"]

_GENRE_WORDS = {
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
    points: dict[int, int]  # by node; most have none
    substance: Sequence[int]  # what a name must be joined with: prices, or prose


@memoized
def _evidence(page: Page, genre: Genre) -> _Evidence:
    tree = page.tree
    nodes = [
        tree.run_nodes[run] for concept in _GENRE_WORDS[genre] for run in page.mentions[concept]
    ]
    if genre == "shop":
        substance = page.price_nodes
        nodes += page.buy_buttons
    else:
        runs = zip(tree.run_nodes, tree.run_lengths, strict=True)
        substance = sorted({node for node, length in runs if length >= _PROSE_LENGTH})
    return _Evidence(Counter(nodes + 2 * [*set(substance)] + 3 * page.title_nodes), substance)


class Blocks:
    def __init__(self, page: Page, genre: Genre, cutting: Cutting) -> None:
        self.page, self.genre = page, genre
        self.memo: dict[Any, Any] = {}
        self.evidence = _evidence(page, genre)
        depths, deepest = page.tree.depths, page.tree.max_depth
        self.scores = {
            node: points * (1 + cutting.depth_weight * (depths[node] / deepest))
            for node, points in self.evidence.points.items()
        }
        # Scores can only jump at a node that has one.
        self.flags = {node for node in self.scores if self.jump(node) > cutting.flag_threshold}
        self.merged = self._merge(cutting.merge_share)
        self._flagged = sorted(self.flags)
        self._totals = [0.0, *accumulate(self.scores[node] for node in self._flagged)]
        self.roots = self._outermost()

    def jump(self, node: int) -> float:
        """The derivative of the scores, in the order in which the tags open."""
        return self.scores.get(node, 0.0) - self.scores.get(node - 1, 0.0)

    def _merge(self, share: float) -> set[int]:
        tree = self.page.tree
        body = next(iter(tree.by_tag["body"]), 0)
        newest, merged = self.flags, set(self.flags)
        flagged_children: dict[int, int] = defaultdict(int)
        for _ in range(_MAX_ROUNDS):
            parents = [tree.parents[node] for node in newest]
            for parent in parents:
                flagged_children[parent] += 1
            newest = {
                parent
                for parent in set(parents) - merged
                if parent > body and flagged_children[parent] >= share * self._speakers(parent)
            }
            if not newest:
                break
            merged |= newest
        return merged

    def _speakers(self, node: int) -> int:
        """How many of its children have text or a score: only they count."""
        tree, count = self.page.tree, 0
        for child in tree.children(node):
            count += tree.first_runs[child] < tree.last_runs[child] or child in self.scores
        return count

    def _outermost(self) -> list[int]:
        """Flagged subtrees. Merging stops where siblings repeat, so each card is a block."""
        tree, roots, covered = self.page.tree, [], 0
        for node in sorted(self.merged):
            if node >= covered and not self._holds_cards(node):
                roots.append(node)
                covered = tree.ends[node]
        return roots

    def _holds_cards(self, node: int) -> bool:
        page = self.page
        if self.genre != "shop" or not (prices := page.tree.inside(node, page.price_nodes)):
            return False
        cards = (card_around(page, price) for price in (prices[0], prices[-1]))
        return any(card and card.node > node for card in cards)

    def other_card(self, node: int, anchor: int) -> Card | None:
        """The other product's block that holds the node: a flagged card without the name."""
        card = card_around(self.page, node)
        if card is None or self.page.tree.contains(card.node, anchor):
            return None
        return card if self.strength(card.node) and leads_away(self.page, card.node) else None

    def strength(self, node: int) -> float:
        """The sum of the flagged scores in the subtree."""
        flagged, totals, end = self._flagged, self._totals, self.page.tree.ends[node]
        return totals[bisect_left(flagged, end)] - totals[bisect_left(flagged, node)]

    def around(self, node: int) -> int:
        at = bisect_right(self.roots, node) - 1
        inside = at >= 0 and self.page.tree.contains(self.roots[at], node)
        return self.roots[at] if inside else NOWHERE

    def innermost(self, node: int) -> int:
        """Blocks nest: the smallest one that holds the node."""
        return next((n for n in self.page.tree.lineage(node) if n in self.merged), NOWHERE)

    @cached_property
    def main(self) -> int:
        """The densest block that has grown to hold a name with its price, or with its prose."""
        page, tree = self.page, self.page.tree
        grown: dict[int, float] = {}
        for title in page.title_nodes[:_MAX_SEEDS]:
            is_logo = squash(tree.text_of(title)[:80]) in page.site_names
            if is_logo or (self.genre == "shop" and card_around(page, title)):
                continue
            for node in tree.lineage(or_root(self.around(title)) or title):
                if tree.count(node, self.evidence.substance):
                    density = self.strength(node) / (tree.ends[node] - node + 20) ** 0.75
                    grown[node] = max(
                        grown.get(node, 0.0), density * (1 + (tree.tags[title] == "h1"))
                    )
                    break
        return max(grown, key=grown.__getitem__, default=NOWHERE)
