"""What a crawl gave on each site."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling.queueing.frontier import Frontier, StoreError
from autoscrape.crawling.visit import Visit

_SAMPLES = 3
_PER_MILLE = 1000  # counters hold whole numbers
# In order of how well each explains an empty site.
_CAUSES = {
    "blocked": "blocked",
    "denied": "blocked",
    "shell": "needs JavaScript",
    "robots": "robots.txt",
    "robots_unreadable": "robots.txt cannot be read",
    "private": "leads to a private address",
    "unreachable": "unreachable",
    "server_error": "server error",
    "too_large": "too large",
    "duplicate": "redirects to another site of the list",
    "http_error": "HTTP error",
    "redirected": "redirects to a login or in a loop",
}
_LEFT = {
    "blocked": "the site refused them",
    "server_error": "the site answered with errors",
    "unreachable": "the site did not answer",
    "robots_unreadable": "its robots.txt could not be read",
    "max_pages": "max_pages was reached",
    "max_items": "max_items was reached",
}
_SHORTFALLS = {
    "unrendered": "{} pages could not be rendered, and were read as they were fetched",
    "cut_short": "{} lists were still growing at the browser's time limit",
    "unexpanded": '{} lists have a "load more" button that needs the browser',
    "private": "{} requests for private addresses were refused",
    "too_large": "{} pages were too large",
}


@dataclass(frozen=True)
class SiteSummary:
    site: str
    counts: dict[str, int]
    samples: list[dict[str, Any]]

    @property
    def warnings(self) -> list[str]:
        """Why the site's items may not be all."""
        left = (
            f"incomplete: {count} pages were left because "
            + _LEFT.get(cause := name.removeprefix("left "), f"the crawl ended early ({cause})")
            for name, count in self.counts.items()
            if name.startswith("left ") and count
        )
        short = (
            text.format(n) for name, text in _SHORTFALLS.items() if (n := self.counts.get(name))
        )
        return [*left, *short]

    @property
    def pages(self) -> int:
        return self.counts.get("pages", 0)

    @property
    def items(self) -> int:
        return self.counts.get("items", 0)

    @property
    def confidence(self) -> str:
        return (
            f"{self.counts.get('confidence', 0) / _PER_MILLE / self.items:.2f}"
            if self.items
            else ""
        )

    def filled(self, field: str) -> int:
        """The percentage of items that have the field."""
        return round(100 * self.counts.get(f"field {field}", 0) / max(self.items, 1))

    @property
    def cause(self) -> str:
        """Why the site gave nothing. A few bad links among many good pages explain nothing."""
        if self.items:
            return ""
        telling = (
            text for name, text in _CAUSES.items() if self.counts.get(name, 0) > self.pages / 3
        )
        return next(telling, "nothing found" if self.pages else "not visited")


class SiteTally:
    """Counts each site's exported items and their fields, and keeps a few as samples."""

    def __init__(self, crawler: Crawler, frontier: Frontier) -> None:
        self._frontier = frontier
        self._samples: dict[str, list[dict[str, Any]]] = defaultdict(list)
        crawler.signals.connect(self._count, signals.item_scraped)

    def _count(self, item: Any, response: Response | None) -> None:
        if response is None:
            return
        with suppress(StoreError):
            self._count_fields(Visit.of(response.request).site, ItemAdapter(item).asdict())

    def _count_fields(self, site: str, fields: dict[str, Any]) -> None:
        self._frontier.count(site, "items")
        self._frontier.count(
            site, "confidence", round(_PER_MILLE * (fields.get("confidence") or 0))
        )
        for name, value in fields.items():
            if value is not None:
                self._frontier.count(site, f"field {name}")
        self.sample(site, fields)

    def sample(self, site: str, fields: dict[str, Any]) -> None:
        if len(self._samples[site]) < _SAMPLES:
            self._samples[site].append(fields)

    def summary(self, site: str, close_reason: str) -> SiteSummary:
        unfinished = {f"left {close_reason}": self._frontier.waiting(site)}
        return SiteSummary(site, self._frontier.counts(site) | unfinished, self._samples[site])
