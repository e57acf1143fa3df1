"""How stage 1's blocks vote in stage 2."""

from __future__ import annotations

from autoscrape.extraction.blocks.blocks import Blocks
from autoscrape.extraction.blocks.scoring import Genre, substance_of
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.voting.election import Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale

BLOCK_SIZES = ("nodes", "strength", "substance")  # signals; an article's blocks are of any size


def block_vote(extractor: Extractor, genre: Genre, node: int, anchor: int = NOWHERE) -> Vote:
    return Vote(NOWHERE, "block", block_signals(extractor.blocks(genre), node, anchor))


def block_signals(blocks: Blocks, node: int, anchor: int) -> list[str]:
    """What the blocks say of a node; `anchor` is the name's node, if already elected."""
    tree, root = blocks.page.tree, blocks.around(node)
    signals = [*_describe(blocks, root)]
    if node in blocks.flags:
        signals.append("flagged")
    if root != NOWHERE and tree.contains(root, anchor):
        signals.append("with the name")
    if blocks.main != NOWHERE:
        signals.append("main" if tree.contains(blocks.main, node) else "not main")
    if blocks.genre == "shop" and (card := blocks.other_card(node, anchor)):
        signals += scale("cards", len(card.grid))
    return signals


@memoized
def _describe(blocks: Blocks, root: int) -> list[str]:
    if root == NOWHERE:
        return ["outside"]
    page, tree = blocks.page, blocks.page.tree
    return [
        *scale("nodes", tree.size(root) // 4),
        *scale("strength", int(blocks.strength(root)) // 2),
        *scale("substance", tree.count(root, substance_of(page, blocks.genre))),
        *indicators(
            title=tree.count(root, page.title_nodes),
            buy=blocks.genre == "shop" and tree.count(root, page.buy_buttons),
        ),
    ]
