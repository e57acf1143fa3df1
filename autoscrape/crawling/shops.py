"""What a spider that follows links does on a shop."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from autoscrape.crawling.answer import Answer
from autoscrape.crawling.exporting import addresses, once, vouching
from autoscrape.crawling.exporting.list_counts import counted_products, note_shortfalls
from autoscrape.crawling.exporting.selection import Harvest
from autoscrape.crawling.inspection import Finding, own_product
from autoscrape.crawling.links import load_more
from autoscrape.crawling.links.cards import Cards
from autoscrape.crawling.nights import revisits
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.records.state import Owner
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl, Step
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.strategies import STRATEGIES
from autoscrape.crawling.visit import LINKS, Kind, Lead, Place, Visit
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey


class ShopSpider(SiteSpider):
    name = "products"
    strategies = (*STRATEGIES.values(),)
    reads_shops = True

    def roles(self, answer: Answer) -> list[str]:
        """Where a script shop's products have no pages, its cards are all that there is."""
        roles, analysis, strategy = (
            super().roles(answer),
            answer.analysis,
            answer.crawl.plan.strategy,
        )
        is_pageless = (
            analysis and analysis.is_rendered and not any(i.url for i in analysis.result.items)
        )
        return [*roles, "listed"] if strategy.exports_cards or is_pageless else roles

    def targets(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        strategy, record = crawl.plan.strategy, crawl.record
        teasers = self._explores(crawl, analysis, visit)
        for lead in Cards(record, analysis, visit, teasers).leads():
            if not strategy.exports_cards or lead.kind == Kind.LINK:
                yield lead
            elif lead.kind == Kind.TARGET:  # It is visited, unless some list exports its card.
                yield lead._replace(kind=Kind.MAPPED, parent=visit._replace(place=Place.SITEMAP))

    def extent(self, analysis: Analysis) -> tuple[int, int]:
        if not _is_listing(analysis):
            return 0, 0
        cards = [draft.card.node for draft in analysis.result.drafts if draft.card]
        later = sum(len(page.result.drafts) for page in analysis.later_pages)
        return len(cards) + later, counted_products(analysis.extractor.page, cards)

    def next_page(self, analysis: Analysis) -> str | None:
        if not _is_listing(analysis):
            return None
        return analysis.result.next_page or load_more.more_url(analysis.extractor.page)

    def _explores(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> bool:
        strategy = crawl.plan.strategy
        if not strategy.exports_cards:
            return strategy.explores
        if visit.kind != Kind.START:
            return visit.kind in (*LINKS, Kind.SHOWN, Kind.FOREIGN)
        path = visit.key.address.partition("/")[2]
        is_home = path in ("", visit.locale) and not visit.key.query
        return is_home or not _is_listing(analysis)

    async def parse_check(self, response: Response) -> None:
        """Read a known product's page only to learn whether it has gone."""
        if answer := await self._read(response):
            self._inspect(answer)

    async def _read(self, response: Response) -> Answer | None:
        answer = await super()._read(response)
        if not (answer and answer.analysis):
            return answer
        record = answer.crawl.record
        with answer.analysis.guard():
            vouching.vouch(record, answer.analysis, record.cards.get(answer.visit.key))
        if own_product(answer.analysis):
            await addresses.try_canonical(self.crawler, answer, answer.analysis.result.drafts[0])
        return answer

    def _last_steps(self, crawl: SiteCrawl, cut_by: Cause | None) -> list[Step]:
        def note_what_lists_lack() -> Iterable[Request]:
            note_shortfalls(crawl.record)
            return ()

        if cut_by:  # The report names the known products that there was no time for.
            return [lambda: self._revisits(crawl)] * (cut_by == Cause.TIME_LIMIT)
        steps = super()._last_steps(crawl, cut_by)
        return [*steps, lambda: self._revisits(crawl), note_what_lists_lack]

    def parse_cue(self, response: Response) -> Iterator[Request]:
        """Under a time limit, the products that no list has must not always be last."""
        return self._revisits(self.crawls[Visit.of(response.request).site])

    def _revisits(self, crawl: SiteCrawl) -> Iterator[Request]:
        """Known products come last, so that their cards can vouch for them."""
        if self.history:
            yield from self._follow(crawl, revisits.known_leads(self.history, crawl))

    def _from_start(self, answer: Answer) -> Iterator[Any]:
        crawl, state = answer.crawl, answer.crawl.record.state
        if self.history and not state.is_quick and revisits.has_tight_cap(self.history, crawl.plan):
            state.has_tight_cap = True
            yield from self._revisits(crawl)
        elif self.history and self.deadline.is_set and state.pages == 1:
            watched = crawl.navigator.visits(revisits.watched_leads(self.history, crawl.plan))
            yield from (request_for(self, url, visit) for url, visit in watched)
            if not state.is_quick:
                yield request_for(self, answer.response.url, answer.visit._replace(kind=Kind.CUE))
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
            return
        card = record.cards.get(answer.visit.key)
        if once.is_first(record, once.Find.of(found[0])._replace(marks=card and card.marks)):
            record.state.found += 1
            _note_owner(answer)
            yield from (product for product in found if product.role in self._registry.roles)
        _note_kept(answer)

    def _note_harvest(self, answer: Answer, analysis: Analysis, harvest: Harvest) -> None:
        crawl, state = answer.crawl, answer.crawl.record.state
        if self.unchanged and harvest.has_main:
            self.unchanged.remember(answer)
            _note_owner(answer)
        if harvest.has_own:
            _note_kept(answer)
        if _is_listing(analysis) and crawl.plan.strategy.follows_lists:
            state.largest_count = max(state.largest_count, self.extent(analysis)[1])


def _is_listing(analysis: Analysis) -> bool:
    return analysis.result.page_type == "listing"


def _note_owner(answer: Answer) -> None:
    page = PageKey.of_product(answer.response.url)
    answer.crawl.record.owners[answer.visit.key] = Owner(page, is_own=True)


def _note_kept(answer: Answer) -> None:
    """A card's promise is kept by its own page, or by another address of its product."""
    record, first = answer.crawl.record, PageKey(answer.visit.stands_in_for)
    record.kept.add(answer.visit.key)
    if (card := record.cards.get(first)) and record.kept.add(first):
        record.made_good.add(PageKey.of(card.url))
        if owner := record.owners.get(answer.visit.key):
            record.owners[first] = owner._replace(is_own=False)
