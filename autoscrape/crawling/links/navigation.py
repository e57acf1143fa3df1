"""From leads to visits: each page once, within its site and language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from autoscrape.crawling.links import kinds, languages, page_links, places
from autoscrape.crawling.links.page_links import Link
from autoscrape.crawling.links.subcategories import subcategories
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.visit import GUESSES, INDEXES, REVISITS, Kind, Lead, Place, Visit
from autoscrape.extraction.blocks.cards import find_cards
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.signals.card_links import card_url
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_meaning import may_act, without_referrals
from autoscrape.extraction.text.url_parameters import without_tracking
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_MAX_LABEL = 60


class Navigator:
    """Judges one site's links."""

    def __init__(self, plan: SitePlan, record: SiteRecord) -> None:
        self._plan, self._record = plan, record

    def visits(self, leads: Iterable[Lead]) -> Iterator[tuple[str, Visit]]:
        """Yield the URL and the visit of each lead to a page that no other visit has."""
        for url, parent, kind, key in leads:
            if kind not in INDEXES and not self.may_reach(url, parent, kind):
                continue
            if kind in GUESSES and languages.is_foreign_link(self._record, url, parent):
                kind = Kind.FOREIGN
            visit = parent._replace(kind=kind, key=key or PageKey.of(url))
            if kind in REVISITS or visit.key not in self._record.pages:
                yield without_tracking(url), visit

    def may_reach(self, url: str, visit: Visit, kind: Kind) -> bool:
        """A shop may keep its product pages on a sibling host."""
        is_on_site = visit.scope.holds(url) or (
            kind == Kind.TARGET and visit.kind != Kind.TARGET and visit.scope.names(url)
        )
        plan = self._plan
        return is_on_site and plan.rules.permits(url) and not plan.leaves_to_another(url)

    def explore(self, analysis: Analysis, visit: Visit, next_page: str | None) -> Iterator[Lead]:
        """Yield the links that are neither priced cards nor the pager's."""
        page, is_listing = analysis.extractor.page, analysis.result.page_type == "listing"
        cards = {card_url(page, c.node) for c in find_cards(page) if page.prices_in(c.node)}
        is_hub = analysis.result.page_type == "other" and visit.place == Place.MENU
        usual = Place.MENU if visit.kind in (Kind.START, Kind.FOREIGN) or is_hub else Place.DEEP
        for link in page_links.page_links(page, self._record.pages):
            url = without_referrals(link.url)
            if link.url in cards or PageKey.of(url) in self._record.pages:
                continue
            if is_listing and page_links.is_left_to_the_pager(url, page.url, next_page):
                continue
            label = squash(link.text)[:_MAX_LABEL]
            place = self._place_of(page, link, label) or usual
            is_odd = place == Place.TWIN or kinds.shape_of(url).startswith("?") or may_act(url)
            kind = Kind.SPARE if place == Place.SPARE else Kind.ODD if is_odd else Kind.LINK
            yield Lead(url, visit._replace(place=place, label=label), kind)

    def _place_of(self, page: Page, link: Link, label: str) -> Place | None:
        if link.is_spare or page_links.is_facet(page, link):
            return Place.SPARE
        key, plain = PageKey.of(link.url), places.without_tokens(link.url)
        if label and self._record.link_looks.setdefault(f"{label} {plain}", key) != key:
            return Place.TWIN
        return Place.FOOTER if page_links.is_in_footer(page, link) else None

    def descend(self, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        page = analysis.extractor.page
        for link, is_sure in subcategories(page):
            category, label = "" if is_sure else PageKey.of_list(page.url), squash(link.text)
            below = visit._replace(category=category, place=Place.MENU, label=label[:_MAX_LABEL])
            yield Lead(link.url, below, Kind.LINK)
