"""A page's blocks: its flagged subtrees, and the main one among them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any

from autoscrape.extraction.blocks.cards import Card, card_around, holds_cards, leads_away
from autoscrape.extraction.blocks.genes import BlockGenes
from autoscrape.extraction.blocks.growing import grow_main_block
from autoscrape.extraction.blocks.merging import merge_flags
from autoscrape.extraction.blocks.scoring import Genre, flag_jumps, score_tags
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE


class Blocks:
    def __init__(self, page: Page, genre: Genre, genes: BlockGenes) -> None:
        self.page, self.genre = page, genre
        self.memo: dict[Any, Any] = {}
        self.scores = score_tags(page, genre, genes)
        self._flagged = flag_jumps(self.scores, genes.flag_threshold)
        self.flags = set(self._flagged)
        self.merged = merge_flags(page, self.flags, genes.merge_share)
        self._totals = [0.0, *accumulate(self.scores[node] for node in self._flagged)]
        self.roots = self._outermost()
        flagged_scores = {node: self.scores[node] for node in self._flagged}
        self.main = grow_main_block(page, genre, flagged_scores, genes)

    def _outermost(self) -> list[int]:
        """Flagged subtrees. Merging stops where siblings repeat, so each card is a block."""
        tree, roots, covered = self.page.tree, [], 0
        for node in sorted(self.merged):
            if node >= covered and not (self.genre == "shop" and holds_cards(self.page, node)):
                roots.append(node)
                covered = tree.ends[node]
        return roots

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
