"""The one way from a site's record into the history, for the generic spiders and the user's."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Iterator
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from autoscrape.catalogue.comparison import Verdict, record_run
from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import Sighting, SiteRun
from autoscrape.crawling.problems import PASSING, Problem
from autoscrape.crawling.records.items import StoredItem
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.scheduling.failures import GONE_STATUSES, cause_of_status
from autoscrape.crawling.visit import asked_url
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.component import Component
from autoscrape.plugin.halt import halting
from autoscrape.plugin.internals import as_json
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

logger = logging.getLogger("autoscrape")


class Recorder:
    def __init__(self, crawler: Crawler, job: Job) -> None:
        self._history = history = History(crawler.settings["AUTOSCRAPE_HISTORY"], creates=True)
        note = f"run in {history.path.name}"  # A job's later runs continue its first.
        self._run = int(job.note(note) or history.begin_run())
        job.set_note(note, self._run)

    def write(self, record: SiteRecord, origin: str, is_complete: bool) -> Verdict:
        gone = {page for page, _ in record.gone.stored()}
        moved = dict(record.moved.stored())
        site_run = SiteRun(record.site, origin, is_complete, _sightings(record), gone, moved)
        pages = (
            (key, *page[:3], zlib.compress(as_json(page.items).encode()))
            for key, page in record.stored_pages.stored()
        )
        with self._history.writing() as db:
            db.executemany("REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", pages)
            return record_run(db, self._run, site_run)

    def end(self, reason: str) -> None:
        self._history.end_run(self._run, reason)


def _sightings(record: SiteRecord) -> Iterator[Sighting]:
    for _, variants in record.variants.stored():
        yield from filter(None, map(Sighting.of, variants))
    yield from filter(None, (Sighting.of(item.values()) for item in record.items()))


class Recording(Component):
    """Extension: keeps records for a spider of the user's own, which has none."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.get("AUTOSCRAPE_HISTORY"):
            raise NotConfigured
        self._crawler, self._job = crawler, Job(None)
        self._job.open()
        self._recorder = Recorder(crawler, self._job)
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
                variants = [vars(draft.complete(("currency",))) for draft in analysis.variants]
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
                is_whole = not any(problem.cause in PASSING for problem in record.problems())
                if self._recorder.write(record, origin, is_whole and reason == "finished").held:
                    message = "%s: most prices jumped at once; a later run must confirm them"
                    logger.warning(message, record.site)
            self._recorder.end(reason)
        self._job.close()
