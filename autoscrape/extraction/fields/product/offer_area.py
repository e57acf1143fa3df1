"""Where on the page the main product is offered."""

from __future__ import annotations

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.voting.extractor import Extractor

_ABOVE_FACTOR = 3  # what stands above the name counts as this many times farther


@memoized
def main_button(extractor: Extractor) -> int:
    """The buy button that is closest to the name and on no other product's card."""
    page, anchor = extractor.page, anchor_of(extractor)
    buttons = [node for node in page.buy_buttons[:200] if not in_other_card(extractor, node)]
    return min(buttons, key=lambda node: remoteness(page, node, anchor), default=NOWHERE)


def in_other_card(extractor: Extractor, node: int) -> bool:
    return extractor.blocks("shop").other_card(node, anchor_of(extractor)) is not None


def remoteness(page: Page, node: int, anchor: int) -> tuple[int, int]:
    tree, anchor = page.tree, or_root(anchor)
    runs = tree.first_runs[node] - tree.first_runs[anchor]
    return -tree.common_ancestor(anchor, node), runs if runs >= 0 else -_ABOVE_FACTOR * runs
