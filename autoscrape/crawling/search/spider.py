"""The spider that asks each shop's own search, and visits only the results that may match."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import TextResponse

from autoscrape.comparing.wanted import Wanted, queries_for
from autoscrape.crawling.answer import Answer
from autoscrape.crawling.inspection import own_product
from autoscrape.crawling.links import kinds
from autoscrape.crawling.links.cards import Cards
from autoscrape.crawling.links.page_links import page_links
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.search.forms import Search, searches_on
from autoscrape.crawling.shops import ShopSpider
from autoscrape.crawling.strategies import SEARCH
from autoscrape.crawling.visit import Kind, Lead, Visit
from autoscrape.extraction.fields.product.identifiers import GTIN
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import (
    is_identifying,
    is_language,
    is_rearranging,
    is_routing,
)
from autoscrape.extraction.text.url_parameters import without_parameters
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_FORM_DATA = {"Content-Type": "application/x-www-form-urlencoded"}
_FEW_RESULTS = 3  # A shop that finds so few for a code knows it, though their names lack it.


class SearchSpider(ShopSpider):
    """Where a shop cannot be searched, it browses the shop's lists and sitemaps instead."""

    strategies = (SEARCH,)

    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        self._products, self._wanted = self.plan.wanted, Wanted(self.plan.wanted)

    def _from_start(self, answer: Answer) -> Iterator[Any]:
        crawl, visit, _, response, analysis = answer
        state = crawl.record.state
        if analysis and isinstance(response, TextResponse) and not state.is_browsing:
            found = searches_on(analysis.extractor.page, response.selector.root, response.encoding)
            state.search = next(([*s] for s in found if visit.scope.holds(s.url)), [])
            state.is_browsing = not state.search
        state.skipped += bool(analysis and state.is_browsing)
        yield from super()._from_start(answer)
        for number in range(len(self._products)) if state.search else ():
            yield from self._ask(crawl, visit.onward()._replace(wanted=number))

    def _ask(self, crawl: SiteCrawl, visit: Visit) -> Iterator[Request]:
        """Ask with the product's next words, unless it has no more."""
        queries = queries_for(self._products[visit.wanted], is_typed=len(self._products) == 1)
        if visit.tries < len(queries) and not crawl.record.state.is_browsing:
            url, body = Search(*crawl.record.state.search).request(queries[visit.tries])
            key = PageKey(f"{PageKey.of(url)}#{visit.wanted} {visit.tries}")
            visit = visit._replace(kind=Kind.SEARCH, key=key, label=queries[visit.tries])
            request = request_for(self, url, visit._replace(is_guest=False))
            yield request.replace(method="POST", body=body, headers=_FORM_DATA) if body else request

    def _from_page(self, answer: Answer) -> Iterator[Any]:
        crawl, visit, *_, analysis = answer
        if visit.kind != Kind.SEARCH or (analysis and own_product(analysis)):
            yield from super()._from_page(answer)  # A search for a code may lead right to it.
        if visit.kind != Kind.SEARCH or not analysis:
            return
        crawl.record.state.skipped += 1  # A shop that does not sell the product is no failure.
        onward = visit.onward()._replace(wanted=visit.wanted, tries=visit.tries + 1)
        results = [*self._results(crawl, analysis, visit)]
        yield from self._follow(crawl, (Lead(url, onward, Kind.TARGET) for url in results))
        if results and (next_page := self.next_page(analysis)):
            last = onward._replace(tries=len(queries_for(self._products[visit.wanted], True)) + 1)
            yield from self._follow(crawl, [Lead(next_page, last, Kind.SEARCH)])
        elif not (results or self._shows_a_wanted_product(analysis)):
            yield from self._ask(crawl, onward)

    def _results(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterator[str]:
        """Results may be too few for a grid, so plain links count by their words."""
        product, page = self._products[visit.wanted], analysis.extractor.page
        cards = {i.url: vars(i).get("name") or "" for i in analysis.result.items if i.url}
        is_known = visit.label in (product.gtin, product.mpn) and len(cards) <= _FEW_RESULTS
        chosen = [
            url for url, name in cards.items() if is_known or self._wanted.may_be(name, product)
        ]
        if analysis.result.page_type != "listing" or not cards:
            links = (
                link for link in page_links(page) if not link.is_spare and link.url not in cards
            )
            chosen += [link.url for link in links if self._wanted.may_be(link.text, product)][
                : _FEW_RESULTS * 2
            ]
        for lead in Cards(crawl.record, analysis, visit.onward(), teasers=False).leads():
            if lead.url not in chosen and lead.key:
                del crawl.record.cards[lead.key]
        asked = urls.query_of(page.url)

        def is_of_the_search(name: str, value: str) -> bool:
            is_needed = is_routing(name, value) or is_identifying(name) or is_language(name)
            return not is_needed and (asked.get(name) == value or is_rearranging(name))

        plain = (without_parameters(url, is_of_the_search) for url in chosen)
        yield from (url for url in plain if PageKey.of(url) != PageKey.of(page.url))

    def _after_failure(
        self, crawl: SiteCrawl, request: Request, cause: Cause, is_gone: bool
    ) -> Iterator[Request]:
        visit, state = Visit.of(request), crawl.record.state
        yield from super()._after_failure(crawl, request, cause, is_gone)
        if visit.kind == Kind.SEARCH and not (state.is_browsing or state.skipped):
            state.is_browsing, state.search = True, []
            yield from (r.replace(dont_filter=True) for r in self._start_requests(crawl))

    def roles(self, answer: Answer) -> list[str]:
        is_chosen = answer.visit.kind == Kind.TARGET and not answer.crawl.record.state.is_browsing
        is_wanted = answer.analysis and self._shows_a_wanted_product(answer.analysis)
        has_a_card = is_chosen and answer.visit.key in answer.crawl.record.cards
        return super().roles(answer) if is_wanted or has_a_card else []

    def _shows_a_wanted_product(self, analysis: Analysis) -> bool:
        if not (product := own_product(analysis)):
            return False
        return self._wanted.may_be(f"{product.name} {analysis.extractor.elect(GTIN).value or ''}")

    def targets(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        for lead in Cards(crawl.record, analysis, visit, crawl.record.state.is_browsing).leads():
            card = crawl.record.cards.get(lead.key or PageKey())
            is_wanted = card and self._wanted.may_be(f"{card.name or ''} {_words_in(lead.url)}")
            yield lead if is_wanted or lead.kind != Kind.TARGET else lead._replace(url="")

    def _follow(self, crawl: SiteCrawl, leads: Iterable[Lead]) -> Iterator[Request]:
        return super()._follow(crawl, (lead for lead in leads if self._is_worth(crawl, lead)))

    def _is_worth(self, crawl: SiteCrawl, lead: Lead) -> bool:
        """A card that is not wanted has no URL here. It still counts as news for its list."""
        if lead.kind in (Kind.NEXT, Kind.TRIAL):
            return crawl.record.state.is_browsing
        if lead.kind in (Kind.LINK, Kind.ODD, Kind.SPARE, Kind.MAPPED):
            is_named = self._wanted.may_be(f"{lead.parent.label} {_words_in(lead.url)}")
            is_a_product = PageKey.of(lead.url) in crawl.record.carded or lead.kind == Kind.MAPPED
            return is_named or not (is_a_product or kinds.is_of_products(crawl.record, lead.url))
        return bool(lead.url)

    def _explores(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> bool:
        return crawl.record.state.is_browsing and visit.kind != Kind.TARGET

    def extent(self, analysis: Analysis) -> tuple[int, int]:
        """A list's count promises nothing here."""
        return super().extent(analysis)[0], 0

    def _revisits(self, crawl: SiteCrawl) -> Iterator[Request]:
        return iter(())


def _words_in(url: str) -> str:
    return unquote(url.partition("//")[2].partition("/")[2]).replace("_", " ")
