"""From leads to requests: each page once, within its site and language."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from zlib import crc32

from scrapy import Request

from autoscrape._analysis import Analysis
from autoscrape.crawling.choosing import dead_ends, identities, languages, links, places, switches
from autoscrape.crawling.choosing.subcategories import subcategories
from autoscrape.crawling.choosing.tokens import Tokens
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.visit import GUESSES, INDEXES, PRIORITIES, Lead, Visit
from autoscrape.extraction.blocks.cards import find_cards
from autoscrape.extraction.fields.listing.card_links import card_url
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.text.url_identity import without_tracking
from autoscrape.extraction.text.url_meaning import list_identity, without_referrals

_MAX_BARREN_TURNS = 60  # pages of one list in a row that bring nothing new
_SHUFFLE = 1000  # priorities, over which a sitemap's pages are spread

MakeRequest = Callable[[str, int, dict[str, Any]], Request]


class Navigator:
    def __init__(self, plan: Plan, frontier: Frontier, request: MakeRequest) -> None:
        self._plan, self._frontier, self._request = plan, frontier, request
        self.tokens: dict[str, Tokens] = defaultdict(Tokens)  # by site

    def follow(self, leads: Iterable[Lead]) -> Iterator[Request]:
        frontier = self._frontier
        for url, parent, kind, key in leads:
            key = key or self.tokens[parent.site].identity(url)
            if kind not in INDEXES and not self.may_reach(url, parent, kind):
                continue
            if kind in GUESSES and languages.is_foreign_link(frontier, url, parent):
                kind = "foreign"
            visit = parent._replace(kind=kind, key=key, failures=0, not_before=0)
            if not frontier.knows(key) and self.is_worth(url, visit):
                yield self._request(without_tracking(url), _priority(visit), visit.meta())

    def meet(self, targets: list[Lead]) -> bool:
        """Whether no earlier page led to one of them. One that waits as a guess is now sure."""
        are_new = []
        for url, parent, _, key in targets:
            if len(targets) == 1:  # a lone link cannot show whether a referral names its product
                url, key = without_referrals(url), ""
            key = key or self.tokens[parent.site].identity(url)
            are_new.append(self._frontier.claim(card_key(key), parent.key))
        return any(are_new)

    def may_reach(self, url: str, visit: Visit, kind: str) -> bool:
        """A shop may keep its product pages on a sibling host."""
        is_on_site = links.is_within(url, visit.scope) or (
            kind == "target"
            and visit.kind != "target"
            and site_of(url) == site_of(f"http://{visit.scope}")
        )
        return is_on_site and self._plan.of(visit.site).rules.permits(url)

    def is_worth(self, url: str, visit: Visit) -> bool:
        """Asked again just before the download, when most is known."""
        frontier = self._frontier
        if visit.kind == "foreign":
            return not frontier.count(visit.site, "taken", 0)
        if visit.kind == "check":
            return not identities.is_product_page(frontier, visit.site, visit.key[len("check ") :])
        if visit.kind not in GUESSES:
            return True
        if switches.is_switched(frontier, visit.site, url):
            return False
        url = self.tokens[visit.site].removed(url)
        if visit.kind != "mapped" and any(
            identities.is_product_page(frontier, visit.site, form)
            for form in places.shorter_forms(url)
        ):
            return False
        is_foreign = languages.is_foreign_link(frontier, url, visit)
        return not (is_foreign or dead_ends.is_exhausted(frontier, url, visit))

    def turn_page(self, analysis: Analysis, visit: Visit, url: str | None) -> Iterator[Lead]:
        """Not from a page that repeats another's cards: past its end, a pager may go on forever."""
        items = analysis.result.items
        if not url or visit.barren > (_MAX_BARREN_TURNS if items else 1):
            return
        cards = sorted(f"{squash(getattr(i, 'name', '') or '')} {i.image}" for i in items)
        listed = list_identity(self.tokens[visit.site].removed(url))
        digest = hashlib.sha256(repr((listed.partition("?")[0], cards, _ids(listed))).encode())
        if not items or self._frontier.claim(f"cards {digest.hexdigest()[:20]}", visit.key):
            yield Lead(url, visit, "next")

    def explore(self, analysis: Analysis, visit: Visit, next_page: str | None) -> Iterator[Lead]:
        """The links that are neither priced cards nor the pager's."""
        page, tokens = analysis.extractor.page, self.tokens[visit.site]
        here, page_type = tokens.removed(page.url or ""), analysis.result.page_type
        cards = {card_url(page, c.node) for c in find_cards(page) if page.prices_in(c.node)}
        for link in links.page_links(page):
            if link.url in cards:
                continue
            link = link._replace(url=without_referrals(link.url))
            url = tokens.removed(link.url)
            if page_type == "listing" and (
                links.is_facet(page, link)
                or links.is_left_to_the_pager(url, here, next_page and tokens.removed(next_page))
            ):
                continue
            if not (varied := switches.variation(url, here)):
                yield Lead(link.url, visit, "link")
            elif switches.is_suspect(page, varied):
                switches.note(self._frontier, visit.site, page, varied, page_type == "product")
                yield Lead(link.url, visit, "suspect")
            else:
                yield Lead(link.url, visit, "variation")

    def descend(self, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        page = analysis.extractor.page
        for url, is_sure in subcategories(page):
            parent = "" if is_sure else list_identity(page.url or "")
            yield Lead(url, visit._replace(parent=parent), "link")


def card_key(identity: str) -> str:
    """The frontier knows it once a card has led to that page."""
    return f"card {identity}"


def _ids(identity: str) -> str:
    return places.bare_identity(f"//{identity}").partition("?")[2]


def _priority(visit: Visit) -> int:
    if visit.kind == "mapped":  # sitemaps have no order, so a streak must be a fair sample
        return PRIORITIES["mapped"] - crc32(visit.key.partition("/")[2].encode()) % _SHUFFLE
    return PRIORITIES[visit.kind] - (visit.barren if visit.kind == "link" else 0)
