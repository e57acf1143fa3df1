"""The links that earlier nights guessed. Most of them lead to no product that others lack."""

from __future__ import annotations

import heapq
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import days_ago, now
from autoscrape.crawling.nights.known_cards import owner_of
from autoscrape.crawling.nights.stored_pages import MOST_DAYS
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.urls.page_key import PageKey

_LEAST_OTHER_LISTS = 2  # So many pages of needless lists are read each night.
_NEEDED = "SELECT url FROM links WHERE site = ? AND is_needed ORDER BY key"
_OTHERS = """
SELECT url, max(pages, 1) AS cost, tried_at FROM links
WHERE site = ? AND url NOT NULL AND NOT is_needed AND (pages > 0) = ? ORDER BY tried_at, key"""
_WRITING = """
INSERT INTO links VALUES (:site, :key, :url, :pages, :is_needed, :now, :now)
ON CONFLICT DO UPDATE SET
url = coalesce(:url, url), pages = :pages, is_needed = :is_needed, tried_at = :now"""


def is_known(history: History, site: str, key: PageKey) -> bool:
    return bool(history.row("SELECT 1 FROM links WHERE site = ? AND key = ?", site, key))


def tonights_links(history: History, site: str, nights: int, due_since: str) -> Iterator[str]:
    """Yield the lists that cover the known products, and a share of the others in turn."""
    yield from (url for (url,) in history.rows(_NEEDED, site))
    for are_lists, least in ((True, _LEAST_OTHER_LISTS), (False, 0)):
        others = history.rows(_OTHERS, site, are_lists)
        budget = max(sum(other["cost"] for other in others) / nights, least)
        for url, cost, tried_at in others:
            if cost <= budget or tried_at <= due_since:
                budget -= cost
                yield url


def write_links(db: sqlite3.Connection, record: SiteRecord, has_explored: bool) -> None:
    """A night that left some list unread cannot tell which are needless."""
    site, lists = record.site, dict(record.lists.stored())
    if has_explored and not record.state.is_quick:
        db.execute("DELETE FROM links WHERE site = ?", [site])
    db.execute("DELETE FROM links WHERE site = ? AND met_at < ?", (site, days_ago(MOST_DAYS)))
    pages = {key: 0 if each.is_a_start else each.pages for key, each in lists.items()}
    needed = cover(_products_by_list(record), pages) if has_explored else {*lists}
    left = {PageKey.of(p.url): p.url for p in record.queue.unfetched() if not p.promise}
    guesses = {key: url for key, url in record.tried.stored() if not owner_of(record, key)} | left
    for key in {**guesses, **lists}:
        url, count, *_ = lists.get(key) or (guesses[key] or None, 0)
        values = {"url": url, "pages": count, "is_needed": key in needed or key in left}
        db.execute(_WRITING, {"site": site, "key": key, "now": now(), **values})


def _products_by_list(record: SiteRecord) -> dict[PageKey, set[PageKey]]:
    products = defaultdict(set)
    for key, card in record.cards.stored():
        if product := owner_of(record, key) or (card.price and key not in record.twins and key):
            for name in card.lists:
                products[PageKey(name)].add(product)
    return products


def cover(products: Mapping[PageKey, set[PageKey]], pages: Mapping[PageKey, int]) -> set[PageKey]:
    """Choose lists that show every product, each time the one with the most new ones a page.

    A list of no pages is read anyway.
    """
    chosen, covered = set[PageKey](), set[PageKey]()

    def rank(key: PageKey) -> tuple[float, PageKey]:
        cost = pages.get(key, 1)
        return -len(products[key] - covered) / cost if cost else -math.inf, key

    ranks = sorted(map(rank, products))
    while ranks:
        gain, key = current = rank(heapq.heappop(ranks)[1])
        if ranks and current > ranks[0]:  # Its rank had gone stale.
            heapq.heappush(ranks, current)
        elif gain:
            chosen.add(key)
            covered |= products[key]
    return chosen
