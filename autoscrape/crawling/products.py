"""The generic spider for shops."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from autoscrape._analysis import FROM_CARD, Analysis
from autoscrape._nested import Row
from autoscrape._sites import STRATEGIES
from autoscrape.crawling.choosing import identities, load_more, places
from autoscrape.crawling.choosing.exports import Harvest
from autoscrape.crawling.choosing.impostors import has_gone, says_missing
from autoscrape.crawling.choosing.navigation import card_key
from autoscrape.crawling.choosing.promises import counted_products
from autoscrape.crawling.feeds import Feeds
from autoscrape.crawling.frontier import StoreError
from autoscrape.crawling.queueing.failures import PASSING, cause_of, note_empty
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.visit import GUESSES, LINKS, TICKET, Lead, Visit
from autoscrape.crawling.watch import Watch, status_after
from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.fields.listing.card_links import card_url
from autoscrape.extraction.fields.listing.card_templates import read_card
from autoscrape.extraction.fields.shared.image import first_picture
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.monitoring.recorder import GONE_STATUSES


class ProductsSpider(SiteSpider):
    name = "products"
    strategies = (*STRATEGIES, "watch")

    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        self._watch = None
        if self.plan.strategy == "watch":
            self._watch = Watch(self.plan.entries, self.frontier, self._registry)
            crawler.settings.set("FEED_EXPORT_FIELDS", self._watch.columns, "addon")

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request:
        request = super().request(url, priority, meta)
        kind = Visit.of(request).kind
        # The page of a product that has gone may redirect anywhere.
        request.meta[FROM_CARD] = kind in ("target", "known") and "redirect_urls" not in meta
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
            if strategy == "cards":
                self._never_ask(url, key)
            elif not self.frontier.knows(key) and self._has_twin(analysis, card, key, visit):
                self._never_ask(url, key)
                self.frontier.claim(card_key(key), "a card")  # no news when it is shown again
            else:
                yield Lead(url, visit, "target", key)

    def _never_ask(self, url: str, key: str) -> None:
        self.frontier.claim(key, "a card")
        self.frontier.claim(url_identity(url), "a card")

    def _is_listed(self, analysis: Analysis) -> bool:
        return analysis.result.page_type == "listing"

    def _has_twin(self, analysis: Analysis, card: Card, key: str, visit: Visit) -> bool:
        """Whether the same card led to the same product under another category's path."""
        page = analysis.extractor.page
        name, paid, _ = read_card(analysis.extractor, card, not self._is_listed(analysis))
        looks = squash(name or ""), paid and paid.amount.value, first_picture(page, card.node)
        twins = f"twins {visit.site} {places.place_of(key, page.url)} {looks}"
        return bool(name) and not self.frontier.claim(twins, key)

    def next_page(self, analysis: Analysis) -> str | None:
        if not self._is_listed(analysis):
            return None
        return analysis.result.next_page or load_more.more_url(analysis.extractor.page)

    def explores(self, analysis: Analysis, visit: Visit) -> bool:
        if self.plan.of(visit.site).strategy != "cards":
            return super().explores(analysis, visit)
        if visit.kind != "start":
            return visit.kind in (*LINKS, "foreign")
        is_home = visit.key.partition("/")[2] in ("", f"{visit.locale}?") and visit.key[-1] == "?"
        return is_home or not self._is_listed(analysis)

    def _read_page(
        self, response: Response, analysis: Analysis | None, visit: Visit
    ) -> Iterator[Any]:
        assert response.request
        if self.revisits and analysis and visit.kind in ("known", "check", "start", "target"):
            self.revisits.note_fate(response.request, analysis)
        yield from self._known_products(visit)  # before a link to one can queue it as a guess
        if self._watch:
            yield from self._read_watched(self._watch, response, analysis, visit)
        elif visit.kind != "check":
            yield from super()._read_page(response, analysis, visit)

    def _known_products(self, visit: Visit) -> Iterator[Request]:
        """Only once the site has answered, so that a dead one is not asked for each."""
        if self.revisits and visit.kind == "start":
            yield from self.navigator.follow(self.revisits.leads(visit.site))

    def _read_watched(
        self, watch: Watch, response: Response, analysis: Analysis | None, visit: Visit
    ) -> Iterator[Row]:
        if analysis and has_gone(analysis, response.meta.get("redirect_urls", [])):
            return watch.rows(visit.key, "gone")
        products = watch.products_on(analysis) if analysis else []
        if self.revisits and analysis and products:
            self.revisits.remember(response, analysis, visit.site)
        self.frontier.count(visit.site, "taken", bool(products))
        return watch.answered(visit.key, response.url, products)

    def _read_unchanged(self, request: Request, visit: Visit) -> Iterator[Any]:
        products = self.revisits.unchanged(request) if self.revisits else []
        if not (self.revisits and products):
            return
        for variant in products[1:]:
            self.revisits.recorder.note(visit.site, vars(variant))
        sighting = identities.Sighting(products[0], products[0].sku or "", products[0].gtin or "")
        if self._watch:
            self.frontier.count(visit.site, "taken")
            yield from self._watch.answered(visit.key, request.url, products)
        elif identities.claim(self.frontier, visit.site, sighting, f"{request.meta[TICKET]} 0"):
            self.frontier.count(visit.site, "taken")
            yield from (product for product in products if product.role in self._registry.roles)

    def _note_harvest(
        self, response: Response, analysis: Analysis, visit: Visit, harvest: Harvest
    ) -> None:
        page, count = analysis.extractor.page, self.frontier.count
        if self.revisits and harvest.has_main:
            self.revisits.remember(response, analysis, visit.site)
        if self._is_listed(analysis) and self.plan.of(visit.site).strategy != "urls":
            cards = [draft.card.node for draft in analysis.result.drafts if draft.card]
            more = counted_products(page, cards) - count(visit.site, "counted", 0)
            count(visit.site, "counted", max(more, 0))
        elif (
            not (harvest.has_main or harvest.is_repeated or harvest.true_page or harvest.is_capped)
            and "main" in self._registry.roles
            and (visit.kind == "target" or says_missing(page))
        ):
            note_empty(self.frontier, page.url or "", visit)

    def _fail(self, failure: Failure) -> Iterator[Any]:
        yield from super()._fail(failure)
        request: Request = failure.request  # type: ignore[attr-defined]
        visit, cause = Visit.of(request), cause_of(failure.value)
        is_gone = getattr(getattr(failure.value, "response", None), "status", 0) in GONE_STATUSES
        if visit.kind == "probe" or cause in PASSING:
            return
        if self.revisits and is_gone and visit.kind not in GUESSES:
            asked = request.meta.get("redirect_urls", [request.url])[0]
            self.revisits.recorder.note_fate(visit.site, asked)
        if self._watch:
            with suppress(StoreError):
                yield from self._watch.rows(visit.key, "gone" if is_gone else status_after(cause))

    def _finish(self, reason: str) -> None:
        feeds = self.crawler.get_extension(Feeds)
        is_ours = not self.settings.get("REDIS_URL") or self.frontier.claim(
            "last rows", str(id(self))
        )
        if self._watch and feeds and reason != "shutdown" and is_ours:
            for row in self._watch.unanswered():
                feeds.item_scraped(row, self)
        super()._finish(reason)
