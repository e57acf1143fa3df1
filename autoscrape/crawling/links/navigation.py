"""From leads to visits: each page once, within its site and language."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator

from autoscrape.crawling.links import dead_ends, languages, page_links, places, switches
from autoscrape.crawling.links.subcategories import subcategories
from autoscrape.crawling.links.tokens import Tokens
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.visit import GUESSES, INDEXES, REVISITS, Kind, Lead, Visit
from autoscrape.extraction.blocks.cards import find_cards
from autoscrape.extraction.signals.card_links import card_url
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_meaning import without_referrals
from autoscrape.extraction.text.url_parameters import without_tracking
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_MAX_FRUITLESS_TURNS = 60  # So many pages of one list in a row may bring nothing new.


class Navigator:
    """Judges one site's links."""

    def __init__(self, plan: SitePlan, record: SiteRecord) -> None:
        self._plan, self._record = plan, record
        self.tokens = Tokens(record.state.tokens)

    def visits(self, leads: Iterable[Lead]) -> Iterator[tuple[str, Visit]]:
        """Yield the URL and the visit of each lead that is worth a request."""
        for url, parent, kind, key in leads:
            if kind not in INDEXES and not self.may_reach(url, parent, kind):
                continue
            if kind in GUESSES and languages.is_foreign_link(self._record, url, parent):
                kind = Kind.FOREIGN
            visit = parent._replace(kind=kind, key=key or self.tokens.key(url))
            is_new = kind in REVISITS or visit.key not in self._record.pages
            if is_new and self.is_worth(url, visit):
                yield without_tracking(url), visit

    def meet(self, targets: list[Lead]) -> bool:
        """Tell whether any target is news. One that waits as a guess is now sure."""
        if len(targets) == 1:  # A lone link cannot show whether a referral names its product.
            keys = [self.tokens.key(without_referrals(targets[0].url))]
        else:
            keys = [target.key or self.tokens.key(target.url) for target in targets]
        return sum(map(self._record.carded.add, keys)) > 0

    def may_reach(self, url: str, visit: Visit, kind: Kind) -> bool:
        """A shop may keep its product pages on a sibling host."""
        is_on_site = visit.scope.holds(url) or (
            kind == Kind.TARGET
            and visit.kind != Kind.TARGET
            and domain_of(url) == visit.scope.domain
        )
        plan = self._plan
        return is_on_site and plan.rules.permits(url) and not plan.leaves_to_another(url)

    def is_worth(self, url: str, visit: Visit) -> bool:
        """It is asked again just before the download, when most is known."""
        record = self._record
        if visit.kind == Kind.FOREIGN:
            return not (record.state.found or record.state.skipped)
        if visit.kind in REVISITS:
            return not (visit.key in record.product_pages or visit.key in record.carded)
        if visit.kind not in GUESSES:
            return True
        if switches.is_switched(record, url):
            return False
        url = self.tokens.removed(url)
        if visit.kind != Kind.MAPPED and any(
            form in record.product_pages for form in places.shorter_forms(url)
        ):
            return False
        is_foreign = languages.is_foreign_link(record, url, visit)
        return not (is_foreign or dead_ends.is_exhausted(record, url, visit))

    def turn_page(self, analysis: Analysis, visit: Visit, url: str | None) -> Iterator[Lead]:
        """Past its end a pager may go on forever, so stop where a page repeats another's cards."""
        items = analysis.result.items
        if not url or visit.fruitless_hops > (_MAX_FRUITLESS_TURNS if items else 1):
            return
        cards = sorted(f"{squash(getattr(i, 'name', '') or '')} {i.image}" for i in items)
        listed = PageKey.of_list(self.tokens.removed(url))
        grid = repr((listed.address, cards, PageKey.of_ids(listed.url).query))
        if not items or self._record.grids.add(hashlib.sha256(grid.encode()).hexdigest()[:20]):
            yield Lead(url, visit, Kind.NEXT)

    def explore(self, analysis: Analysis, visit: Visit, next_page: str | None) -> Iterator[Lead]:
        """Yield the links that are neither priced cards nor the pager's."""
        page, tokens = analysis.extractor.page, self.tokens
        here, page_type = tokens.removed(page.url or ""), analysis.result.page_type
        next_page = next_page and tokens.removed(next_page)
        cards = {card_url(page, c.node) for c in find_cards(page) if page.prices_in(c.node)}
        for link in page_links.page_links(page):
            if link.url in cards:
                continue
            link = link._replace(url=without_referrals(link.url))
            url = tokens.removed(link.url)
            if page_type == "listing" and (
                page_links.is_facet(page, link)
                or page_links.is_left_to_the_pager(url, here, next_page)
            ):
                continue
            if not (varied := switches.variation(url, here)):
                yield Lead(link.url, visit, Kind.LINK)
            elif switches.is_suspect(page, varied):
                switches.note(self._record, page, varied, page_type == "product")
                yield Lead(link.url, visit, Kind.SUSPECT)
            else:
                yield Lead(link.url, visit, Kind.VARIATION)

    def descend(self, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        page = analysis.extractor.page
        for url, is_sure in subcategories(page):
            category = "" if is_sure else PageKey.of_list(page.url)
            yield Lead(url, visit._replace(category=category), Kind.LINK)
