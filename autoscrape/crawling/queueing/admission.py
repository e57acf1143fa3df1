"""Which queued requests are still worth their download: caps, scope and dead ends."""

from __future__ import annotations

from scrapy import Request

from autoscrape._analysis import FROM_CARD
from autoscrape.crawling.choosing import dead_ends, languages
from autoscrape.crawling.choosing.navigation import Navigator, card_key
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.routes import as_query
from autoscrape.crawling.visit import GUESSES, INDEXES, TICKET, Visit
from autoscrape.extraction.text.url_meaning import is_action


class Admission:
    def __init__(self, plan: Plan, frontier: Frontier, navigator: Navigator) -> None:
        self._plan, self._frontier, self._navigator = plan, frontier, navigator

    def is_wanted(self, request: Request) -> bool:
        visit, url, frontier = Visit.of(request), as_query(request.url), self._frontier
        if visit.kind == "probe":
            return True
        if visit.kind == "foreign" and not self._may_change_language(url, visit):
            return False
        if TICKET in request.meta:
            return "redirect_urls" not in request.meta or self._may_redirect(request, visit)
        if visit.kind in GUESSES and frontier.knows(card_key(visit.key)):
            request.meta.update(visit._replace(kind="target").meta() | {FROM_CARD: True})
            return True
        if not self._navigator.is_worth(url, visit):
            frontier.forget(visit.key)  # a card may yet lead there
            return False
        if visit.kind in ("start", "check"):
            return True
        # A token may have come to light since the request was queued.
        key = self._navigator.tokens[visit.site].identity(f"//{visit.key}")
        return frontier.claim(key, visit.key)

    def cap_reached(self, request: Request) -> str | None:
        """The name of the cap that keeps it back. If there is none, the request is counted."""
        site = Visit.of(request).site
        plan, count = self._plan.of(site), self._frontier.count
        if count(site, "taken", 0) >= plan.max_items:
            return "max_items"
        if TICKET not in request.meta:
            if count(site, "requested", 0) >= plan.max_pages:
                return "max_pages"
            count(site, "requested")
        return None

    def _may_change_language(self, url: str, visit: Visit) -> bool:
        """To one other, where the start page's has no items."""
        is_worth = self._navigator.is_worth(url, visit)
        return is_worth and self._frontier.claim(f"language {visit.site}", languages.locale_of(url))

    def _may_redirect(self, request: Request, visit: Visit) -> bool:
        url, frontier = as_query(request.url), self._frontier
        if visit.kind in INDEXES:
            return True
        is_watched = self._plan.of(visit.site).strategy == "watch"
        is_start, key = visit.kind == "start", self._navigator.tokens[visit.site].identity(url)
        if is_action(url) or not (is_start or self._navigator.may_reach(url, visit, visit.kind)):
            frontier.count(visit.site, "redirected")
        elif frontier.claim(key, visit.key) or is_watched or visit.kind in ("known", "check"):
            return True
        elif is_start:
            frontier.count(visit.site, "duplicate")
        elif visit.kind == "target":
            frontier.claim(card_key(key), "")
        dead_ends.note_barren(frontier, request.meta["redirect_urls"][0], visit, "wasted")
        return False
