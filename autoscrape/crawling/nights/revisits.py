"""What a crawl of shops takes from the history: the products that it should meet."""

from __future__ import annotations

from collections.abc import Iterator

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import WHOLE_SITE, days_ago
from autoscrape.crawling.answer import Answer
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.records.state import Shown
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import Kind, Lead, Visit
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.routes import as_query
from autoscrape.urls.site import Site

_WATCHED_DAYS = 30
_KNOWN = "FROM products WHERE site = ? AND variant IS NULL AND NOT gone"


def known_leads(history: History, crawl: SiteCrawl) -> Iterator[Lead]:
    """Yield them once. A crawl of part of a site only checks whether they have gone."""
    plan, record = crawl.plan, crawl.record
    if record.state.has_queued_known or not (plan.strategy.follows_lists and record.state.pages):
        return
    record.state.has_queued_known = True
    kind = Kind.KNOWN if plan.strategy.covers_site else Kind.CHECK
    query = f"SELECT key, page_url {_KNOWN} AND ? IN (origin, '{WHOLE_SITE}') ORDER BY key"
    for key, url in history.rows(query, plan.site, plan.origin):
        is_met = key in record.carded or key in record.product_pages
        if not (is_met or PageKey.of(url) in record.carded):
            yield _lead(plan, url, kind, key)


def watched_leads(history: History, plan: SitePlan) -> Iterator[Lead]:
    """Yield the products that a watch list has lately had."""
    query = f"SELECT key, page_url {_KNOWN} AND watched_at > ? ORDER BY key"
    if plan.strategy.covers_site:
        for key, url in history.rows(query, plan.site, days_ago(_WATCHED_DAYS)):
            yield _lead(plan, url, Kind.KNOWN, key)


def _lead(plan: SitePlan, url: str, kind: Kind, key: str) -> Lead:
    start = Visit(plan.site, Site.of(url), Kind.START, PageKey())
    return Lead(as_query(url), start, kind, PageKey(key))


def known_stores(history: History, host: Site) -> list[Site]:
    """A store stays a site of its own, also on a night when its start page cannot be read."""
    query = "SELECT DISTINCT site FROM site_runs WHERE site > ? AND site < ?"
    return [Site(site) for (site,) in history.rows(query, *host.range_of_stores)]


def has_tight_cap(history: History, plan: SitePlan) -> bool:
    """Tell whether a cap may end the crawl before it has met the known products."""
    known: int = history.rows(f"SELECT count(*) {_KNOWN}", plan.site)[0][0]
    return plan.strategy.covers_site and min(plan.max_pages, plan.max_items) < 2 * known


def last_shown(history: History, answer: Answer) -> Shown | None:
    """Return the known product at the address that was asked for."""
    query = f"SELECT name, price {_KNOWN} AND key = ?"
    row = history.row(query, answer.visit.site, PageKey.of_product(answer.visit.key.url))
    return Shown(*row) if row else None
