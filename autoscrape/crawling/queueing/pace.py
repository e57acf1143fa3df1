"""When a site may be asked again: its delay, the pauses that it asks for, and its outages."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from time import monotonic

from scrapy.crawler import Crawler

from autoscrape.crawling.network.robots import crawl_delay_read
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.visit import INDEXES, Visit
from autoscrape.extraction.text.url_identity import host_of

_FAILURES_TO_DOUBT = 3  # in a row; then a page that worked is asked for again
_LONGEST_BACKOFF = 20  # seconds
_SLOWEST, _LEAST_SLOWING, _RECOVERY = 10, 0.25, 0.99  # seconds; and the factor for each answer


@dataclass
class _Site:
    ready_at: float = 0
    slowing: float = 0
    failures: int = 0  # in a row
    failing_since: float = 0
    pauses: int = 0  # in a row
    working_url: str | None = None
    scope: str = ""
    is_probed: bool = False
    given_up: str | None = None  # the cause


class Pace:
    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        self._plan, settings = plan, crawler.settings
        self._max_pause = settings.getfloat("AUTOSCRAPE_MAX_PAUSE")
        self._max_outage = settings.getfloat("AUTOSCRAPE_MAX_OUTAGE")
        self._sites: dict[str, _Site] = defaultdict(_Site)
        self._crawl_delays: dict[str, float] = {}  # by host
        crawler.signals.connect(self._note_crawl_delay, crawl_delay_read)

    def _note_crawl_delay(self, origin: str, seconds: float) -> None:
        self._crawl_delays[host_of(origin)] = seconds

    def gap(self, site: str) -> float:
        """Seconds from one answer to the next request, beyond Scrapy's own delay."""
        state = self._sites[site]
        asked = self._crawl_delays.get(state.scope or site, 0)
        return max(state.slowing, asked, self._plan.of(site).rules.delay or 0)

    def is_single_file(self, site: str) -> bool:
        """Whether only one request may be in flight."""
        state = self._sites[site]
        return bool(state.failures or not state.scope or self.gap(site))

    def ready_at(self, site: str) -> float:
        return self._sites[site].ready_at

    def given_up(self, site: str) -> str | None:
        return self._sites[site].given_up

    def wait(self, site: str, seconds: float) -> None:
        state = self._sites[site]
        state.ready_at = max(state.ready_at, monotonic() + seconds)

    def note_answer(self, visit: Visit, url: str | None) -> None:
        """The site is alive. `url` is a page that works."""
        state = self._sites[visit.site]
        state.failures, state.pauses, state.is_probed = 0, 0, False
        state.slowing *= _RECOVERY * (state.slowing > _LEAST_SLOWING / 2)
        if visit.kind not in INDEXES:
            state.working_url = url or state.working_url
            state.scope = host_of(url) if url else state.scope or visit.scope

    def note_failure(
        self, visit: Visit, cause: str, asked: float | None, slows: bool
    ) -> str | None:
        """Returns a URL to probe the site with, if it is time to. `asked` is its `Retry-After`."""
        state, now = self._sites[visit.site], monotonic()
        is_an_echo = state.failures and now < state.ready_at  # it was under way before the pause
        if not state.failures:
            state.failing_since = now
        state.failures += 1
        if slows and not is_an_echo:
            state.slowing = min(max(2 * state.slowing, _LEAST_SLOWING), _SLOWEST)
        is_due = visit.kind == "probe" or (
            state.failures >= _FAILURES_TO_DOUBT and not state.is_probed
        )
        if is_an_echo and not is_due:
            self.wait(visit.site, min(asked or 0, self._max_pause))
            return None
        if state.pauses and now - state.failing_since >= self._max_outage:
            state.given_up = cause
            return None
        backoff = min(2**state.pauses, _LONGEST_BACKOFF) if is_due or slows else 0
        if pause := backoff if asked is None else min(asked, self._max_pause):
            state.pauses += 1
            self.wait(visit.site, pause)
        state.is_probed |= is_due
        return state.working_url if is_due else None
