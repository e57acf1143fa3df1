"""Why a request failed, and whether and when it is tried again."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from autoscrape._scrapy_internals import is_too_large
from autoscrape.crawling.choosing import dead_ends
from autoscrape.crawling.choosing.navigation import MakeRequest
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.network.private import PrivateAddressError
from autoscrape.crawling.network.robots import DisallowedError, RobotsUnreadableError
from autoscrape.crawling.queueing.pace import Pace
from autoscrape.crawling.queueing.stored import LEFT, kept_meta
from autoscrape.crawling.visit import INDEXES, LINKS, PRIORITIES, RETRY_PRIORITY, Visit

logger = logging.getLogger("autoscrape")

_REFUSALS = (403, 429, 503)
_ASKING_TO_SLOW = (429, 503)
PASSING = ("blocked", "server_error", "unreachable", "robots_unreadable")
_WAIT_FACTOR = 3  # the waits before a page's further tries are 1, 3, 9 seconds and so on
_LONGEST_WAIT = 30


def cause_of(error: BaseException | None) -> str:
    """The name under which a site's summary counts the failure."""
    response: Response | None = getattr(error, "response", None)
    if response and response.status in _REFUSALS:
        return "blocked"
    if isinstance(error, RobotsUnreadableError):
        return "robots_unreadable" if response else "unreachable"
    if response and isinstance(error, IgnoreRequest):
        is_passing = response.status >= 500 or response.status == 408
        refuses = response.status in (401, 407, 451)
        return "server_error" if is_passing else "denied" if refuses else "http_error"
    if isinstance(error, DisallowedError | PrivateAddressError):
        return "robots" if isinstance(error, DisallowedError) else "private"
    if is_too_large(error):
        return "too_large"
    return "redirected" if isinstance(error, IgnoreRequest) else "unreachable"


def _retry_after(response: Response) -> float | None:
    text = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(text).timestamp() - time.time(), 0)
    return None


def note_empty(frontier: Frontier, url: str, visit: Visit) -> None:
    """A page gave no product, though a card or a sitemap promised one."""
    if visit.kind == "target":
        frontier.count(visit.site, "empty targets")
    elif visit.kind == "mapped" and dead_ends.is_of_products(frontier, url, visit):
        frontier.count(visit.site, "empty mapped")


class Failures:
    def __init__(
        self, crawler: Crawler, frontier: Frontier, pace: Pace, request: MakeRequest
    ) -> None:
        self._frontier, self._pace, self._request = frontier, pace, request
        settings = crawler.settings
        self._retries = settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")

    def of(self, request: Request, error: BaseException | None) -> Iterator[Request]:
        visit, cause = Visit.of(request), cause_of(error)
        logger.info("Could not fetch %s: %s", request.url, str(error) or type(error).__name__)
        if cause == "unreachable" and request.meta.get("guessed_scheme"):
            other = ("https:", "http:") if request.url.startswith("https") else ("http:", "https:")
            request = request.replace(url=request.url.replace(*other, 1))
            if other[1] == "http:":  # if that fails too, both are tried again later
                yield self._again(request, visit, request.priority)
                return
        if cause in PASSING:
            yield from self.after(request, cause, getattr(error, "response", None))
            return
        if cause in ("http_error", "denied"):
            self._pace.note_answer(visit, None)
        if visit.kind not in (*INDEXES, "probe") or cause == "private":
            self._frontier.count(visit.site, cause)
            url = request.meta.get("redirect_urls", [request.url])[0]
            dead_ends.note_barren(self._frontier, url, visit, "wasted")
            note_empty(self._frontier, url, visit)

    def after(
        self, request: Request, cause: str, response: Response | None = None
    ) -> Iterator[Request]:
        """What follows a failure that may pass."""
        visit = Visit.of(request)
        slows = bool(response and response.status in _ASKING_TO_SLOW)
        asked = _retry_after(response) if response and slows else None
        if url := self._pace.note_failure(visit, cause, asked, slows):
            probe = visit._replace(kind="probe", failures=0, not_before=0)
            yield self._again(request.replace(url=url), probe, PRIORITIES["probe"])
        if visit.kind == "probe":
            return
        # A link that is forbidden, or a sitemap that we only guessed, was never ours to have.
        is_optional = cause == "blocked" and not slows and visit.kind in (*LINKS, "sitemap")
        wait = min(_WAIT_FACTOR**visit.failures, _LONGEST_WAIT)
        later = visit._replace(failures=visit.failures + 1, not_before=time.time() + wait)
        if visit.failures < (min(self._retries, 2) if is_optional else self._retries):
            yield self._again(request, later, RETRY_PRIORITY - visit.failures)
            return
        self._frontier.count(visit.site, "forbidden" if is_optional else cause)
        dead_ends.note_barren(self._frontier, request.url, visit, "wasted")
        if not is_optional:
            left = self._again(request, visit._replace(failures=0), PRIORITIES[visit.kind])
            left.meta[LEFT] = cause
            yield left

    def _again(self, request: Request, visit: Visit, priority: int) -> Request:
        again = self._request(request.url, priority, kept_meta(request) | visit.meta())
        again.headers.update(request.headers)
        return again
