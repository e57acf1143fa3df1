"""The one way from a site's record into the history, for the generic spiders and the user's."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from autoscrape.catalogue.comparison import Verdict, record_run
from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import WHOLE_SITE, Sighting, SiteRun, parent_of
from autoscrape.crawling.nights.known_cards import write_cards
from autoscrape.crawling.nights.known_links import write_links
from autoscrape.crawling.nights.setups import Setups
from autoscrape.crawling.nights.stored_pages import write_pages
from autoscrape.crawling.problems import PASSING, Problem
from autoscrape.crawling.records.items import StoredItem
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.results.health import Figures, warnings_of
from autoscrape.crawling.scheduling.failures import GONE_STATUSES, cause_of_status
from autoscrape.crawling.visit import asked_url
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.component import Component
from autoscrape.plugin.halt import halting
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

logger = logging.getLogger("autoscrape")


class Recorder:
    def __init__(self, crawler: Crawler, history: History, origins: Mapping[Site, str]) -> None:
        self._history, self._run = history, history.begin_run(origins)
        self._setups, self._rules = (
            Setups(crawler.settings),
            AnalysisRegistry.of(crawler).site_rules,
        )

    def site_run(self, record: SiteRecord, origin: str) -> SiteRun:
        """The caller adds how complete it is."""
        state = record.state
        return SiteRun(
            *(record.site, origin, state.token, state.began_at, _sightings(record)),
            setup=self._setups.of(self._rules.of(f"//{record.site}")),
            has_lied=state.has_lied,
            offered=record.carded,
            gone=record.gone,
            moved=dict(record.moved.stored()),
        )

    def write(self, record: SiteRecord, site_run: SiteRun) -> Verdict:
        with self._history.writing() as db:
            write_pages(db, record)
            write_cards(db, record)
            if site_run.origin == WHOLE_SITE:
                write_links(db, record, site_run.has_explored)
            self._write_articles(db, record)
            return record_run(db, self._run, site_run)

    def _write_articles(self, db: sqlite3.Connection, record: SiteRecord) -> None:
        """An article that a cap or a pipeline kept out of the feed is fetched again."""
        if not (aliases := dict(record.articles.stored())):
            return
        exported = {PageKey.of(str(item.values().get("url"))) for item in record.items()}
        earlier = "SELECT 1 FROM articles WHERE site = ? AND key = ?"
        for alias, own in aliases.items():
            if own in exported or db.execute(earlier, (record.site, own)).fetchone():
                db.execute(
                    "INSERT OR IGNORE INTO articles VALUES (?, ?, ?)",
                    (record.site, alias, self._run),
                )

    def end(self, reason: str) -> None:
        self._history.end_run(self._run, reason)


def _sightings(record: SiteRecord) -> Iterator[Sighting]:
    for _, variants in record.variants.stored():
        yield from filter(None, map(Sighting.of, variants))
    carried = {product for _, product in record.carried.stored()}
    for sighting in filter(None, (Sighting.of(item.values()) for item in record.items())):
        is_carried = parent_of(sighting.key) in carried
        if sighting.variant is None or not is_carried:  # No card shows a variant.
            yield sighting._replace(is_carried=is_carried)


class Recording(Component):
    """Extension: keeps records for a spider of the user's own, which has none."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.get("AUTOSCRAPE_HISTORY"):
            raise NotConfigured
        self._crawler, self._job = crawler, Job(None)
        self._job.open()
        self._history = History(crawler.settings["AUTOSCRAPE_HISTORY"], writes=True)
        self._recorder = Recorder(crawler, self._history, {})
        self._field_map = crawler.settings.getdict("AUTOSCRAPE_FIELD_MAP")
        crawler.signals.connect(self._note_item, signals.item_scraped)
        crawler.signals.connect(self._note_response, signals.response_received)
        crawler.signals.connect(self._write, signals.spider_closed)

    def _note_item(self, item: Any, response: object) -> None:
        values = ItemAdapter(item).asdict()
        values |= {
            ours: values[yours] for ours, yours in self._field_map.items() if yours in values
        }
        analysis = None
        if isinstance(response, Response):
            values["page_url"] = values.get("page_url") or response.url
            values["url"] = response.urljoin(str(values.get("url") or ""))
            analysis = AnalysisRegistry.of(self._crawler).analysis_of(response)
        if not (site := Site.of(str(values.get("page_url") or values.get("url") or ""))):
            return
        with halting(self._crawler):
            record = self._job.record(site)
            record.add_item(StoredItem.of(values), is_in_feed=True)
            if analysis and values.get("role", "main") == "main":
                variants = [
                    vars(draft.complete(("currency", "brand"))) for draft in analysis.variants
                ]
                record.variants[PageKey.of(values["url"])] = variants
            record.commit()

    def _note_response(self, response: Response, request: Request) -> None:
        if response.status < 400 or request.meta.get("dont_obey_robotstxt"):
            return
        url, cause = asked_url(request), cause_of_status(response.status)
        with halting(self._crawler):
            record = self._job.record(Site.of(url))
            record.note(Problem(url, cause))
            if response.status in GONE_STATUSES:
                record.gone.add(PageKey.of(url))
            record.commit()

    def _write(self, reason: str) -> None:
        origin = self._crawler.spider.name if self._crawler.spider else ""
        with halting(self._crawler):
            for record in map(self._job.record, self._job.sites()):
                run = self._recorder.site_run(record, origin)
                if lost := sum(problem.cause in PASSING for problem in record.problems()):
                    run.trouble = f"{lost} pages were lost"
                run.is_complete = run.has_explored = reason == "finished" and not lost
                verdict = self._recorder.write(record, run)
                figures = Figures(jumped=verdict.jumped, vanished=verdict.vanished)
                for warning in warnings_of(figures):
                    logger.warning("%s: %s", record.site, warning.message)
            self._recorder.end(reason)
        self._job.close()
        self._history.close()
