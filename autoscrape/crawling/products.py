"""The generic spider for shops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling.base import Answer
from autoscrape.crawling.exporting import once
from autoscrape.crawling.exporting.false_pages import says_missing
from autoscrape.crawling.exporting.list_counts import counted_products
from autoscrape.crawling.exporting.selection import Harvest
from autoscrape.crawling.links import load_more, places
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.records.record import SiteRecord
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

    def roles(self, strategy: Strategy) -> list[str]:
        roles = super().roles(strategy)
        return [*roles, "listed"] if strategy.exports_cards else roles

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
        if (answer := await self._read(response)) and answer.analysis and self.revisits:
            self.revisits.note_whereabouts(answer.crawl, answer.request, answer.analysis)

    def _from_start(self, answer: Answer) -> Iterator[Any]:
        """Known products are queued once the site has answered, and before any link to them."""
        if self.revisits:
            yield from self._follow(answer.crawl, self.revisits.leads(answer.crawl))
        yield from super()._from_start(answer)

    def _from_promised(self, answer: Answer) -> Iterator[Any]:
        crawl, visit, request, response, analysis = answer
        if self.revisits and analysis:
            self.revisits.note_whereabouts(crawl, request, analysis)
        if analysis:
            yield from self._from_page(answer)
        elif self.revisits and response.status == 304:
            products = self.revisits.unchanged(crawl, request)
            if products and once.is_first(crawl.record, once.Find.of(products[0])):
                crawl.record.state.found += 1
                yield from (product for product in products if product.role in self._registry.roles)
        elif visit.kind == Kind.TARGET:
            crawl.admission.note(request, Cause.NO_ITEM)

    def _note_harvest(self, answer: Answer, analysis: Analysis, harvest: Harvest) -> None:
        crawl, page, state = answer.crawl, analysis.extractor.page, answer.crawl.record.state
        if self.revisits and harvest.has_main:
            self.revisits.remember(crawl, answer.response, analysis)
        if _is_listing(analysis) and crawl.plan.strategy.follows_lists:
            cards = [draft.card.node for draft in analysis.result.drafts if draft.card]
            state.largest_count = max(state.largest_count, counted_products(page, cards))
        elif (
            not (harvest.has_main or harvest.is_repeated or harvest.true_page or harvest.is_capped)
            and "main" in self._registry.roles
            and (answer.visit.kind == Kind.TARGET or says_missing(page))
        ):
            crawl.admission.note(answer.request, Cause.NO_ITEM)


def _is_listing(analysis: Analysis) -> bool:
    return analysis.result.page_type == "listing"


def _has_twin(record: SiteRecord, analysis: Analysis, card: Card, key: PageKey) -> bool:
    """Tell whether the same card led to the same product under another category's path."""
    page = analysis.extractor.page
    name, paid, _ = read_card(analysis.extractor, card, not _is_listing(analysis))
    looks = squash(name or ""), paid and paid.amount.value, first_picture(page, card.node)
    place = places.place_of(key, page.url)
    return bool(name) and record.card_looks.setdefault(f"{place} {looks}", key) != key
