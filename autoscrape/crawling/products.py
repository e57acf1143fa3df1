"""The generic spider for shops."""

from __future__ import annotations

from collections.abc import Iterator

from autoscrape._analysis import Analysis, role_of
from autoscrape.crawling import links
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.visit import Visit
from autoscrape.extraction.blocks.cards import find_cards
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.listing.card_fields import card_url
from autoscrape.extraction.fields.page_type import page_type
from autoscrape.extraction.fields.product.offer_area import in_other_card, main_button
from autoscrape.extraction.fields.product.price import price
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.extraction.voting.extractor import Extractor

_BENEFIT_OF_DOUBT = 0.1


def _has_an_offer_of_its_own(extractor: Extractor) -> bool:
    """A clear price and a buy button, neither on another product's card."""
    election = extractor.elect(price)
    seen = election.best_seen()
    if seen is None or election.shares[seen.key] < 0.5:
        return False
    return main_button(extractor) != NOWHERE and not in_other_card(extractor, seen.node)


class ProductsSpider(SiteSpider):
    name = "products"
    strategies = (*SiteSpider.strategies, "cards")

    def prepare(self, analysis: Analysis, visit: Visit) -> None:
        """A card led here, which settles a doubt about whether the page is a product."""
        if visit.kind != "target":
            return
        election = analysis.extractor.elect(page_type)
        if election.value == "listing":
            is_product = _has_an_offer_of_its_own(analysis.extractor)
        else:
            is_product = election.shares["product"] > _BENEFIT_OF_DOUBT
        if is_product:
            analysis.page_type = "product"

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
