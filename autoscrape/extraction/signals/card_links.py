"""Where a card leads."""

from __future__ import annotations

from collections import defaultdict

from autoscrape.extraction.blocks.scripted_boxes import scripted_href
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.text.url_meaning import may_act

_MAX_LINKS = 15
# What a link counts for its target: in itself, for a picture, and at most for its text.
_LINK, _PICTURE, _TEXT = 10, 25, 40


@memoized
def card_links(page: Page, card: int) -> dict[int, str]:
    """The card's links that could lead to its product, with their hrefs."""
    tree = page.tree
    nodes = [*tree.inside(card, tree.by_tag["a"])[:_MAX_LINKS]] or [tree.enclosing(card, "a")]
    hrefs = {node: tree.get(node, "href").strip() for node in nodes if node != NOWHERE}
    leading = {h for h in hrefs.values() if h[:1] not in "#" and not h.startswith("javascript:")}
    # Whatever its address says, a link that both picture and name share leads to the product.
    usable = {href for href in leading if not may_act(href)} or {
        href
        for node, href in hrefs.items()
        if tree.count(node, tree.by_tag["img"]) and href in leading and "?" not in href
        if any(tree.length(other) for other in hrefs if hrefs[other] == href)
    }
    return {node: href for node, href in hrefs.items() if href in usable}


@memoized
def product_href(page: Page, card: int) -> str:
    """The target that the card's picture and longest text agree on."""
    tree, links = page.tree, card_links(page, card)
    if len(targets := set(links.values())) < 2:
        return next(iter(targets), "").partition("#")[0]
    weights: dict[str, int] = defaultdict(int)
    for node, href in links.items():
        pictured = tree.count(node, tree.by_tag["img"]) > 0
        weights[href.partition("#")[0]] += (
            _LINK + _PICTURE * pictured + min(tree.length(node), _TEXT)
        )
    return max(weights, key=weights.__getitem__, default="")


@memoized
def card_url(page: Page, card: int) -> str | None:
    return page.link(product_href(page, card) or scripted_href(page.tree, card))
