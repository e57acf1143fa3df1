"""The main block. Merging alone seldom joins a name with its price, so it is grown."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate

from autoscrape.extraction.blocks.cards import find_cards, leads_away
from autoscrape.extraction.blocks.genes import BlockGenes
from autoscrape.extraction.blocks.scoring import Genre, substance_of, title_matches
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE

_FRAME = 20  # tags added to every block's size, so that a tiny one is not the densest by far


def grow_main_block(page: Page, genre: Genre, flagged: dict[int, float], genes: BlockGenes) -> int:
    """Of the subtrees that hold a title with its substance, the strongest for its size."""
    tree, elsewhere = page.tree, _on_other_cards(page, genre)
    own = [node for node in flagged if node not in elsewhere]
    totals = [0.0, *accumulate(map(flagged.__getitem__, own))]

    def merit(grown: tuple[int, int]) -> float:
        title, node = grown
        strength = totals[bisect_left(own, tree.ends[node])] - totals[bisect_left(own, node)]
        size = tree.size(node) + _FRAME
        return float(flagged.get(title, 1) * strength**genes.growth / size**0.5)

    return max(_growths(page, genre), key=merit, default=(NOWHERE, NOWHERE))[1]


@memoized
def _growths(page: Page, genre: Genre) -> list[tuple[int, int]]:
    """Each title, with each of its ancestors that holds substance."""
    tree, elsewhere = page.tree, _on_other_cards(page, genre)
    titles = [node for node in title_matches(page) if node not in elsewhere]
    substance = [node for node in substance_of(page, genre) if node not in elsewhere]
    return [
        (title, node)
        for title in titles
        for node in tree.lineage(title)
        if tree.count(node, substance)
    ]


@memoized
def _on_other_cards(page: Page, genre: Genre) -> set[int]:
    cards = [card.node for card in find_cards(page)] if genre == "shop" else []
    return {
        n for card in cards if leads_away(page, card) for n in range(card, page.tree.ends[card])
    }
