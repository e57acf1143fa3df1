"""Which queued requests and redirects are still worth their download."""

from __future__ import annotations

from scrapy import Request

from autoscrape.crawling.links import cards, kinds, languages, pagers
from autoscrape.crawling.links.navigation import Navigator
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.problems import Cause, Problem, Promise
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.scheduling import guests
from autoscrape.crawling.strategies import WATCH
from autoscrape.crawling.visit import GUESSES, INDEXES, REVISITS, Kind, Place, Visit, asked_url
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.routes import as_query
from autoscrape.urls.site import Site

_PROMISES = {
    Kind.START: Promise.LIST,
    Kind.TARGET: Promise.CARD,
    Kind.SHOWN: Promise.CARD,
    Kind.NEXT: Promise.PAGER,
    Kind.KNOWN: Promise.HISTORY,
    Kind.CHECK: Promise.HISTORY,
}
_STAND_INS = 3  # So many other addresses are tried for a card whose own has failed.


class Admission:
    def __init__(self, plan: SitePlan, record: SiteRecord, navigator: Navigator) -> None:
        self._plan, self._record, self._navigator = plan, record, navigator
        self.stores: list[Site] = []  # These folders of the host have crawls of their own.

    def is_in_a_store(self, url: str) -> bool:
        return any(store.holds(url) for store in self.stores)

    def admit(self, url: str, visit: Visit) -> Visit | None:
        """Return the visit as it stands just before its download, or None if it is not wanted."""
        url, record = as_query(url), self._record
        if (visit.kind == Kind.START or self._plan.strategy.covers_site) and self.is_in_a_store(
            url
        ):
            return None if visit.kind != Kind.CUSTOM else visit
        is_carded = visit.key in record.carded
        if (
            is_carded
            and visit.kind in (*GUESSES, Kind.TARGET)
            and cards.is_a_tile(record, visit.key)
        ):
            place = visit.place or Place.DEEP
            return self._admit_guess(url, visit._replace(kind=Kind.LINK, place=place))
        if visit.kind in GUESSES and is_carded:
            is_exported = visit.key in record.kept or visit.key in record.twins
            if self._plan.strategy.exports_cards and is_exported:
                return None
            visit = visit.onward()._replace(kind=Kind.TARGET, is_guest=False)
            if twin := record.twins.get(visit.key):
                visit = visit._replace(kind=Kind.STAND_IN, stands_in_for=twin[0], url_kind=twin[1])
        if visit.kind in (*GUESSES, Kind.FOREIGN):
            return self._admit_guess(url, visit)
        if not self._is_wanted(url, visit):
            return None
        return visit._replace(is_guest=visit.is_guest and visit.kind in (Kind.NEXT, Kind.TRIAL))

    def _is_wanted(self, url: str, visit: Visit) -> bool:
        record = self._record
        if visit.kind in REVISITS:
            return visit.key not in record.product_pages
        if visit.kind == Kind.STAND_IN:
            tries = record.failed.get(visit.stands_in_for)
            if tries is not None and tries < _STAND_INS and visit.stands_in_for not in record.kept:
                record.failed[visit.stands_in_for] = tries + 1
                return True
            return bool(visit.url_kind) and not kinds.is_exhausted(record, visit.url_kind)
        if visit.kind == Kind.TRIAL:
            return pagers.may_try(record, visit)
        is_barren = visit.kind == Kind.NEXT and visit.url_kind  # Its list has brought nothing yet.
        return not (is_barren and kinds.is_exhausted(record, visit.url_kind))

    def _admit_guess(self, url: str, visit: Visit) -> Visit | None:
        record, state = self._record, self._record.state
        is_alias = visit.kind != Kind.SPARE and cards.names_a_known_product(record, url)
        kind = kinds.kind_of(Place.ALIAS if is_alias else visit.place, url)
        guests.note_guess(record, url, visit)
        if visit.kind == Kind.FOREIGN:
            is_wanted = self._may_change_language(url)
        elif visit.kind == Kind.SPARE:
            is_wanted = state.met < max(state.largest_count, 1)
        else:
            is_known = visit.key in record.product_pages
            is_wanted = not (is_known or languages.is_foreign_link(record, url, visit))
        if not is_wanted or kinds.is_exhausted(record, kind):
            del record.pages[visit.key]  # A card may yet lead there.
            record.tried.setdefault(visit.key, "")
            return None
        record.tried[visit.key] = "" if visit.kind == Kind.FOREIGN else url
        is_promised = visit.kind == Kind.MAPPED and kinds.is_of_products(record, url)
        is_safe = is_promised and languages.locale_of(url) == visit.locale
        is_guest = not (is_safe or state.session.is_needed)
        state.session.guests += is_guest
        return visit._replace(url_kind=kind, is_guest=is_guest)

    def cap_reached(self, is_retry: bool) -> Cause | None:
        state, plan = self._record.state, self._plan
        if state.found >= plan.max_items:
            return Cause.MAX_ITEMS
        return Cause.MAX_PAGES if state.requested >= plan.max_pages and not is_retry else None

    def may_redirect(self, request: Request) -> bool:
        url, visit, record = as_query(request.url), Visit.of(request), self._record
        if visit.kind in (*INDEXES, Kind.PROBE, Kind.CUSTOM):
            return True
        is_start, key = visit.kind == Kind.START, PageKey.of(url)
        is_promised = visit.kind in (*REVISITS, Kind.SHOWN) or visit.key in record.cards
        if is_action(url) or not (is_start or self._navigator.may_reach(url, visit, visit.kind)):
            is_listed = self._plan.leaves_to_another(url)
            self.note(request, Cause.DUPLICATE if is_listed else Cause.REDIRECTED)
        elif is_promised or self._plan.strategy == WATCH or record.reserve(key, visit.key):
            return True
        elif visit.kind == Kind.TARGET:
            record.carded.add(key)
        kinds.note_fruitless(record, visit, kinds.Outcome.ERROR)
        return False

    def note(self, request: Request, cause: Cause) -> None:
        url, visit = asked_url(request), Visit.of(request)
        if visit.kind not in (Kind.STAND_IN, Kind.TRIAL):  # What they were to mend stays noted.
            self._record.failed.setdefault(visit.key, 0)
            self._record.note(Problem(url, cause, self.promise(url, visit)))

    def promise(self, url: str, visit: Visit) -> Promise | None:
        if visit.key in self._record.cards and visit.kind not in (Kind.STAND_IN, *GUESSES):
            return Promise.CARD
        if visit.kind == Kind.MAPPED and kinds.is_of_products(self._record, url):
            return Promise.SITEMAP
        return _PROMISES.get(visit.kind)

    def _may_change_language(self, url: str) -> bool:
        """One other language is tried, where the start page's has no items."""
        state, locale = self._record.state, languages.locale_of(url)
        if state.met:
            return False
        if state.fallback_locale is None:
            state.fallback_locale = locale
        return state.fallback_locale == locale
