"""The order of a site's pages under a time limit.

Changed and new products come first. The others wait for the lists, and go by how long their pages
are unread. So what one night leaves, the next begins with.
"""

from __future__ import annotations

from autoscrape.catalogue.history import History
from autoscrape.crawling.nights.known_cards import KnownCards
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import GUESSES, Kind, Visit
from autoscrape.urls.page_key import PageKey

_CHANGED, _UNCHANGED = Kind.TARGET.priority + 2, Kind.ODD.priority + 1
_RUNS_TOLD_APART = Kind.CUE.priority - _UNCHANGED - 1
_RUNS_SINCE = "SELECT count(*) FROM site_runs WHERE site = ? AND at >= ?"


def urgency(history: History, crawl: SiteCrawl, cards: KnownCards, visit: Visit) -> int | None:
    """Return a priority, or None where the visit keeps that of its kind."""
    is_listed = visit.kind == Kind.START and not crawl.plan.strategy.follows_lists
    if not (is_listed or visit.kind in (*GUESSES, Kind.TARGET, Kind.KNOWN)):
        return None
    pairing = cards.of_address(visit.key)
    page = pairing.page if pairing else PageKey.of_product(visit.key.url)
    if not (read := history.row("SELECT read_at FROM pages WHERE key = ?", page)):
        return None
    if pairing and cards.has_changed(pairing):
        return _CHANGED
    runs: int = history.rows(_RUNS_SINCE, visit.site, read[0])[0][0]
    return _UNCHANGED + min(runs, _RUNS_TOLD_APART)
