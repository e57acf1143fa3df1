"""What a crawl of shops takes from the history: the products that it should meet."""

from __future__ import annotations

from collections.abc import Iterator

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import WHOLE_SITE
from autoscrape.crawling.answer import Answer
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.records.state import Shown
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import Kind, Lead, Visit
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.routes import as_query
from autoscrape.urls.site import Site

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
        if PageKey.of(url) not in record.carded:
            visit = Visit(plan.site, Site.of(url), Kind.START, PageKey())
            yield Lead(as_query(url), visit, kind, PageKey(key))


def known_stores(history: History, host: Site) -> list[Site]:
    """A store stays a site of its own, also on a night when its start page cannot be read."""
    query = "SELECT DISTINCT site FROM site_runs WHERE site > ? AND site < ?"
    return [Site(site) for (site,) in history.rows(query, f"{host}/", f"{host}0")]


def has_tight_cap(history: History, plan: SitePlan) -> bool:
    """Tell whether a cap may end the crawl before it has met the known products."""
    known: int = history.rows(f"SELECT count(*) {_KNOWN}", plan.site)[0][0]
    return plan.strategy.covers_site and min(plan.max_pages, plan.max_items) < 2 * known


def last_shown(history: History, answer: Answer) -> Shown | None:
    """Return the known product at the address that was asked for."""
    query = f"SELECT name, price {_KNOWN} AND key = ?"
    row = history.row(query, answer.visit.site, PageKey.of_product(answer.visit.key.url))
    return Shown(*row) if row else None
