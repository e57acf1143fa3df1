"""What a crawl gave on each site."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scrapy.crawler import Crawler

from autoscrape.crawling.frontier import Frontier
from autoscrape.monitoring.health import Problem, problems

logger = logging.getLogger("autoscrape")

_SAMPLES = 3
_PER_MILLE = 1000  # counters hold whole numbers
_PRICES_COUNTED = 5  # a price that nearly all have is among the first
_BOOKKEEPING = frozenset(
    "url role confidence page_url site scraped_at variant parent_url input_url status".split()
)
# In order of how well each explains an empty site.
_CAUSES = {
    **dict.fromkeys(("blocked", "denied", "forbidden"), "blocked"),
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


@dataclass(frozen=True)
class SiteSummary:
    site: str
    counts: Counter[str]
    samples: list[dict[str, Any]]

    @property
    def pages(self) -> int:
        return self.counts["pages"]

    @property
    def items(self) -> int:
        return self.counts["items"]

    @property
    def confidence(self) -> str:
        return f"{self.counts['confidence'] / _PER_MILLE / self.items:.2f}" if self.items else ""

    @cached_property
    def fields(self) -> list[str]:
        sampled = (name for sample in self.samples for name in sample)
        counted = (name.removeprefix("field ") for name in self.counts if name.startswith("field "))
        return [name for name in dict.fromkeys([*sampled, *counted]) if name not in _BOOKKEEPING]

    def filled(self, field: str) -> int:
        """The percentage of items that have the field."""
        return -(-100 * self.counts[f"field {field}"] // max(self.items, 1))

    @property
    def never_filled(self) -> list[str]:
        return [field for field in self.fields if not self.filled(field)]

    @property
    def failures(self) -> dict[str, int]:
        """Requests by cause."""
        failed = (name for name in _CAUSES if name not in ("shell", "duplicate"))
        return {name: self.counts[name] for name in failed if self.counts[name]}

    @property
    def caps(self) -> list[str]:
        return [cap for cap in ("max_pages", "max_items") if self.counts[f"left {cap}"]]

    @property
    def cause(self) -> str:
        """Why the site gave nothing. A few bad links among many good pages explain nothing."""
        if self.items:
            return ""
        telling = (text for name, text in _CAUSES.items() if self.counts[name] > self.pages / 3)
        return next(telling, "nothing found" if self.pages else "not visited")

    @cached_property
    def warnings(self) -> list[Problem]:
        found = list(problems(self.counts))
        if self.cause and not found:
            found.append(Problem("empty", f"no items ({self.cause}): check the site in a browser"))
        return found

    @property
    def is_complete(self) -> bool:
        return not any(count for name, count in self.counts.items() if name.startswith("left "))


class SiteTally:
    """Counts each site's exported items and their fields, and keeps a few as samples."""

    def __init__(self, frontier: Frontier, wanted: tuple[str, ...] | None) -> None:
        self._frontier, self._wanted = frontier, wanted
        self._samples: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._prices: dict[str, set[str]] = defaultdict(set)

    def count(self, site: str, fields: dict[str, Any]) -> None:
        count = self._frontier.count
        count(site, "items")
        count(site, "confidence", round(_PER_MILLE * (fields.get("confidence") or 0)))
        for name, value in self._shown(fields).items():
            if value not in (None, "", []):
                count(site, f"field {name}")
        if fields.get("role") in ("main", "listed") and "price" in self._shown(fields):
            self._count_price(site, fields)
        self.sample(site, fields)

    def _count_price(self, site: str, fields: dict[str, Any]) -> None:
        count, first = self._frontier.count, self._prices[site]
        if fields["price"] is None:
            count(site, "unpriced", fields.get("availability") != "OutOfStock")
            return
        count(site, "priced")
        if (name := f"price {fields['price']}") in first or len(first) < _PRICES_COUNTED:
            first.add(name)
            count(site, name)

    def _shown(self, fields: dict[str, Any]) -> dict[str, Any]:
        wanted = self._wanted
        return fields if wanted is None else {n: v for n, v in fields.items() if n in wanted}

    def sample(self, site: str, fields: dict[str, Any]) -> None:
        if len(self._samples[site]) < _SAMPLES:
            self._samples[site].append(self._shown(fields))

    def summary(self, site: str, close_reason: str) -> SiteSummary:
        unfinished = {f"left {close_reason}": self._frontier.waiting(site)}
        counts = Counter(self._frontier.counts(site) | unfinished)
        return SiteSummary(site, counts, self._samples[site])


def announce(crawler: Crawler, summary: SiteSummary) -> None:
    """In the log and the stats, which is all that `scrapy crawl` shows."""
    site, stats = summary.site, crawler.stats
    assert stats
    for kind, message in summary.warnings:
        logger.warning("%s: %s", site, message, extra={"is_repeated": True})
        stats.inc_value(f"autoscrape/warnings/{kind}")
        stats.inc_value(f"autoscrape/sites/{site}/warnings/{kind}")
    for cause, count in summary.failures.items():
        stats.set_value(f"autoscrape/sites/{site}/failed/{cause}", count)
    logger.info(
        "%s: %d items from %d pages; failed requests: %s; never filled: %s",
        *(site, summary.items, summary.pages),
        *(summary.failures or "none", ", ".join(summary.never_filled) or "none"),
    )
