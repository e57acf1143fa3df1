"""Where on the page the main product is offered."""

from __future__ import annotations

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.voting.extractor import Extractor

_MENUS = frozenset({"<nav>", "<footer>", "nav", "footer"})
_ABOVE_FACTOR = 3  # what stands above the name counts as this many times farther


@memoized
def main_button(extractor: Extractor) -> int:
    """The buy button that is closest to the name and on no other product's card."""
    page, anchor = extractor.page, anchor_of(extractor)
    buttons = [node for node in page.buy_buttons[:200] if not in_other_card(extractor, node)]
    buttons = [node for node in buttons if not _is_of_the_frame(page, node)]
    return min(buttons, key=lambda node: remoteness(page, node, anchor), default=NOWHERE)


def _is_of_the_frame(page: Page, button: int) -> bool:
    """A link in a menu, or a word in a dialog that is not shown, buys nothing."""
    region = page.region(button)
    if "<a>" in region and "<form>" not in region and not _MENUS.isdisjoint(region):
        return True
    return "popup" in region and page.styles.look(button).hidden


def in_other_card(extractor: Extractor, node: int) -> bool:
    return extractor.blocks("shop").other_card(node, anchor_of(extractor)) is not None


def remoteness(page: Page, node: int, anchor: int) -> tuple[int, int]:
    tree, anchor = page.tree, or_root(anchor)
    runs = tree.first_runs[node] - tree.first_runs[anchor]
    return -tree.common_ancestor(anchor, node), runs if runs >= 0 else -_ABOVE_FACTOR * runs
