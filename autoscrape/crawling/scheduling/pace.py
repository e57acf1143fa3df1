"""When a site may be asked again: its delay, the pauses that it asks for, and its outages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from autoscrape.crawling.deadline import Deadline
from autoscrape.crawling.problems import Cause
from autoscrape.urls.site import Site

_FAILURES_TO_DOUBT = 3  # After so many in a row, a page that worked is asked for again.
_LONGEST_BACKOFF = 20  # All times are in seconds.
_SLOWEST, _LEAST_SLOWING = 10, 0.25
_RECOVERY = 0.99  # Each answer multiplies the slowing by this.


@dataclass
class Pace:
    max_pause: float
    max_outage: float
    delay: float = 0  # The user set it for this site.
    crawl_delay: Callable[[Site], float] = lambda _: 0  # A host asks for it in robots.txt.
    deadline: Deadline = field(default_factory=Deadline)
    clock: Callable[[], float] = monotonic

    in_flight: int = 0
    given_up_for: Cause | None = None
    _host: Site | None = None  # It has answered.
    _working_url: str | None = None
    _ready_at: float = 0
    _slowing: float = 0
    _failures: int = 0  # These and the pauses count since the last answer.
    _pauses: int = 0
    _failing_since: float = 0
    _last_cause: Cause | None = None
    _is_probed: bool = False

    def gap(self) -> float:
        """Return the time from one answer to the next request, beyond Scrapy's own delay."""
        return max(self._slowing, self.delay, self.crawl_delay(self._host or Site()))

    def is_single_file(self) -> bool:
        """Tell whether only one request may be in flight."""
        return bool(self._failures or not self._host or self.gap())

    def time_left(self) -> float:
        return min(max(self._ready_at - self.clock(), 0), self.deadline.seconds_left())

    def cause_to_stop(self) -> Cause | None:
        """A site that is failing when the time is up has lost its pages to that failure."""
        if self.given_up_for or not self.deadline.is_up():
            return self.given_up_for
        return self._last_cause if self._pauses else Cause.TIME_LIMIT

    def wait(self, seconds: float) -> None:
        self._ready_at = max(self._ready_at, self.clock() + seconds)

    def note_answer(self, site: Site, working_url: str | None = None) -> None:
        """The site is alive, even if the answer was an error."""
        self._failures, self._pauses, self._is_probed = 0, 0, False
        self._slowing = self._slowing * _RECOVERY if self._slowing > _LEAST_SLOWING / 2 else 0
        self._host = Site.of(working_url) if working_url else self._host or site.host
        self._working_url = working_url or self._working_url

    def note_failure(
        self, cause: Cause, *, retry_after: float | None = None, slows: bool, is_probe: bool
    ) -> str | None:
        """Return a URL to probe the site with, if it is time to."""
        now, self._last_cause = self.clock(), cause
        is_an_echo = self._failures and now < self._ready_at  # It was sent before the pause.
        if not self._failures:
            self._failing_since = now
        self._failures += 1
        if slows and not is_an_echo:
            self._slowing = min(max(2 * self._slowing, _LEAST_SLOWING), _SLOWEST)
        is_due = is_probe or (self._failures >= _FAILURES_TO_DOUBT and not self._is_probed)
        if is_an_echo and not is_due:
            self.wait(min(retry_after or 0, self.max_pause))
            return None
        if self._pauses and now - self._failing_since >= self.max_outage:
            self.given_up_for = cause
            return None
        backoff = min(2**self._pauses, _LONGEST_BACKOFF) if is_due or slows else 0
        if pause := backoff if retry_after is None else min(retry_after, self.max_pause):
            self._pauses += 1
            self.wait(pause)
        self._is_probed |= is_due
        return self._working_url if is_due else None
