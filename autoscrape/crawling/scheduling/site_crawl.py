"""One site while this process crawls it: what is under way, and when its record is committed."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from scrapy import Request, Spider

from autoscrape.crawling.links.navigation import Navigator
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.problems import Cause, Problem
from autoscrape.crawling.records.packing import pack, unpack
from autoscrape.crawling.records.queue import Entry
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.requests import aim, priority_of
from autoscrape.crawling.scheduling.admission import Admission
from autoscrape.crawling.scheduling.pace import Pace
from autoscrape.crawling.visit import RETRY_PRIORITY, UNSENT, Kind, Visit
from autoscrape.plugin.analysis import FROM_CARD

TICKET = "autoscrape_ticket"  # In a request's meta, it names the queue's entry.
HELD = "autoscrape_held"  # In a request's meta, it is a response that came before its turn.
Step = Callable[[], Iterable[Request]]
_MAX_DROPS = 200  # After so many in one go, other sites get their turn.


@dataclass
class _Fetch:
    """A queue's entry, from its first request until its page's items and links are through."""

    entry: Entry
    ending: Callable[[], None]  # This removes the entry from the queue, or keeps it.
    open_requests: int = 1
    is_being_read: bool = False
    held: Request | None = None


class SiteCrawl:
    """Nothing is committed while a page is half read, so a page is stored whole or not at all."""

    def __init__(self, spider: Spider, plan: SitePlan, record: SiteRecord, pace: Pace) -> None:
        self._spider, self.plan, self.record, self.pace = spider, plan, record, pace
        self.navigator = Navigator(plan, record)
        self.admission = Admission(plan, record, self.navigator)
        self.in_flight = 0
        self._window = spider.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._fetches: dict[int | None, _Fetch] = {}
        self._follow_ups: deque[Request] = deque()
        self._may_have_more = True
        self._cut_by: Cause | None = None  # The rest of the queue was left for this cause.
        self.last_steps: Callable[[Cause | None], list[Step]] = lambda _: []

    def is_idle(self) -> bool:
        return not (self._may_have_more or self._fetches)

    def continues_fetch(self, request: Request) -> bool:
        """Tell whether it is a redirect, or another stand-in for a request under way."""
        fetch = self._fetches.get(request.meta.get(TICKET))
        return bool(fetch and not fetch.is_being_read)

    def follow_up(self, request: Request) -> bool:
        """It carries the downloader's credentials, so it is never stored."""
        fetch = self._fetch_of(request)
        if "redirect_urls" in request.meta and HELD not in request.meta:
            if not self.admission.may_redirect(request):
                return False
            request.meta[FROM_CARD] = False  # A product that has gone may redirect anywhere.
        fetch.open_requests += 1
        if HELD in request.meta:
            fetch.held = request
        else:
            self._follow_ups.append(request)
        return True

    def is_turn_of(self, request: Request) -> bool:
        ticket = request.meta[TICKET]
        return ticket not in self._fetches or ticket == next(iter(self._fetches))

    def enqueue(self, request: Request) -> bool:
        visit, pages = Visit.of(request), self.record.pages
        is_repeatable = request.dont_filter or visit.kind in (Kind.PROBE, Kind.CHECK, *UNSENT)
        if not is_repeatable:
            if visit.key in pages and visit.kind != Kind.KNOWN:
                return False
            pages[visit.key] = visit.key
        request.meta.pop(TICKET, None)
        promise = self.admission.promise(request.url, visit)
        self.record.queue.push(request.url, promise, request.priority, pack(request, self._spider))
        self._may_have_more = True
        return True

    def next_request(self) -> Request | None:
        self._choose_further()
        if self.pace.in_flight >= (1 if self.pace.is_single_file() else self._window):
            return None
        request = self._follow_ups.popleft() if self._follow_ups else None
        if not request and (first := next(iter(self._fetches.values()), None)):
            request, first.held = first.held, None
        self.in_flight += request is not None
        self.pace.in_flight += request is not None
        return request

    def _choose_further(self) -> None:
        """Requests are chosen as soon as a page has been read, so timing plays no part in it."""
        while len(self._fetches) < (1 if self.pace.is_single_file() else self._window):
            if not (request := self._next_stored()):
                break
            self._follow_ups.append(request)

    def _next_stored(self) -> Request | None:
        if not (self._may_have_more and self.commit()):
            return None
        queue = self.record.queue
        for _ in range(_MAX_DROPS):
            if not (entry := queue.take() or self._first_of_the_last()):
                break
            if self._must_wait(entry):
                queue.put_back(entry)
                break
            if not (request := self._admitted(entry)):
                queue.remove(entry)
                continue
            if Visit.of(request).kind in UNSENT:
                self.record.state.requested -= 1
                return self._send(entry, request)
            cause = self.pace.cause_to_stop() or self.admission.cap_reached(entry.failures > 0)
            wait = entry.not_before - time.time()
            if not (cause or wait > 0):
                return self._send(entry, request)
            queue.put_back(entry)
            if not cause:
                self.pace.wait(wait)
                return None
            queue.leave_all(cause)
            self._cut_by = cause
            self.commit()
        else:
            return None
        self._may_have_more = False
        self.commit()
        return None

    def _must_wait(self, entry: Entry) -> bool:
        """A page under way may yet make the entry needless, or lead to more urgent ones."""
        return any(
            entry.priority <= Kind.STAND_IN.priority
            or entry.priority <= Kind.CUE.priority <= fetch.entry.priority
            for fetch in self._fetches.values()
        )

    def _first_of_the_last(self) -> Entry | None:
        """When all else has been read, the first step that has requests gets its turn."""
        cut_by = self._cut_by or self.pace.given_up_for
        for step in () if self._fetches else self.last_steps(cut_by):
            for request in step():
                self.enqueue(request)
            self.commit()
            if entry := self.record.queue.take():
                return entry
        return None

    def _admitted(self, entry: Entry) -> Request | None:
        if not (request := unpack(entry.packed, self._spider)):
            self.record.note(Problem(entry.url, Cause.NOT_RESUMABLE))
            return None
        visit = Visit.of(request)
        if entry.failures or visit.kind == Kind.PROBE:
            request.meta["dont_cache"] = True
            return None if visit.kind == Kind.PROBE and self.pace.given_up_for else request
        if not (admitted := self.admission.admit(request.url, visit)):
            return None
        return request if admitted == visit else aim(request, self._spider, admitted)

    def _send(self, entry: Entry, request: Request) -> Request:
        self.record.state.requested += not entry.failures
        self._fetches[entry.ticket] = _Fetch(entry, partial(self.record.queue.remove, entry))
        request.meta[TICKET] = entry.ticket
        return request

    def begin_reading(self, request: Request) -> None:
        if fetch := self._fetches.get(request.meta.get(TICKET)):
            fetch.is_being_read = True

    def failures_of(self, request: Request) -> int:
        return self._fetch_of(request).entry.failures

    def retry(self, request: Request, wait: float) -> None:
        fetch = self._fetch_of(request)
        priority, not_before = RETRY_PRIORITY - fetch.entry.failures, time.time() + wait
        fetch.ending = partial(self.record.queue.postpone, fetch.entry, priority, not_before)

    def leave(self, request: Request, cause: Cause) -> None:
        """Keep the request for the job's next run."""
        fetch, priority = self._fetch_of(request), priority_of(Visit.of(request))
        self.record.failed.setdefault(Visit.of(request).key, 0)
        fetch.ending = partial(self.record.queue.leave, fetch.entry, cause, priority)

    def finish(self, ticket: int) -> None:
        """A request has ended, and its items and links are all through."""
        fetch = self._fetches[ticket]
        self.in_flight -= 1
        self.pace.in_flight -= 1
        fetch.open_requests -= 1
        fetch.is_being_read = False
        if not fetch.open_requests:
            fetch.ending()
            del self._fetches[ticket]
        self.pace.wait(self.pace.gap())
        self._may_have_more = True
        self.commit()
        self._choose_further()

    def commit(self) -> bool:
        """Commit the record unless a page is half read, and tell whether it was."""
        if any(fetch.is_being_read for fetch in self._fetches.values()):
            return False
        self.record.commit()
        return True

    def _fetch_of(self, request: Request) -> _Fetch:
        return self._fetches[request.meta[TICKET]]
