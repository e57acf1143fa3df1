"""The generic spider for shops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scrapy import Request

from autoscrape._analysis import FROM_CARD, Analysis, role_of
from autoscrape.crawling import links
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.visit import Visit
from autoscrape.extraction.blocks.cards import find_cards
from autoscrape.extraction.fields.listing.card_links import card_url
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import url_identity


class ProductsSpider(SiteSpider):
    name = "products"
    strategies = (*SiteSpider.strategies, "cards")

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request:
        request = super().request(url, priority, meta)
        request.meta[FROM_CARD] = Visit.of(request).kind == "target"
        return request

    def roles(self) -> list[str]:
        return [*super().roles(), *["listed"] * (self.plan.strategy == "cards")]

    def targets(self, analysis: Analysis) -> Iterator[tuple[str, str]]:
        page, strategy = analysis.extractor.page, self.plan.strategy
        found = [item.url for item in analysis.result.items if role_of(item) == "listed"]
        if strategy != "category":  # also recommendations, and a home page's teasers
            found += [
                card_url(page, card.node) for card in find_cards(page) if page.prices_in(card.node)
            ]
        cards = [url for url in dict.fromkeys(found) if url]
        # Where paths tell the cards apart, other parameters only say where the click came from.
        bare, whole = set(map(links.bare_identity, cards)), set(map(url_identity, cards))
        by_path = len(bare) == len(whole) > 1
        for url in cards:
            key = links.bare_identity(url) if by_path else url_identity(url)
            if strategy == "cards":
                self.frontier.claim(key, "a card")
                self.frontier.claim(url_identity(url), "a card")
            else:
                yield url, key

    def explores(self, analysis: Analysis, visit: Visit) -> bool:
        if self.plan.strategy != "cards":
            return super().explores(analysis, visit)
        is_home = not urls.split(analysis.extractor.page.url).path.strip("/")
        return visit.kind == "link" or (
            visit.kind == "start" and (is_home or analysis.result.page_type != "listing")
        )
