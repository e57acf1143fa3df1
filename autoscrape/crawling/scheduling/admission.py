"""Which queued requests and redirects are still worth their download."""

from __future__ import annotations

from scrapy import Request

from autoscrape.crawling.links import dead_ends, languages
from autoscrape.crawling.links.navigation import Navigator
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.problems import Cause, Problem, Promise
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.strategies import WATCH
from autoscrape.crawling.visit import GUESSES, INDEXES, REVISITS, Kind, Visit, asked_url
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.urls.routes import as_query

_PROMISES = {
    Kind.START: Promise.LIST,
    Kind.TARGET: Promise.CARD,
    Kind.NEXT: Promise.PAGER,
    Kind.KNOWN: Promise.HISTORY,
    Kind.CHECK: Promise.HISTORY,
}


class Admission:
    def __init__(self, plan: SitePlan, record: SiteRecord, navigator: Navigator) -> None:
        self._plan, self._record, self._navigator = plan, record, navigator

    def admit(self, url: str, visit: Visit) -> Visit | None:
        """Return the visit as it stands now, or None if it is no longer wanted."""
        url, record = as_query(url), self._record
        if visit.kind in GUESSES and visit.key in record.carded:
            return visit._replace(kind=Kind.TARGET)
        if visit.kind in REVISITS:  # Under a tight cap they precede the cards, and stand for them.
            is_wanted = self._navigator.is_worth(url, visit) or record.state.has_tight_cap
            return visit if is_wanted else None
        if visit.kind in (Kind.START, Kind.PROBE, Kind.CUSTOM):
            return visit
        if visit.kind == Kind.FOREIGN and not self._may_change_language(url, visit):
            return None
        if not self._navigator.is_worth(url, visit):
            del record.pages[visit.key]  # A card may yet lead there.
            return None
        # A token may have come to light since the request was queued.
        is_own = record.reserve(self._navigator.tokens.key(visit.key.url), visit.key)
        return visit if is_own else None

    def cap_reached(self, is_retry: bool) -> Cause | None:
        state, plan = self._record.state, self._plan
        if state.found >= plan.max_items:
            return Cause.MAX_ITEMS
        return Cause.MAX_PAGES if state.requested >= plan.max_pages and not is_retry else None

    def may_redirect(self, request: Request) -> bool:
        url, visit, record = as_query(request.url), Visit.of(request), self._record
        if visit.kind in (*INDEXES, Kind.PROBE, Kind.CUSTOM):
            return True
        is_start, key = visit.kind == Kind.START, self._navigator.tokens.key(url)
        is_promised = visit.kind in REVISITS or visit.key in record.cards
        if is_action(url) or not (is_start or self._navigator.may_reach(url, visit, visit.kind)):
            is_listed = self._plan.leaves_to_another(url)
            self.note(request, Cause.DUPLICATE if is_listed else Cause.REDIRECTED)
        elif is_promised or self._plan.strategy == WATCH or record.reserve(key, visit.key):
            return True
        elif visit.kind == Kind.TARGET:
            record.carded.add(key)
        dead_ends.note_fruitless(record, asked_url(request), visit, "wasted")
        return False

    def note(self, request: Request, cause: Cause) -> None:
        url = asked_url(request)
        self._record.note(Problem(url, cause, self.promise(url, Visit.of(request))))

    def promise(self, url: str, visit: Visit) -> Promise | None:
        if visit.key in self._record.cards:
            return Promise.CARD
        if visit.kind == Kind.MAPPED and dead_ends.is_of_products(self._record, url):
            return Promise.SITEMAP
        return _PROMISES.get(visit.kind)

    def _may_change_language(self, url: str, visit: Visit) -> bool:
        """One other language is tried, where the start page's has no items."""
        state, locale = self._record.state, languages.locale_of(url)
        if not self._navigator.is_worth(url, visit):
            return False
        if state.fallback_locale is None:
            state.fallback_locale = locale
        return state.fallback_locale == locale
