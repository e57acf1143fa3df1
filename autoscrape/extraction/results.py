"""From a page's elections to its items."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from autoscrape.extraction import urls
from autoscrape.extraction.fields import cards, identifiers
from autoscrape.extraction.fields.authors import authors
from autoscrape.extraction.fields.availability import availability
from autoscrape.extraction.fields.body import body
from autoscrape.extraction.fields.brand import brand
from autoscrape.extraction.fields.category import category
from autoscrape.extraction.fields.container import container
from autoscrape.extraction.fields.currency import currency, main_sign
from autoscrape.extraction.fields.description import description
from autoscrape.extraction.fields.image import first_picture, image
from autoscrape.extraction.fields.listed import listed_cards, related_cards
from autoscrape.extraction.fields.name import headline, name
from autoscrape.extraction.fields.next_page import next_page
from autoscrape.extraction.fields.page_type import PAGE_TYPES, page_type
from autoscrape.extraction.fields.precedents import judge_card
from autoscrape.extraction.fields.price import price
from autoscrape.extraction.fields.published import date_published
from autoscrape.extraction.fields.regular_price import regular_price
from autoscrape.extraction.fields.taught import taught
from autoscrape.extraction.lexicon import load_lexicon
from autoscrape.extraction.memory import collector_paused, remembered
from autoscrape.extraction.model import load_model
from autoscrape.extraction.page import Page
from autoscrape.extraction.parsing import parse
from autoscrape.extraction.repeats import Card
from autoscrape.extraction.tree import Tree
from autoscrape.extraction.voting import Reading
from autoscrape.items import Article, Product, _with_fields

FilePath = str | os.PathLike[str]


@dataclass
class Result:
    page_type: str
    items: list[Product | Article]
    next_page: str | None


def extract(
    html: str | bytes,
    url: str | None = None,
    page_type: str | None = None,
    model: FilePath | None = None,
    *,
    words: FilePath | None = None,
) -> Result:
    """The products or the article on a page.

    Pass `page_type` when you know it. `model` is a file from `autoscrape train`, and `words` a
    further word list. Raises `PageLimitError` for a page past the limits, `ModelError` for a
    bad model.
    """
    with collector_paused():
        return conclude(read(html, url, model, words), page_type)


def read(
    html: str | bytes, url: str | None, model: FilePath | None, words: FilePath | None
) -> Reading:
    lexicon = load_lexicon(os.fspath(words) if words else None)
    return Reading(Page(Tree(parse(html)), url, lexicon), load_model(model))


def conclude(reading: Reading, told: str | None = None) -> Result:
    kind = type_of(reading, told)
    items: list[Product | Article] = []
    if kind == "product":
        items = [*main_product(reading, told), *card_products(reading, "related")]
    elif kind == "listing":
        items = [*card_products(reading, "listed")]
    elif kind == "article":
        items = [*article(reading, told)]
    return Result(kind, items, reading.elect(next_page).value if kind == "listing" else None)


def type_of(reading: Reading, told: str | None) -> str:
    if told is not None and told not in PAGE_TYPES:
        raise ValueError(f"page_type must be one of {', '.join(PAGE_TYPES)}, not {told!r}")
    if told:
        return told
    kind: str = reading.elect(page_type).value or "other"
    # A page that shows nothing to name is no product or article, whatever its address suggests.
    return "other" if kind == "product" and not reading.elect(name).winner else kind


def _certainty(reading: Reading, told: str | None) -> float:
    return 1.0 if told else reading.elect(page_type).share


def _taught_values(reading: Reading, kind: str) -> dict[str, Any]:
    return {
        field: reading.elect(taught(field)).value for field in reading.model.taught_fields(kind)
    }


def _product(reading: Reading, **fields: Any) -> Product:
    kind, url = _with_fields(Product, reading.model.taught_fields("product")), reading.page.url
    product: Product = kind(**fields, page_url=url, site=urls.site_of(url))
    return product


def _own_url(page: Page) -> str | None:
    """The canonical URL, unless it points at another site or, carelessly, at the home page."""
    canonical = page.canonical(page.base)
    parts = urls.split(canonical)
    usable = urls.site_of(canonical) == urls.site_of(page.url) and (
        parts.path.strip("/") or parts.query
    )
    return canonical if usable else page.url


def main_product(reading: Reading, told: str | None) -> list[Product]:
    elect, priced = reading.elect, reading.elect(price)
    if not (elect(name).winner or priced.winner):
        return []
    trust = priced.share if priced.winner else min(1 - sum(priced.shares.values()), 0.5)
    product = _product(
        reading,
        url=_own_url(reading.page),
        name=elect(name).value,
        price=priced.value,
        regular_price=elect(regular_price).value,
        currency=elect(currency, main_sign(reading)).value if priced.winner else None,
        availability=availability(reading),
        sku=elect(identifiers.sku).value,
        gtin=elect(identifiers.gtin).value,
        brand=elect(brand).value,
        image=elect(image, "shop").value,
        description=elect(description).value,
        category=elect(category).value,
        role="main",
        confidence=round(trust * _certainty(reading, told), 3),
        **_taught_values(reading, "product"),
    )
    return [product]


@remembered
def card_products(reading: Reading, role: str) -> list[Product]:
    """Each product once, though a page may hold both a grid view and a list view."""
    products: dict[Any, Product] = {}
    for card in listed_cards(reading) if role == "listed" else related_cards(reading):
        product = _card_product(reading, card, role)
        if product.name:
            products.setdefault((product.url or product.price, product.name), product)
    return list(products.values())


def _card_product(reading: Reading, card: Card, role: str) -> Product:
    page = reading.page
    card_name, paid, confidence = judge_card(reading, card, quickly=role == "related")
    return _product(
        reading,
        url=cards.card_url(page, card.node),
        name=card_name,
        price=paid.amount.value if paid else None,
        regular_price=cards.card_regular_price(page, card, paid.amount.value) if paid else None,
        currency=reading.elect(currency, paid.amount.sign).value if paid else None,
        availability="OutOfStock" if cards.card_is_sold_out(page, card) else None,
        image=first_picture(page, card.node),
        role=role,
        confidence=round(confidence, 3),
    )


def article(reading: Reading, told: str | None) -> list[Article]:
    elect, text = reading.elect, body(reading)
    if not (text or elect(headline).winner):
        return []
    trust = elect(headline).share if elect(container).candidates else 0
    item = _with_fields(Article, reading.model.taught_fields("article"))(
        url=_own_url(reading.page),
        headline=elect(headline).value,
        body=text,
        date_published=elect(date_published).value,
        authors=elect(authors).value,
        image=elect(image, "news").value,
        confidence=round(trust * _certainty(reading, told), 3),
        site=urls.site_of(reading.page.url),
        **_taught_values(reading, "article"),
    )
    return [item]
