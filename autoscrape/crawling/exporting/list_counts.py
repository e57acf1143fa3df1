"""How many products a listing says that it has, and what was not reached of them."""

from __future__ import annotations

import re

from autoscrape.crawling.problems import Cause, Problem, Promise
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text.vocabulary import any_of

_TOTAL = r"(\d{1,3}(?:[,.]\d{3})+|\d{1,6})"
_SHOWN_OF = re.compile(
    rf"(?<![\d.,])(\d{{1,4}})\s?(?:\w+ )?\(?{any_of('values', 'out of')} {_TOTAL}\b", re.I
)
_IN_ALL = re.compile(
    rf"{any_of('values', 'in all')}\s?{_TOTAL}\s?[件点개]"
    rf"|(?<![\d.,]){_TOTAL} {any_of('values', 'products')}\b",
    re.I,
)
_REACH = 600  # characters around the cards


def counted_products(page: Page, cards: list[int]) -> int:
    """As in "showing 6 of 18", where 6 must be the number of cards: pages are counted so too."""
    tree = page.tree
    if not cards:
        return 0
    start, stop = tree.span(cards[0])[0], tree.span(cards[-1])[1]
    above = tree.text[max(start - _REACH, 0) : start].replace("\x1f", " ")
    around = above + tree.text[stop : stop + _REACH].replace("\x1f", " ")
    totals = [found[2] for found in _SHOWN_OF.finditer(around) if int(found[1]) == len(cards) > 1]
    stated = [found[1] or found[2] for found in _IN_ALL.finditer(above)]
    totals += stated if len(stated) == 1 else []  # several count other categories
    return max((int(re.sub(r"\D", "", total)) for total in totals), default=0)


def note_shortfalls(record: SiteRecord) -> None:
    """Name the lists that ended too early, unless other ways have led to as many products."""
    state = record.state
    shortfalls = [
        shortfall
        for _, shortfall in record.shortfalls.stored()
        if not (shortfall.is_near_its_end and 0 < shortfall.counted <= state.found)
    ]
    unlisted = max(state.found - state.listed_cards, 0)
    if (most := max((shortfall.missing for shortfall in shortfalls), default=0)) <= unlisted:
        return
    for url, _, count, *_ in shortfalls:
        record.note(Problem(url, Cause.UNREACHED if count else Cause.UNEXPANDED, Promise.PAGER))
    if counted := [shortfall for shortfall in shortfalls if shortfall.counted]:
        apart = sum(shortfall.missing for shortfall in counted if shortfall.is_apart)
        state.unreached = max(most, apart) - unlisted
