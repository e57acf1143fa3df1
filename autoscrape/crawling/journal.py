"""What happened on each site, and the items that a resumed job must export again."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Response
from scrapy.utils.serialize import ScrapyJSONEncoder

from autoscrape.crawling.frontier import Frontier, LocalFrontier
from autoscrape.crawling.summary import SiteSummary
from autoscrape.crawling.visit import TICKET, Visit

_SAMPLES = 3


class Journal:
    def __init__(self, crawler: Crawler, frontier: Frontier, sites: list[str]) -> None:
        self._crawler, self._frontier, self._sites = crawler, frontier, sites
        self._samples: dict[str, list[dict[str, Any]]] = defaultdict(list)
        is_job = crawler.settings.get("JOBDIR")
        self._job = frontier if is_job and isinstance(frontier, LocalFrontier) else None
        crawler.signals.connect(self._record, signals.item_scraped)

    def _record(self, item: Any, response: Response | None) -> None:
        if response is None:
            return
        site, fields = Visit.of(response.request).site, ItemAdapter(item).asdict()
        self._frontier.count(site, "items")
        self._frontier.count(site, "confidence", round(1000 * (fields.get("confidence") or 0)))
        for name, value in fields.items():
            if value is not None:
                self._frontier.count(site, f"field {name}")
        self._sample(site, fields)
        if self._job:
            self._job.keep(response.meta[TICKET], ScrapyJSONEncoder().encode([site, fields]))

    def _sample(self, site: str, fields: dict[str, Any]) -> None:
        if len(self._samples[site]) < _SAMPLES:
            self._samples[site].append(fields)

    def replay(self, spider: Spider) -> None:
        """`-O` has emptied the feed, so earlier runs' items go back in, past the pipelines."""
        feeds = self._crawler.get_extension(FeedExporter)
        emptied = feeds and all(options.get("overwrite") for options in feeds.feeds.values())
        for stored in self._job.kept() if self._job else ():
            site, fields = json.loads(stored)
            self._sample(site, fields)
            if feeds and emptied:
                feeds.item_scraped(fields, spider)

    def summaries(self) -> list[SiteSummary]:
        return [
            SiteSummary(site, self._frontier.counts(site), self._samples[site])
            for site in self._sites
        ]
