"""The links that earlier nights guessed. Most of them lead to no product that others lack."""

from __future__ import annotations

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import days_ago, now
from autoscrape.crawling.nights.known_cards import owner_of
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.urls.page_key import PageKey

_DAYS_KEPT = 90  # After that a link is new again, so that those which have gone do not pile up.
_LEAST_OTHER_LISTS = 3  # So many pages of needless lists are read each night.
_NEEDED = "SELECT url FROM links WHERE site = ? AND is_needed ORDER BY key"
_OTHERS = """
SELECT url, pages FROM links WHERE site = ? AND url NOT NULL AND NOT is_needed AND (pages > 0) = ?
ORDER BY tried_at, key"""
_WRITING = """
INSERT INTO links VALUES (:site, :key, :url, :pages, :is_needed, :now, :now)
ON CONFLICT DO UPDATE SET
url = coalesce(:url, url), pages = :pages, is_needed = :is_needed, tried_at = :now"""


def is_known(history: History, site: str, key: PageKey) -> bool:
    return bool(history.row("SELECT 1 FROM links WHERE site = ? AND key = ?", site, key))


def tonights_links(history: History, site: str, nights: int) -> Iterator[str]:
    """Yield the lists that cover the known products, then some others, so that all get a turn."""
    yield from (url for (url,) in history.rows(_NEEDED, site))
    for are_lists, least in ((True, _LEAST_OTHER_LISTS), (False, 0)):
        others = [(url, pages or 1) for url, pages in history.rows(_OTHERS, site, are_lists)]
        budget = max(sum(pages for _, pages in others) / nights, least)
        for url, pages in others:
            if budget > 0:
                budget -= pages
                yield url


def write_links(db: sqlite3.Connection, record: SiteRecord) -> None:
    """Call it only after a night that has read all the lists that it met."""
    site, lists = record.site, dict(record.lists.stored())
    since = days_ago(_DAYS_KEPT) if record.state.is_quick else "9"
    db.execute("DELETE FROM links WHERE site = ? AND met_at < ?", (site, since))
    needed = cover(_products_by_list(record), {key: each.pages for key, each in lists.items()})
    guesses = {key: url for key, url in record.tried.stored() if not owner_of(record, key)}
    for key in {**guesses, **lists}:
        url, pages = lists.get(key) or (guesses[key] or None, 0)
        values = {"url": url, "pages": pages, "is_needed": key in needed, "now": now()}
        db.execute(_WRITING, {"site": site, "key": key, **values})


def _products_by_list(record: SiteRecord) -> dict[PageKey, set[PageKey]]:
    products = defaultdict(set)
    for key, card in record.cards.stored():
        if product := owner_of(record, key) or (card.price and key not in record.twins and key):
            for name in card.lists:
                products[PageKey(name)].add(product)
    return products


def cover(products: Mapping[PageKey, set[PageKey]], pages: Mapping[PageKey, int]) -> set[PageKey]:
    """Choose lists that show every product, each time the one with the most new ones a page."""
    chosen, covered = set[PageKey](), set[PageKey]()

    def rank(key: PageKey) -> tuple[float, PageKey]:
        return -len(products[key] - covered) / pages.get(key, 1), key

    ranks = sorted(map(rank, products))
    while ranks:
        gain, key = current = rank(heapq.heappop(ranks)[1])
        if ranks and current > ranks[0]:  # Its rank had gone stale.
            heapq.heappush(ranks, current)
        elif gain:
            chosen.add(key)
            covered |= products[key]
    return chosen
