"""The Scrapy extension that writes a crawl's products into the history."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from autoscrape._analysis import AnalysisRegistry
from autoscrape._halt import halt
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.normalising import squash, tokens
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.extraction.text.url_meaning import without_referrals
from autoscrape.monitoring.history import History, HistoryError, now
from autoscrape.monitoring.settling import VARIANT_MARK, Settlement

if TYPE_CHECKING:
    from typing_extensions import Self

logger = logging.getLogger("autoscrape")

GONE_STATUSES = (404, 410)
_BATCH = 200  # rows
_TEXTS = ("variant", "name", "sku", "gtin")
_STOCK = ("InStock", "OutOfStock", "PreOrder")


class Recorder:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.history = History(crawler.settings["AUTOSCRAPE_HISTORY"], creates=True)
        self.run = 0
        self._rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)  # by table

    def note(self, site: str, values: Mapping[str, Any]) -> None:
        """Values by our field names. A card's own page is its link."""
        url = values.get("url") or values.get("page_url")
        price = values.get("price")
        price = price if isinstance(price, Decimal) else parse_amount(str(price or "")[:40])
        if not isinstance(url, str) or values.get("role") == "related" or "headline" in values:
            return
        if not (price or values.get("name")):
            return
        own = values.get("parent_url") or values.get("input_url") or url
        key = url_identity(without_referrals(own))
        if values.get("role") == "variant":
            words = sorted(tokens(values.get("variant") or ""))
            key += VARIANT_MARK + (" ".join(words) or squash(values.get("sku") or ""))
        texts = [str(values[name]) if values.get(name) else None for name in _TEXTS]
        texts[0] = texts[0] or ("" if VARIANT_MARK in key else None)
        stock = values.get("availability") if values.get("availability") in _STOCK else None
        stock = stock or ("InStock" if values.get("role") == "listed" and price else None)
        currency = str(values["currency"]) if price and values.get("currency") else None
        page = url if values.get("role") == "listed" else values.get("page_url") or url
        row = (key, url, *texts, f"{price:f}" if price else None, currency, stock, page, now())
        self.add("sightings", (site, self.run, *row))

    def note_fate(self, site: str, url: str, moved_to: str | None = None) -> None:
        """The page says that it has gone, or else where it has moved."""
        self.add("fates", (site, self.run, url_identity(url), moved_to and url_identity(moved_to)))

    def add(self, table: str, row: tuple[object, ...]) -> None:
        self._rows[table].append(row)
        if len(self._rows[table]) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        batches, self._rows = self._rows, defaultdict(list)
        with self.halting(), self.history.writing() as db:
            for table, rows in batches.items():
                marks = ", ".join("?" * len(rows[0]))
                db.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", rows)

    def settle(self, site: str, origin: str, is_complete: bool) -> dict[str, int]:
        if self._rows:
            self.flush()
        with self.halting(), self.history.writing() as db:
            return Settlement(db, site, self.run, origin, is_complete).settle()
        return {}

    def end(self, reason: str) -> None:
        with self.halting():
            self.history.end_run(self.run, reason)

    @contextmanager
    def halting(self) -> Iterator[None]:
        try:
            with self.history.failures_named():
                yield
        except HistoryError as error:
            halt(self._crawler, str(error))


class Recording:
    """Extension for your own spiders. The generic ones know more, and record for themselves."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.get("AUTOSCRAPE_HISTORY"):
            raise NotConfigured
        self._crawler, self._recorder = crawler, Recorder(crawler)
        self._recorder.run = self._recorder.history.begin_run()
        self._field_map = crawler.settings.getdict("AUTOSCRAPE_FIELD_MAP")
        self._is_whole: dict[str, bool] = {}  # by site
        crawler.signals.connect(self._note_item, signals.item_scraped)
        crawler.signals.connect(self._note_response, signals.response_received)
        crawler.signals.connect(self._settle, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _note_item(self, item: Any, response: object) -> None:
        values = dict(ItemAdapter(item))
        values |= {
            ours: values[yours] for ours, yours in self._field_map.items() if yours in values
        }
        analysis = None
        if isinstance(response, Response):
            values["page_url"] = values.get("page_url") or response.url
            values["url"] = response.urljoin(str(values.get("url") or ""))
            analysis = AnalysisRegistry.of(self._crawler).analysis_of(response)
        if site := site_of(str(values.get("url") or "")):
            self._is_whole.setdefault(site, True)
            self._recorder.note(site, values)
            for variant in (
                analysis.variants if analysis and values.get("role", "main") == "main" else ()
            ):
                self._recorder.note(site, vars(variant.complete(("currency",))))

    def _note_response(self, response: Response, request: Request) -> None:
        site, asked = site_of(request.url), request.meta.get("redirect_urls", [request.url])[0]
        if site and not request.meta.get("dont_obey_robotstxt"):
            if response.status in GONE_STATUSES:
                self._recorder.note_fate(site, asked)
                self._is_whole.setdefault(site, True)
            elif response.status in (403, 429) or response.status >= 500:
                self._is_whole[site] = False

    def _settle(self, reason: str) -> None:
        name = self._crawler.spider.name if self._crawler.spider else ""
        for site, is_whole in self._is_whole.items():
            if self._recorder.settle(site, name, is_whole and reason == "finished").get("held"):
                logger.warning(
                    "%s: most prices jumped at once; a later run must confirm them", site
                )
        self._recorder.end(reason)
