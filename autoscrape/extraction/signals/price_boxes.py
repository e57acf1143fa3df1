"""The box that an amount shares only with its own labels, wherever lines break."""

from __future__ import annotations

import re
from itertools import islice

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.voting.election import Vote

PERCENT = re.compile(r"(?<![\d.,])(\d\d?)(?:[.,]\d+)?\s?[%％]")
_LEVELS = 5
_MAX_TEXT = 100
_CONDITIONS = frozenset({"member", "extra", "subscription"})  # as class hints


@memoized
def box_of(page: Page, price: Price) -> int:
    tree, box = page.tree, NOWHERE
    for holder in islice(tree.lineage(price.node), _LEVELS):
        if tree.length(holder) > _MAX_TEXT or tree.count(holder, tree.by_tag["h1"]):
            break
        if any(other.amount.value != price.amount.value for other in page.prices_in(holder)):
            break
        box = holder
    return box


def concepts_by(page: Page, start: int, stop: int) -> list[str]:
    """In "20% off", the saving is the percentage and not the amount beside it."""
    concepts = page.concepts_between(start, stop)
    if "save" in concepts and PERCENT.search(page.tree.text, start, stop):
        concepts[concepts.index("save")] = "percent off"
    return concepts


def box_vote(page: Page, price: Price) -> Vote:
    tree, box = page.tree, box_of(page, price)
    if box == NOWHERE:
        return Vote(NOWHERE, "box", ())
    start, stop = tree.span(box)
    holders = islice(tree.lineage(price.node), tree.depths[price.node] - tree.depths[box] + 1)
    hints = {hint for holder in holders for hint in page.hints(holder)}
    signals = [
        *("opens with " + concept for concept in concepts_by(page, start, price.amount.start)),
        *("ends with " + concept for concept in concepts_by(page, price.amount.stop, stop)),
        *sorted(hints & _CONDITIONS if "public" not in hints else ()),
    ]
    if any(tree.get(n, "type") == "checkbox" for n in tree.inside(box, tree.by_tag["input"])[:2]):
        signals.append("checkbox")
    return Vote(NOWHERE, "box", signals)
