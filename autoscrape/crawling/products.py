"""The generic spider for shops."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling import revisits
from autoscrape.crawling.answer import Answer
from autoscrape.crawling.exporting import once
from autoscrape.crawling.exporting.list_counts import counted_products
from autoscrape.crawling.exporting.selection import Harvest
from autoscrape.crawling.inspection import Finding, own_product
from autoscrape.crawling.links import load_more, places
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import Shown
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.strategies import STRATEGIES, WATCH, Strategy
from autoscrape.crawling.visit import LINKS, Kind, Lead, Visit
from autoscrape.crawling.watch import WatchSpider
from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.fields.listing.card_templates import read_card
from autoscrape.extraction.fields.shared.image import first_picture
from autoscrape.extraction.signals.card_links import card_url
from autoscrape.extraction.text.normalising import squash
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_NO_VISIT = PageKey("a card")  # A page that is reserved for it is never requested.


class ProductsSpider(SiteSpider):
    name = "products"
    strategies = (*STRATEGIES.values(),)
    reads_shops = True

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Any:
        """A watch list has a spider of its own, which goes by this one's name."""
        inherited = {n: getattr(cls, n) for n in ("strategy", "start_urls") if hasattr(cls, n)}
        if (inherited | kwargs).get("strategy", "").strip().lower() == WATCH.name:
            return WatchSpider.from_crawler(crawler, *args, **inherited | kwargs)
        return super().from_crawler(crawler, *args, **kwargs)

    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        for crawl in self.crawls.values():
            crawl.last_requests = partial(self._revisits, crawl)

    def roles(self, answer: Answer) -> list[str]:
        roles = super().roles(answer)
        return [*roles, "listed"] if answer.crawl.plan.strategy.exports_cards else roles

    def targets(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        page, strategy, record = analysis.extractor.page, crawl.plan.strategy, crawl.record
        found = [d.card for d in analysis.result.drafts if d.card and _is_listing(analysis)]
        if strategy.explores:  # It also takes recommendations, and a home page's teasers.
            found += [card for card in find_cards(page) if page.prices_in(card.node)]
        cards = {url: card for card in found if (url := card_url(page, card.node))}
        keys = places.card_keys([*map(crawl.navigator.tokens.removed, cards)])
        for (url, card), key in zip(cards.items(), keys, strict=True):
            if not strategy.exports_cards:
                if key in record.pages or not _has_twin(record, analysis, card, key):
                    _note_card(record, analysis, card, key, url)
                    yield Lead(url, visit, Kind.TARGET, key)
                    continue
                record.carded.add(key)  # It is then no news when it is shown again.
            record.reserve(key, _NO_VISIT)
            record.reserve(PageKey.of(url), _NO_VISIT)

    def next_page(self, analysis: Analysis) -> str | None:
        if not _is_listing(analysis):
            return None
        return analysis.result.next_page or load_more.more_url(analysis.extractor.page)

    def explores(self, strategy: Strategy, analysis: Analysis, visit: Visit) -> bool:
        if not strategy.exports_cards:
            return strategy.explores
        if visit.kind != Kind.START:
            return visit.kind in (*LINKS, Kind.FOREIGN)
        path = visit.key.address.partition("/")[2]
        is_home = path in ("", visit.locale) and not visit.key.query
        return is_home or not _is_listing(analysis)

    async def parse_check(self, response: Response) -> None:
        """Read a known product's page only to learn whether it has gone."""
        if answer := await self._read(response):
            self._inspect(answer)

    def _revisits(self, crawl: SiteCrawl) -> Iterator[Request]:
        """Known products come last, so that their cards can vouch for them."""
        if self.history:
            yield from self._follow(crawl, revisits.known_leads(self.history, crawl))

    def _from_start(self, answer: Answer) -> Iterator[Any]:
        crawl = answer.crawl
        if self.history and revisits.has_tight_cap(self.history, crawl.plan):
            crawl.record.state.has_tight_cap = True
            yield from self._revisits(crawl)
        yield from super()._from_start(answer)

    def _from_page(self, answer: Answer) -> Iterator[Any]:
        if answer.response.status == 304:
            yield from self._from_unchanged(answer)
            return
        finding = self._inspect(answer)
        has_product = answer.analysis and own_product(answer.analysis)
        # A page that is not what it should be may still lead on, but its product is false.
        if finding == Finding.SOUND or not (has_product or finding == Finding.UNDECIDED):
            yield from super()._from_page(answer)

    def _from_unchanged(self, answer: Answer) -> Iterator[Any]:
        assert self.unchanged
        found, record = self.unchanged.products_or_check(answer), answer.crawl.record
        if isinstance(found, Request):
            yield found
        elif once.is_first(record, once.Find.of(found[0])):
            record.state.found += 1
            yield from (product for product in found if product.role in self._registry.roles)

    def _note_harvest(self, answer: Answer, analysis: Analysis, harvest: Harvest) -> None:
        crawl, page, state = answer.crawl, analysis.extractor.page, answer.crawl.record.state
        if self.unchanged and harvest.has_main:
            self.unchanged.remember(answer)
        if _is_listing(analysis) and crawl.plan.strategy.follows_lists:
            cards = [draft.card.node for draft in analysis.result.drafts if draft.card]
            state.largest_count = max(state.largest_count, counted_products(page, cards))


def _is_listing(analysis: Analysis) -> bool:
    return analysis.result.page_type == "listing"


def _note_card(record: SiteRecord, analysis: Analysis, card: Card, key: PageKey, url: str) -> None:
    if key not in record.cards:
        name, paid, _ = read_card(analysis.extractor, card, not _is_listing(analysis))
        record.cards[key] = Shown(name, f"{paid.amount.value:f}" if paid else None)
        if key in record.itemless:
            record.give_another_chance(key, url)


def _has_twin(record: SiteRecord, analysis: Analysis, card: Card, key: PageKey) -> bool:
    """Tell whether the same card led to the same product under another category's path."""
    page = analysis.extractor.page
    name, paid, _ = read_card(analysis.extractor, card, not _is_listing(analysis))
    looks = squash(name or ""), paid and paid.amount.value, first_picture(page, card.node)
    place = places.place_of(key, page.url)
    return bool(name) and record.card_looks.setdefault(f"{place} {looks}", key) != key
