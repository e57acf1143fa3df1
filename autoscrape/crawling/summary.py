"""What a crawl gave on each site."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.visit import Visit

_SAMPLES = 3
_PER_MILLE = 1000  # counters hold whole numbers
# In order of how well each explains an empty site.
_CAUSES = {
    "blocked": "blocked",
    "shell": "needs JavaScript",
    "robots": "robots.txt",
    "unreachable": "unreachable",
    "duplicate": "redirects to another site of the list",
    "http_error": "HTTP error",
    "redirected": "redirects to a login or in a loop",
}


@dataclass(frozen=True)
class SiteSummary:
    site: str
    counts: dict[str, int]
    samples: list[dict[str, Any]]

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
        site, fields = Visit.of(response.request).site, ItemAdapter(item).asdict()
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

    def summary(self, site: str) -> SiteSummary:
        return SiteSummary(site, self._frontier.counts(site), self._samples[site])
