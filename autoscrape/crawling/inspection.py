"""Whether a page shows the product that a card, the history or the user's list promised.

A page that does not is asked for again at the end. By then it is known whether other products'
addresses gave the same page, which makes it a notice in any language.
"""

from __future__ import annotations

from decimal import Decimal
from enum import Enum, auto

from autoscrape.catalogue.identifiers import names_agree
from autoscrape.crawling.answer import Answer
from autoscrape.crawling.exporting import false_pages, vouching
from autoscrape.crawling.links import cards
from autoscrape.crawling.plan import digest
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.records.state import SeenCard, Shown
from autoscrape.crawling.visit import REVISITS, Kind, asked_url
from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_PERMANENT = (301, 308)
_KEPT = 20  # So many addresses of one look are enough to know it again.
_LAST_LOOK = 2  # A page that differs each time is not asked for more often.
_SECOND_LOOKS = 10  # So many pages that contradict their cards get one, and then one in so many.
_EARLY = 2  # Later pages know from these which heading is the template's.
_TRUST_IN_DOUBT = 0.5


class Finding(Enum):
    SOUND = auto()  # The page can be taken as it is.
    GONE = auto()
    NO_PRODUCT = auto()
    UNDECIDED = auto()  # Its request stays in the queue.


class Inspection:
    """Inspects one page, and notes the outcome in its site's record."""

    def __init__(self, answer: Answer, known: Shown | None) -> None:
        """`known` is what the history last saw at the address."""
        self._crawl, self._visit, self._request, self._response, self._analysis = answer
        self._record = self._crawl.record
        seen = map(self._record.cards.get, (self._visit.key, PageKey(self._visit.stands_in_for)))
        self._card = next(filter(None, seen), None)
        shown = self._card and Shown(self._card.name, self._card.price)
        self._promise = shown if shown and shown.name else known or shown
        self._is_known = known is not None
        self._product = self._analysis and own_product(self._analysis)
        self._asked = PageKey.of(asked_url(self._request))
        self._landing = PageKey.of(self._response.url)
        reasons = self._request.meta.get("redirect_reasons", ())
        self._is_moved = bool(reasons) and self._asked != self._landing
        self._is_moved_for_good = self._is_moved and all(r in _PERMANENT for r in reasons)

    def finding(self) -> Finding:
        analysis, product = self._analysis, self._product
        if product and (
            self._keeps_promise(product) or (self._is_moved_for_good and product.price)
        ):
            return self._accept(product)
        if self._visit.kind == Kind.STAND_IN:
            return Finding.NO_PRODUCT
        if not self._is_promised():
            return self._without_promise()
        if not analysis or (not product and self._record.has_problem(asked_url(self._request))):
            return self._reject(Cause.NO_ITEM)
        is_hub = not product and false_pages.is_hub(analysis)
        if false_pages.has_gone(analysis) or (is_hub and self._is_moved_for_good):
            self._record.gone.add(self._asked)
            self._reject(Cause.NO_ITEM)
            return Finding.GONE
        if self._awaits_others(analysis):
            return Finding.UNDECIDED
        if self._is_moved:
            return self._reject(Cause.REDIRECTED)
        if product and (product.price or not (self._promise and self._promise.price)):
            return self._doubt(product) if self._card else Finding.SOUND  # It is another product.
        if self._card and not self._is_known and (is_hub or not self._card.price):
            return Finding.SOUND  # The card stands for a range of products, or offers none.
        return self._reject(Cause.NO_ITEM)

    def _keeps_promise(self, product: Product) -> bool:
        if not (promise := self._promise) or not promise.name:
            return True
        is_same_price = promise.price is not None and Decimal(promise.price) == product.price
        return is_same_price or names_agree(promise.name, product.name)

    def _is_promised(self) -> bool:
        is_listing = self._analysis and self._analysis.result.page_type == "listing"
        if self._is_known or not self._crawl.plan.strategy.follows_lists:
            return True
        if self._product and self._is_moved and cards.leads_to_lists(self._record, self._asked.url):
            return False  # A category of one product may redirect to it.
        if is_listing and not (self._card and self._card.price):  # A tile leads to its category.
            return False
        is_article = self._analysis and self._analysis.result.page_type == "article"
        is_teaser = self._card and self._visit.key not in self._record.listed
        if (is_teaser and is_article) or cards.leads_to_lists(self._record, self._response.url):
            return self._is_moved
        return self._card is not None or self._visit.kind in (Kind.TARGET, *REVISITS)

    def _without_promise(self) -> Finding:
        analysis = self._analysis
        if analysis and false_pages.says_missing(analysis):
            self._crawl.admission.note(self._request, Cause.NO_ITEM)
        self._record.itemless.add(self._visit.key)
        return Finding.SOUND

    def _accept(self, product: Product) -> Finding:
        if self._is_moved_for_good:
            self._record.moved[self._asked] = self._landing
        if self._card and not self._keeps_promise(product):
            self._crawl.admission.note(self._request, Cause.REDIRECTED)
        elif self._card and self._analysis:
            return self._compare(self._analysis, product, self._card)
        return Finding.SOUND

    def _compare(self, analysis: Analysis, product: Product, card: SeenCard) -> Finding:
        """By the second look, other pages have shown which names and amounts are the template's."""
        state, is_contradicted = self._record.state, vouching.contradicts(analysis, card)
        is_misnamed = state.found < _EARLY and vouching.prefers_another_name(analysis, card)
        may_look = state.second_looks < _SECOND_LOOKS + state.found / _SECOND_LOOKS
        is_first_look = not self._crawl.failures_of(self._request)
        if (is_contradicted or is_misnamed) and may_look and is_first_look:
            state.second_looks += 1
            self._crawl.retry(self._request, 0)
            return Finding.UNDECIDED
        return self._doubt(product) if is_contradicted else Finding.SOUND

    def _doubt(self, product: Product) -> Finding:
        if self._card and self._card.listed_prices:
            product.confidence = round((product.confidence or 0) * _TRUST_IN_DOUBT, 3)
            self._crawl.admission.note(self._request, Cause.CONTRADICTED)
        return Finding.SOUND

    def _reject(self, cause: Cause) -> Finding:
        self._crawl.admission.note(self._request, cause)
        if not self._card:
            self._record.itemless.add(self._visit.key)
        return Finding.NO_PRODUCT

    def _awaits_others(self, analysis: Analysis) -> bool:
        """Keep the request for a second look, or for a later run if the page is a notice."""
        look, crawl = _look_of(analysis), self._crawl
        earlier = self._record.looks.get(look) or {}
        # One product may have several addresses, so the promises must differ.
        promised = earlier | {self._asked: (self._promise and self._promise.name) or self._asked}
        if len({*promised.values()}) >= (2 if self._product else 3):
            self._record.looks[look] = dict([*promised.items()][:_KEPT])
            crawl.leave(self._request, Cause.NOTICE)
            return True
        if self._asked in earlier or crawl.failures_of(self._request) >= _LAST_LOOK:
            return False
        self._record.looks[look] = promised
        crawl.retry(self._request, 0)
        return True


def own_product(analysis: Analysis) -> Product | None:
    item = vouching.product_of(analysis)
    if not item or false_pages.offers_nothing(analysis, item):
        return None
    return None if false_pages.says_missing(analysis) else item


def _look_of(analysis: Analysis) -> str:
    """A notice may quote the address or the time, so only its items or its headings count."""
    page, items = analysis.extractor.page, analysis.result.items
    offers = [(item.name, item.price) for item in items if isinstance(item, Product)]
    if offers and analysis.result.page_type == "product":
        return digest(offers[0])
    return digest(offers or [page.title, *map(page.tree.text_of, page.tree.by_tag["h1"][:2])])
