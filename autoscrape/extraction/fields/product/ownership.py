"""Whether an amount by the main product is another product's, though on no card of a grid."""

from __future__ import annotations

from itertools import accumulate, islice

from autoscrape.extraction.blocks.cards import is_teaser
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.shared.name import anchor_of, name_key
from autoscrape.extraction.signals.surroundings import is_a_saving
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_LEVELS = 6  # from an amount up to its product's box
_MAX_BOX_TEXT = 400
_MAX_VERB = 10  # characters before a name in its purchase box's heading, as in "Buy …"
_MAX_TRAILING_VERB = 4  # where verbs follow, as in "…を購入"
_MAX_SUMMANDS = 5


def ownership(extractor: Extractor, found: Price) -> list[str]:
    page, tree, anchor = extractor.page, extractor.tree, anchor_of(extractor)
    link = tree.enclosing(found.node, "a")
    target = page.link(tree.get(link, "href")) if link != NOWHERE else None
    signals = indicators(linked=target and target != page.url, total=_is_total(page, found))
    for box in islice(tree.lineage(found.node), _LEVELS):
        if tree.contains(box, anchor) or tree.length(box) > _MAX_BOX_TEXT:
            break
        if is_teaser(page, box):
            return [*signals, "teaser"]
        headings = [h for h in tree.inside(box, _headings(page)) if tree.ends[h] <= found.node]
        if headings and not tree.count(headings[-1], page.price_nodes):
            return [*signals, _heading(squash(tree.text_of(headings[-1])), name_key(extractor))]
    return signals


@memoized
def _headings(page: Page) -> list[int]:
    return sorted(node for tag in ("h1", "h2", "h3", "h4") for node in page.tree.by_tag[tag])


def _heading(heading: str, name: str) -> str:
    before, named, after = heading.partition(name or " ")
    if not named:
        return "under another heading"
    is_own = len(before) <= _MAX_VERB and len(after) <= _MAX_TRAILING_VERB * (not after.isascii())
    return "under its name" if is_own else "under a longer name"


def _is_total(page: Page, found: Price) -> bool:
    earlier = page.prices[max(found.order - _MAX_SUMMANDS, 0) : found.order]
    sums = accumulate(price.amount.value for price in reversed(earlier))
    return found.amount.value in islice(sums, 1, None) and not any(
        is_a_saving(page, p) for p in earlier
    )
