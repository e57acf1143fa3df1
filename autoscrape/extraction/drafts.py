"""A page's items, in two steps: a draft holds what emitting it needs, and the rest follows."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

from autoscrape.extraction.blocks.cards import Card
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.article.body import BODY
from autoscrape.extraction.fields.listing.card_templates import read_card
from autoscrape.extraction.fields.listing.listed import listed_cards, related_cards
from autoscrape.extraction.fields.product.currency import CURRENCY
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.registry import fields_of, taught_names
from autoscrape.extraction.fields.shared.definition import Holder
from autoscrape.extraction.fields.shared.image import IMAGE, first_picture
from autoscrape.extraction.fields.shared.name import HEADLINE, NAME
from autoscrape.extraction.fields.variants.definition import variants_of
from autoscrape.extraction.signals.card_links import card_url
from autoscrape.extraction.signals.lines import lines_of
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.wanted import Wanted, is_wanted
from autoscrape.items import Article, Product, _with_fields

_TRUST_WITHOUT_PRICE = 0.5
_VARIANTS_OWN = ("price", "regular_price", "availability", "sku", "gtin")
_OF_ONE_VARIANT = frozenset({*_VARIANTS_OWN, "mpn", "unit_price", "unit"})
_SCRIPTS = (".php", ".asp", ".aspx", ".jsp", ".cgi", ".do", ".cfm")
Item = Product | Article


@dataclass(eq=False)
class Draft:
    item: Item
    extractor: Extractor
    card: Card | None = None
    parent: Draft | None = None  # of a variant

    def complete(self, wanted: Wanted = None) -> Item:
        """Elect the wanted fields that are still empty."""
        item, extractor = self.item, self.extractor
        if self.parent:
            for name, value in vars(self.parent.complete(wanted)).items():
                if name not in _OF_ONE_VARIANT and getattr(item, name) is None:
                    setattr(item, name, value)
            return item
        holder: Holder = (
            "card" if self.card else "product" if isinstance(item, Product) else "article"
        )
        for field in fields_of(extractor.model, holder):
            is_late = field.attribute and not field.early and is_wanted(field.attribute, wanted)
            if is_late and getattr(item, field.attribute) is None:
                value = (
                    extractor.elect(field, self.card).value
                    if self.card
                    else field.value_on(extractor)
                )
                setattr(item, field.attribute, value)
        if isinstance(item, Product) and self.card:
            self._complete_price(item, self.card)
        return item

    def _complete_price(self, item: Product, card: Card) -> None:
        paid = read_card(self.extractor, card, item.role == "related").price
        if paid and item.currency is None:
            item.currency = self.extractor.elect(CURRENCY, paid.amount.sign).value
        if not paid or (item.regular_price or 0) <= paid.amount.value:
            item.regular_price = None


def draft_main_product(extractor: Extractor, certainty: float, wanted: Wanted) -> list[Draft]:
    priced = extractor.elect(PRICE)
    if not (extractor.elect(NAME).winner or priced.winner):
        return []
    trust = (
        priced.share
        if priced.winner
        else min(1 - sum(priced.shares.values()), _TRUST_WITHOUT_PRICE)
    )
    product = _product(extractor, "main", trust * certainty, url=_own_url(extractor.page))
    return [_with_early_fields(product, extractor, "product", wanted)]


def draft_variants(main: Draft) -> list[Draft]:
    product, drafts = main.item, []
    assert isinstance(product, Product)
    for variant in variants_of(main.extractor):
        values = {name: getattr(variant, name) for name in _VARIANTS_OWN}
        item = replace(
            product, **values, role="variant", variant=variant.name, parent_url=product.url
        )
        item.url, item.image = variant.url or product.url, variant.image or product.image
        drafts.append(Draft(item, main.extractor, parent=main))
    return drafts


def draft_cards(extractor: Extractor, role: Literal["listed", "related"]) -> list[Draft]:
    """Each product once, though a page may hold both a grid view and a list view."""
    page, drafts = extractor.page, dict[Hashable, Draft]()
    for card in listed_cards(extractor) if role == "listed" else related_cards(extractor):
        name, paid, confidence = read_card(extractor, card, role == "related")
        url, price = card_url(page, card.node), paid.amount.value if paid else None
        if name and (url or price, name) not in drafts:
            image = first_picture(page, card.node)
            item = _product(
                extractor, role, confidence, url=url, name=name, price=price, image=image
            )
            drafts[url or price, name] = Draft(item, extractor, card)
    return list(drafts.values())


def draft_article(extractor: Extractor, certainty: float) -> list[Draft]:
    headline = extractor.elect(HEADLINE)
    if not (headline.winner or BODY.value_on(extractor)):
        return []
    has_prose = any(line.weight for line in lines_of(extractor.page))
    article = _with_fields(Article, taught_names(extractor.model, "article"))(
        url=_own_url(extractor.page),
        confidence=round(headline.share * certainty if has_prose else 0.0, 3),
        site=extractor.site,
    )
    return [_with_early_fields(article, extractor, "article", None)]


def _with_early_fields(item: Item, extractor: Extractor, holder: Holder, wanted: Wanted) -> Draft:
    for field in fields_of(extractor.model, holder):
        if field.early and (field is not IMAGE or is_wanted("image", wanted)):
            setattr(item, field.attribute, field.value_on(extractor))
    return Draft(item, extractor)


def _product(extractor: Extractor, role: str, confidence: float, **values: object) -> Product:
    kind = _with_fields(Product, taught_names(extractor.model, "product"))
    origin = {"page_url": extractor.page.url, "site": extractor.site}
    product: Product = kind(role=role, confidence=round(confidence, 3), **origin, **values)
    return product


def _own_url(page: Page) -> str | None:
    """The canonical URL, unless it points at another site or, carelessly, at no one page."""
    canonical = page.canonical(page.base)
    parts = urls.split(canonical)
    is_bare_script = parts.path.endswith(_SCRIPTS) and urls.split(page.url).query
    is_specific = parts.query or (parts.path.strip("/") and not is_bare_script)
    return canonical if is_specific and domain_of(canonical) == domain_of(page.url) else page.url
