"""Why a request failed, and whether and when it is tried again."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from datetime import timezone
from email.utils import parsedate_to_datetime

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.misc import load_object

from autoscrape.crawling.deadline import OutOfTimeError
from autoscrape.crawling.links import kinds
from autoscrape.crawling.network.private import PrivateAddressError
from autoscrape.crawling.network.robots import DisallowedError, RobotsUnreadableError
from autoscrape.crawling.problems import PASSING, Cause
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import GUESSES, INDEXES, LINKS, Kind, Visit
from autoscrape.plugin.internals import is_too_large

logger = logging.getLogger("autoscrape")

GUESSED_SCHEME = "autoscrape_guessed_scheme"  # In a request's meta: the list gave no scheme.
GONE_STATUSES = (404, 410)
_ASKING_TO_SLOW = (420, 429, 430, 503)
_REFUSALS = (403, *_ASKING_TO_SLOW)
_SERVER_ERRORS = (304, 408, *range(500, 600))  # A 304 that we asked for is no failure.
_RETRIED = (*_REFUSALS, *_SERVER_ERRORS)  # These apply unless RETRY_HTTP_CODES is set.
_WAIT_FACTOR = 3  # The waits before a page's further tries are 1, 3, 9 seconds and so on.
_LONGEST_WAIT = 30


class ChallengeError(Exception):
    """The site answered with a test for robots in place of the page."""


def response_of(error: BaseException | None) -> Response | None:
    return getattr(error, "response", None)


def cause_of_status(status: int) -> Cause:
    if status in _REFUSALS:
        return Cause.BLOCKED
    if status >= 500 or status in _SERVER_ERRORS:
        return Cause.SERVER_ERROR
    return Cause.DENIED if status in (401, 407, 451) else Cause.HTTP_ERROR


def cause_of(error: BaseException | None) -> Cause:
    response = response_of(error)
    if isinstance(error, ChallengeError) or (response and response.status in _REFUSALS):
        return Cause.BLOCKED
    if isinstance(error, RobotsUnreadableError):
        return Cause.ROBOTS_UNREADABLE if response else Cause.UNREACHABLE
    if response and isinstance(error, IgnoreRequest):
        return cause_of_status(response.status)
    if isinstance(error, DisallowedError | PrivateAddressError):
        return Cause.ROBOTS if isinstance(error, DisallowedError) else Cause.PRIVATE
    if is_too_large(error):
        return Cause.TOO_LARGE
    return Cause.REDIRECTED if isinstance(error, IgnoreRequest) else Cause.UNREACHABLE


def retry_after(response: Response) -> float | None:
    text = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)  # One form of HTTP's dates names no zone.
        return max(
            moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() - time.time(), 0
        )
    return None


class Failures:
    def __init__(self, spider: Spider) -> None:
        self._spider, settings = spider, spider.settings
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        is_chosen = settings.getpriority("RETRY_HTTP_CODES")
        self._statuses = {
            *map(int, settings.getlist("RETRY_HTTP_CODES") if is_chosen else _RETRIED)
        }
        self._errors = tuple(map(load_object, settings.getlist("RETRY_EXCEPTIONS")))

    def handle(
        self, crawl: SiteCrawl, request: Request, error: BaseException | None
    ) -> Cause | None:
        """Return the cause where the failure is final, and None where the page may yet come."""
        visit, cause = Visit.of(request), cause_of(error)
        is_refused = any(isinstance(e, OutOfTimeError) for e in (error, error and error.__cause__))
        if is_refused or (crawl.pace.deadline.is_up() and not response_of(error)):
            crawl.begin_reading(request)
            crawl.leave(request, Cause.TIME_LIMIT)
            return None
        logger.info("Could not fetch %s: %s", request.url, str(error) or type(error).__name__)
        if cause == Cause.UNREACHABLE and request.meta.pop(GUESSED_SCHEME, False):
            plain = request.replace(url=request.url.replace("https:", "http:", 1))
            if plain.url != request.url and crawl.follow_up(plain):
                return None
        crawl.begin_reading(request)
        response = response_of(error)
        slows = bool(response and response.status in _ASKING_TO_SLOW)
        if cause in PASSING:
            self._slow_down(crawl, visit, cause, response if slows else None)
        elif response:
            crawl.pace.note_answer(visit.scope)
        if visit.kind == Kind.PROBE:
            return None

        # A link that is forbidden, or a sitemap that we only guessed, was never ours to have.
        is_optional = cause == Cause.BLOCKED and not slows and visit.kind in (*LINKS, Kind.SITEMAP)
        failures, retries = crawl.failures_of(request), self._retries
        if self._is_retried(error) and failures < (min(retries, 2) if is_optional else retries):
            crawl.retry(request, min(_WAIT_FACTOR**failures, _LONGEST_WAIT))
            return None
        cause = Cause.FORBIDDEN if is_optional else cause
        kinds.note_fruitless(crawl.record, visit, kinds.Outcome.ERROR)
        if cause in PASSING and visit.kind not in (Kind.STAND_IN, Kind.TRIAL):
            crawl.leave(request, cause)
            return None
        if visit.kind in (*GUESSES, Kind.KNOWN) and visit.key not in crawl.record.cards:
            crawl.record.itemless.add(visit.key)
        if visit.kind not in INDEXES or cause in (Cause.PRIVATE, Cause.FORBIDDEN):
            crawl.admission.note(request, cause)
        return cause

    def _is_retried(self, error: BaseException | None) -> bool:
        if isinstance(error, ChallengeError | RobotsUnreadableError):
            return not error.__cause__ or isinstance(error.__cause__, self._errors)
        if response := response_of(error):
            return response.status in self._statuses
        return isinstance(error, self._errors) and not is_too_large(error)

    def _slow_down(
        self, crawl: SiteCrawl, visit: Visit, cause: Cause, plea: Response | None
    ) -> None:
        """`plea` is a response that asks for a slower pace."""
        url = crawl.pace.note_failure(
            cause,
            retry_after=retry_after(plea) if plea else None,
            slows=plea is not None,
            is_probe=visit.kind == Kind.PROBE,
        )
        if url:
            crawl.enqueue(request_for(self._spider, url, visit.onward()._replace(kind=Kind.PROBE)))
