"""What a crawl gave on one site, as its record tells it."""

from __future__ import annotations

import logging
from collections import Counter
from functools import cached_property
from typing import Any

from scrapy.crawler import Crawler

from autoscrape.catalogue.doubts import VANISHED
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.problems import CAPS, FAILED_REQUESTS, Cause
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.results.account import Account
from autoscrape.crawling.results.health import Figures, SiteWarning, warnings_of
from autoscrape.extraction.wanted import BOOKKEEPING, Wanted, is_wanted

logger = logging.getLogger("autoscrape")

_SAMPLES = 3
_FEW = 0.05  # This is a share of the products.
_BOOKKEEPING = BOOKKEEPING | {"input_url", "status"}
# The earlier a cause stands here, the better it explains an empty site.
_EXPLANATIONS = {
    **dict.fromkeys((Cause.BLOCKED, Cause.DENIED, Cause.FORBIDDEN), "blocked"),
    Cause.NOTICE: "shows a notice",
    Cause.NEEDS_BROWSER: "needs JavaScript",
    Cause.ROBOTS: "robots.txt",
    Cause.ROBOTS_UNREADABLE: "robots.txt cannot be read",
    Cause.PRIVATE: "leads to a private address",
    Cause.UNREACHABLE: "unreachable",
    Cause.SERVER_ERROR: "server error",
    Cause.TOO_LARGE: "too large",
    Cause.DUPLICATE: "redirects to another site of the list",
    Cause.HTTP_ERROR: "HTTP error",
    Cause.REDIRECTED: "redirects to a login or in a loop",
    Cause.TIME_LIMIT: "out of time",
}


class SiteSummary(Figures):
    def __init__(self, record: SiteRecord, plan: SitePlan, wanted: Wanted, is_shop: bool) -> None:
        state = record.state
        super().__init__([*record.problems()], state.pages, state.found, state.largest_count)
        self.site, self.plan, self.items, self.skipped = record.site, plan, 0, state.skipped
        self.account = Account(record, plan.strategy, self.problems, is_shop)
        self.is_shop, self.lost, self.began_at = is_shop, self.account.lost, state.began_at
        self.confirmed, self.cards_mislead = state.confirmed, state.cards_mislead
        self.samples: list[dict[str, Any]] = []
        self._filled, self._total_confidence = Counter[str](), 0.0
        for item in record.items():
            self._count(item.values(), wanted)

    def _count(self, values: dict[str, Any], wanted: Wanted) -> None:
        shown = {name: value for name, value in values.items() if is_wanted(name, wanted)}
        self.items += 1
        if isinstance(confidence := values.get("confidence"), float | int):
            self._total_confidence += confidence
        self._filled.update({name: int(v not in (None, "", [])) for name, v in shown.items()})
        if len(self.samples) < _SAMPLES:
            self.samples.append(shown)
        if values.get("role") in ("main", "listed") and "price" in shown:
            if shown["price"] is not None:
                self.prices[str(shown["price"])] += 1
            elif values.get("availability") != "OutOfStock":
                self.unpriced += 1

    @property
    def confidence(self) -> str:
        return f"{self._total_confidence / self.items:.2f}" if self.items else ""

    @property
    def fields(self) -> list[str]:
        return [name for name in self._filled if name not in _BOOKKEEPING]

    def filled(self, field: str) -> int:
        """Return the percentage of items that have the field."""
        return -(-100 * self._filled[field] // max(self.items, 1))

    @property
    def never_filled(self) -> list[str]:
        return [field for field in self.fields if not self.filled(field)]

    @property
    def failures(self) -> dict[str, int]:
        """Count the failed requests by cause."""
        return {cause.value: self.causes[cause] for cause in FAILED_REQUESTS if self.causes[cause]}

    @property
    def caps(self) -> list[str]:
        return [cap.value for cap in CAPS if self.causes[cap]]

    @property
    def cause(self) -> str:
        """Say why the site gave nothing. A few bad links among many good pages explain nothing."""
        if self.items or self.skipped:
            return ""
        telling = (t for cause, t in _EXPLANATIONS.items() if self.causes[cause] > self.pages / 3)
        return next(telling, "nothing found" if self.pages else "not visited")

    @cached_property
    def warnings(self) -> list[SiteWarning]:
        found = [*warnings_of(self)]
        if self.cause and not found:
            return [SiteWarning("empty", f"no items ({self.cause}): check the site in a browser")]
        return found

    @property
    def trouble(self) -> str:
        """Say why the site is incomplete, unless the user chose that."""
        if self.lost:
            causes = Counter(problem.cause.value for problem in self.lost)
            return f"pages were lost ({', '.join(f'{c} {n}' for c, n in causes.items())})"
        if self.vanished:
            return VANISHED
        if self.account.is_capped:
            is_silent = self.causes[Cause.TIME_LIMIT] and not self.pages
            return "it gave no page within the time limit" if is_silent else ""
        if self.is_short_of_its_count:
            return f"one of its lists counts {self.largest_count} products"
        is_empty = self.cause and not (self.found or self.causes[Cause.DUPLICATE])
        return f"it gave nothing ({self.cause})" if is_empty else ""

    @property
    def has_sound_cards(self) -> bool:
        """Tell whether the next night may believe the site's cards."""
        contradicted = self.causes[Cause.CONTRADICTED]
        return not self.cards_mislead and contradicted <= max(_FEW * self.found, 1)

    @property
    def has_explored(self) -> bool:
        """Tell whether the crawl came across all that the site offers."""
        has_begun = self.pages or not self.plan.strategy.follows_lists
        return bool(has_begun and self.account.has_read_lists and not self.is_short_of_its_count)


def announce(crawler: Crawler, summary: SiteSummary) -> None:
    """Put it in the log and the stats, which is all that `scrapy crawl` shows."""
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
