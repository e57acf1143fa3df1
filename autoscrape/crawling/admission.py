"""Which queued requests are still worth their download: caps, scope, refusals and dead ends."""

from __future__ import annotations

from collections import Counter

from scrapy import Request

from autoscrape.crawling import dead_ends, links
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.visit import INDEXES, TICKET, Visit
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.extraction.text.url_meaning import is_action

_MAX_REFUSALS_IN_A_ROW = 30


class Admission:
    def __init__(self, plan: Plan, frontier: Frontier) -> None:
        self._plan, self._frontier = plan, frontier
        self._refusals = Counter[str]()

    def note_answer(self, site: str) -> None:
        self._refusals[site] = 0

    def note_refusal(self, site: str) -> None:
        self._refusals[site] += 1

    def admits(self, request: Request) -> bool:
        """Asked just before a download, when most is known."""
        visit, count = Visit.of(request), self._frontier.count
        if count(visit.site, "taken", 0) >= self._plan.max_items:
            return False
        if self._refusals[visit.site] >= _MAX_REFUSALS_IN_A_ROW:
            return False
        if TICKET in request.meta:
            return "redirect_urls" not in request.meta or self._may_redirect(request.url, visit)
        if visit.kind in INDEXES:
            return count(visit.site, "requested", 0) < self._plan.max_pages
        is_a_guess = visit.kind in ("link", "mapped")
        if is_a_guess and dead_ends.is_exhausted(self._frontier, visit.site, request.url):
            return False
        return count(visit.site, "requested") <= self._plan.max_pages

    def _may_redirect(self, url: str, visit: Visit) -> bool:
        if visit.kind in INDEXES:
            return True
        is_start = visit.kind == "start"
        if is_action(url) or not (is_start or is_on_site(url, visit, visit.kind)):
            self._frontier.count(visit.site, "redirected")
            return False
        is_new = self._frontier.claim(url_identity(url), visit.key)
        if is_start and not is_new:
            self._frontier.count(visit.site, "duplicate")
        return is_new


def is_on_site(url: str, visit: Visit, kind: str) -> bool:
    """A shop may keep its product pages on a sibling host."""
    return links.is_within(url, visit.scope) or (
        kind == "target"
        and visit.kind != "target"
        and site_of(url) == site_of(f"http://{visit.scope}")
    )
