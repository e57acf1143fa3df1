"""The generic spider for shops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scrapy import Request

from autoscrape._analysis import FROM_CARD, Analysis
from autoscrape._sites import STRATEGIES
from autoscrape.crawling.choosing import load_more, places
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.visit import Lead, Visit
from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.fields.listing.card_links import card_url
from autoscrape.extraction.fields.listing.card_templates import read_card
from autoscrape.extraction.fields.shared.image import first_picture
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_identity import url_identity


class ProductsSpider(SiteSpider):
    name = "products"
    strategies = STRATEGIES

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request:
        request = super().request(url, priority, meta)
        kind = Visit.of(request).kind
        # The page of a product that has gone may redirect anywhere.
        request.meta[FROM_CARD] = kind == "target" and "redirect_urls" not in meta
        request.meta[load_more.TURNS_PAGE] = kind == "next"
        return request

    def roles(self, strategy: str) -> list[str]:
        return [*super().roles(strategy), *["listed"] * (strategy == "cards")]

    def targets(self, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        page, strategy = analysis.extractor.page, self.plan.of(visit.site).strategy
        found = [d.card for d in analysis.result.drafts if d.card and self._is_listed(analysis)]
        if strategy != "category":  # also recommendations, and a home page's teasers
            found += [card for card in find_cards(page) if page.prices_in(card.node)]
        cards = {url: card for card in found if (url := card_url(page, card.node))}
        plain = list(map(self.navigator.tokens[visit.site].removed, cards))
        for (url, card), key in zip(cards.items(), places.card_identities(plain), strict=True):
            is_new = not self.frontier.knows(key)
            if strategy == "cards" or (is_new and self._has_twin(analysis, card, key, visit)):
                self.frontier.claim(key, "a card")
                self.frontier.claim(url_identity(url), "a card")
            else:
                yield Lead(url, visit, "target", key)

    def _is_listed(self, analysis: Analysis) -> bool:
        return analysis.result.page_type == "listing"

    def _has_twin(self, analysis: Analysis, card: Card, key: str, visit: Visit) -> bool:
        """Whether the same card led to the same product under another category's path."""
        page = analysis.extractor.page
        name, paid, _ = read_card(analysis.extractor, card, not self._is_listed(analysis))
        looks = squash(name or ""), paid and paid.amount.value, first_picture(page, card.node)
        twins = f"twins {visit.scope} {places.place_of(key, page.url)} {looks}"
        return bool(name) and not self.frontier.claim(twins, key)

    def next_page(self, analysis: Analysis) -> str | None:
        if not self._is_listed(analysis):
            return None
        return analysis.result.next_page or load_more.more_url(analysis.extractor.page)

    def explores(self, analysis: Analysis, visit: Visit) -> bool:
        if self.plan.of(visit.site).strategy != "cards":
            return super().explores(analysis, visit)
        if visit.kind != "start":
            return visit.kind in ("link", "variation", "foreign")
        is_home = visit.key.partition("/")[2] in ("", f"{visit.locale}?") and visit.key[-1] == "?"
        return is_home or not self._is_listed(analysis)
