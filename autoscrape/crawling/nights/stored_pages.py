"""What each product's page last showed. A 304 or an unchanged card lets a later night reuse it."""

from __future__ import annotations

import json
import sqlite3
import zlib

from scrapy.crawler import Crawler

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import days_ago
from autoscrape.crawling.nights.setups import Setups
from autoscrape.crawling.plan import SitePlan, digest
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import StoredPage
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.internals import as_json
from autoscrape.urls.page_key import PageKey

MOST_DAYS = 90  # A page or a link is then forgotten, so that those which have gone do not pile up.
_READING = (
    "SELECT etag, modified, vary, items, read_at FROM pages WHERE key = ? AND fingerprint = ?"
)


class StoredPages:
    def __init__(self, crawler: Crawler, history: History) -> None:
        self._history, self._setups = history, Setups(crawler.settings)
        self._registry = AnalysisRegistry.of(crawler)

    def fingerprint(self, plan: SitePlan) -> str:
        """Name all that decides a page's items, other than the page."""
        registry = self._registry
        return digest([self._setups.of(plan.rules), registry.wanted, registry.min_confidence])

    def get(self, plan: SitePlan, key: PageKey) -> StoredPage | None:
        fingerprint = self.fingerprint(plan)
        if not (row := self._history.row(_READING, key, fingerprint)):
            return None
        etag, modified, vary, items, read_at = row
        items = json.loads(zlib.decompress(items))
        return StoredPage(etag, modified, fingerprint, json.loads(vary), items, read_at)


def write_pages(db: sqlite3.Connection, record: SiteRecord) -> None:
    db.executemany("DELETE FROM pages WHERE key = ?", ([key] for key, _ in record.gone.stored()))
    for key, page in record.stored_pages.stored():
        offer = page.items[0]["price"], page.items[0]["availability"]
        packed = as_json(page.vary), zlib.compress(as_json(page.items).encode())
        row = key, record.site, page.read_at, *offer, *page[:3], *packed
        db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    old = "DELETE FROM pages WHERE site = ? AND read_at < ?"
    db.execute(old, (record.site, days_ago(MOST_DAYS)))
