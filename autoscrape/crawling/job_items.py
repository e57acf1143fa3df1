"""The items of a job, kept so that a resumed run can export them again."""

from __future__ import annotations

import json
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape._scrapy_internals import as_json, export_past_pipelines, overwrites_all_feeds
from autoscrape.crawling.frontier import LocalFrontier
from autoscrape.crawling.summary import SiteTally
from autoscrape.crawling.visit import TICKET, Visit


class JobItems:
    def __init__(self, crawler: Crawler, job: LocalFrontier) -> None:
        self._crawler, self._job = crawler, job
        crawler.signals.connect(self._keep, signals.item_scraped)

    def _keep(self, item: Any, response: Response | None) -> None:
        if response is not None:
            site, fields = Visit.of(response.request).site, ItemAdapter(item).asdict()
            self._job.keep(response.meta[TICKET], as_json([site, fields]))

    def replay(self, tally: SiteTally) -> None:
        """`-O` has emptied the feed, so earlier runs' items go back in."""
        is_emptied = overwrites_all_feeds(self._crawler)
        for site, fields in map(json.loads, self._job.kept()):
            tally.sample(site, fields)
            if is_emptied:
                export_past_pipelines(self._crawler, fields)
