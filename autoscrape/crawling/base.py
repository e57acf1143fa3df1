"""What every generic spider does: it reads its arguments, opens its job, and sums up at the end."""

from __future__ import annotations

import difflib
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from autoscrape.addon import Addon
from autoscrape.catalogue.history import History
from autoscrape.crawling import settings
from autoscrape.crawling.answer import Answer
from autoscrape.crawling.browser.trials import Trials
from autoscrape.crawling.deadline import Deadline, TimeLimit
from autoscrape.crawling.exporting.false_pages import is_challenge
from autoscrape.crawling.inspection import Finding, Inspection
from autoscrape.crawling.network.private import allow_hosts
from autoscrape.crawling.network.robots import CrawlDelays
from autoscrape.crawling.nights import revisits
from autoscrape.crawling.nights.known_cards import KnownCards
from autoscrape.crawling.nights.quick_night import quick_nights
from autoscrape.crawling.nights.stored_pages import StoredPages
from autoscrape.crawling.nights.unchanged import UnchangedPages, is_conditional
from autoscrape.crawling.nights.urgency import urgency
from autoscrape.crawling.plan import ARGUMENTS, Plan
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.run import Run
from autoscrape.crawling.scheduling import failures, guests
from autoscrape.crawling.scheduling.pace import Pace
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl, Step
from autoscrape.crawling.scheduling.witness import Witness
from autoscrape.crawling.stores import store_of
from autoscrape.crawling.strategies import CATEGORY, SITE, URLS, Strategy
from autoscrape.crawling.visit import GUESSES, Kind, Visit, asked_url
from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.internals import is_run_by_scrapy_crawl, is_run_by_scrapy_parse
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

if TYPE_CHECKING:
    from typing_extensions import Self

logger = logging.getLogger("autoscrape")


@contextmanager
def _refusing() -> Iterator[None]:
    """`scrapy crawl` would print a traceback, and in older releases then exit with status 0."""
    try:
        yield
    except AutoscrapeError as error:
        if is_run_by_scrapy_crawl():
            raise SystemExit(f"autoscrape: {error}") from None
        raise


class GenericSpider(Spider):
    strategies: ClassVar[tuple[Strategy, ...]] = (SITE, CATEGORY, URLS)
    reads_shops: ClassVar[bool] = False

    def __init__(
        self,
        _batch: Plan | None = None,
        _deadline: Deadline | None = None,
        _workers: int = 0,
        _began: float | None = None,
        **arguments: Any,
    ) -> None:
        """A worker process gets `_batch` and `_deadline`. With `_workers`, this one only leads."""
        self.deadline, self._began = _deadline or Deadline(), _began or time.time()
        ours = {name: arguments.pop(name) for name in ARGUMENTS if name in arguments}
        self.other_arguments, self._batch, self._workers = arguments, _batch, _workers
        self.crawls: dict[Site, SiteCrawl] = {}
        self.run: Run | None = None
        self.history: History | None = None
        self.stored_pages: StoredPages | None = None
        self.unchanged: UnchangedPages | None = None
        for name in arguments:
            if close := difflib.get_close_matches(name, ARGUMENTS, 1, 0.75):
                raise AutoscrapeError(f"there is no argument {name}; did you mean {close[0]}?")
            if not (_batch or name.startswith("_") or name == "start_urls" or hasattr(self, name)):
                logger.warning("The argument %s is none of %s", name, ", ".join(ARGUMENTS))
        super().__init__(**arguments)
        inherited = {name: getattr(self, name) for name in ARGUMENTS if hasattr(self, name)}
        self._plan_arguments: dict[str, Any] = {"urls": self.start_urls} | inherited | ours

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        with _refusing():
            spider = super().from_crawler(crawler, *args, **kwargs)
            if is_run_by_scrapy_parse(cls):  # That command fetches for itself.
                Addon().update_settings(crawler.settings)
            else:
                settings.configure(crawler.settings)
                spider._assemble(crawler)
        return spider

    def _assemble(self, crawler: Crawler) -> None:
        self.plan = plan = self._batch or Plan.read(self.strategies, **self._plan_arguments)
        self._registry = AnalysisRegistry.of(crawler)
        self.quick_nights = quick_nights(crawler.settings, plan, self.reads_shops)
        limit = TimeLimit.read(crawler.settings, self._began)
        self._registry.provenance.is_all_ours = True
        if self._registry.has_history:
            self.history = History(crawler.settings["AUTOSCRAPE_HISTORY"], writes=True)
        if self._batch:
            self.job = Job(Path(crawler.settings["JOBDIR"]))
        else:
            self.deadline = Deadline(limit.last_request_at(0)) if limit else self.deadline
            self.run = Run(self, plan, self._workers, limit)
            self.job = self.run.job
        if self.run and self.run.coordinator:
            return
        allow_hosts(crawler, [start.url for starts in plan.listed.values() for start in starts])
        self._failures, self._trials = failures.Failures(self), Trials(crawler)
        self._witness = Witness(crawler, self.crawls, has_feeds=bool(self.run))
        if self.reads_shops and self.history:
            self.stored_pages = StoredPages(crawler, self.history)
            self.unchanged = UnchangedPages(crawler, self.history, self.stored_pages)
        limits = [crawler.settings.getfloat(f"AUTOSCRAPE_MAX_{n}") for n in ("PAUSE", "OUTAGE")]
        crawl_delays = CrawlDelays(crawler)
        for host in plan.sites:
            delay = self._registry.site_rules.delay_of(host)
            pace = Pace(limits[0], limits[1], delay, crawl_delays.of, self.deadline)
            mall = self._open_crawl(host, pace)
            known = revisits.known_stores(self.history, host) if self.history else []
            for store in filter(plan.starts, sorted({*self.job.stores(host), *known})):
                self._open_store(mall, store)

    def _open_store(self, mall: SiteCrawl, store: Site) -> SiteCrawl:
        """Politeness goes by host, so a store keeps its mall's pace."""
        mall.admission.stores.append(store)
        crawl = self._open_crawl(store, mall.pace)
        crawl.commit()
        return crawl

    def _open_crawl(self, site: Site, pace: Pace) -> SiteCrawl:
        plan = self.plan.of(site, self._registry.site_rules)
        crawl = self.crawls[site] = SiteCrawl(self, plan, self.job.record(site), pace)
        crawl.last_steps = partial(self._last_steps, crawl)
        if plan.rules.has_cookies or self.settings.getdict("DEFAULT_REQUEST_HEADERS").get("Cookie"):
            crawl.record.state.session.has_cookies = crawl.record.state.session.is_chosen = True
        return crawl

    def _last_steps(self, crawl: SiteCrawl, cut_by: Cause | None) -> list[Step]:
        """Return what follows a site's other requests, or their being left for some cause."""
        return []

    def check_components(self) -> None:
        with _refusing():
            settings.check_components(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        if self.run and self.run.coordinator:
            await self.run.coordinator.lead()
        for crawl in [*self.crawls.values()]:
            # The first is sent before the others are queued.
            for request in sorted(self._start_requests(crawl), key=lambda each: -each.priority):
                yield request

    def _start_requests(self, crawl: SiteCrawl) -> Iterator[Request]:
        site = crawl.record.site
        for url, guessed_scheme in self.plan.starts(site, self.crawls[site.host].admission.stores):
            visit = Visit.to_start(url)._replace(site=site, scope=site)
            for request in self._requests(crawl, url, visit):
                request.meta[failures.GUESSED_SCHEME] = guessed_scheme
                yield request

    def _requests(self, crawl: SiteCrawl, url: str, visit: Visit) -> Iterator[Request]:
        """Yield the request for a visit, unless the history makes it needless."""
        request = request_for(self, url, visit)
        if self.history and self.unchanged and self.deadline.is_set:
            priority = urgency(self.history, crawl, self._known_cards(crawl), visit)
            request.priority = request.priority if priority is None else priority
        elif self.unchanged:
            self.unchanged.defer(crawl, request)
        yield request

    def _known_cards(self, crawl: SiteCrawl) -> KnownCards:
        assert self.history
        assert self.stored_pages
        return KnownCards(self.history, crawl.record, self.stored_pages.fingerprint(crawl.plan))

    async def closed(self, reason: str) -> None:
        if self.run:
            await self.run.end(reason)
        if self.history:
            self.history.close()

    def last_items(self) -> Iterator[Any]:
        """Yield what the feed gets at the end, though no page gave it."""
        return iter(())

    def parse(self, response: Response, **_: Any) -> None:
        """Only `scrapy parse` calls it, and the middleware then adds the page's items."""

    def parse_probe(self, response: Response) -> None:
        self._accept(response)

    def parse_failure(self, failure: Failure) -> Iterator[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        visit = Visit.of(request)
        crawl = self.crawls[visit.site]
        if cause := self._failures.handle(crawl, request, failure.value):
            response = failures.response_of(failure.value)
            is_gone = bool(response and response.status in failures.GONE_STATUSES)
            if is_gone and (visit.kind not in GUESSES or visit.key in crawl.record.cards):
                crawl.record.gone.add(PageKey.of(asked_url(request)))
            yield from self._after_failure(crawl, request, cause, is_gone)

    def _after_failure(
        self, crawl: SiteCrawl, request: Request, cause: Cause, is_gone: bool
    ) -> Iterator[Any]:
        return iter(())

    def _accept(self, response: Response) -> Answer | None:
        """Return None for a challenge, which is handled as a failure, and for a late page."""
        request, analysis = response.request, self._registry.analysis_of(response)
        assert request
        visit = Visit.of(request)
        crawl = self.crawls[visit.site]
        if self.deadline.is_up():  # Its style sheets may be missing.
            crawl.leave(request, Cause.TIME_LIMIT)
            return None
        page = analysis and analysis.extractor.page
        is_put_off = response.status == 202 and not (page and page.prices)
        is_unasked = response.status == 304 and not is_conditional(request)
        if is_put_off or is_unasked or (page and is_challenge(page)):
            self._failures.handle(crawl, request, failures.ChallengeError())
            return None
        crawl.pace.note_answer(visit.scope, None if visit.is_guest else response.url)
        guests.note_answer(crawl.record, response, analysis)
        return Answer(crawl, visit, request, response, analysis)

    def _inspect(self, answer: Answer) -> Finding:
        known = revisits.last_shown(self.history, answer) if self.history else None
        return Inspection(answer, known).finding()

    async def _read(self, response: Response) -> Answer | None:
        """Accept a page, count it, and render it if that gains anything."""
        if not (answer := self._accept(response)):
            return None
        if answer.analysis:
            best = await self._trials.best_reading(answer.crawl, response, answer.analysis)
            if not best:
                return None
            answer = answer._replace(analysis=best)
        if answer.visit.kind == Kind.START and self._leaves_to_a_store(answer):
            return None
        answer.crawl.record.state.pages += 1
        return answer

    def _leaves_to_a_store(self, answer: Answer) -> bool:
        """A listed page that lies in a store of a mall is read again by that store's own crawl."""
        mall, url = answer.crawl, asked_url(answer.request)
        if mall.record.site.folder or Site.of(url) != mall.record.site:
            return False
        if not mall.admission.is_in_a_store(url):
            store = answer.analysis and store_of(mall.plan, url, answer.analysis.extractor.page)
            if not (store and self.reads_shops and self.plan.starts(store)):
                return False
            assert self.crawler.engine
            for request in self._start_requests(self._open_store(mall, store)):
                self.crawler.engine.crawl(request)
        mall.record.state.requested -= 1
        return True
