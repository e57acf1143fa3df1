"""The items of a page's cards."""

from __future__ import annotations

from typing import Any

from autoscrape.extraction.blocks.cards import Card
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.fields.listing.card_fields import (
    card_is_sold_out,
    card_regular_price,
    card_url,
)
from autoscrape.extraction.fields.listing.card_templates import read_card
from autoscrape.extraction.fields.listing.listed import listed_cards, related_cards
from autoscrape.extraction.fields.product.currency import currency
from autoscrape.extraction.fields.shared.image import first_picture
from autoscrape.extraction.fields.shared.items import new_product
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.items import Product


@memoized
def card_products(extractor: Extractor, role: str) -> list[Product]:
    """Each product once, though a page may hold both a grid view and a list view."""
    products: dict[Any, Product] = {}
    for card in listed_cards(extractor) if role == "listed" else related_cards(extractor):
        product = _card_product(extractor, card, role)
        if product.name:
            products.setdefault((product.url or product.price, product.name), product)
    return list(products.values())


def _card_product(extractor: Extractor, card: Card, role: str) -> Product:
    page = extractor.page
    card_name, paid, confidence = read_card(extractor, card, quickly=role == "related")
    return new_product(
        extractor,
        url=card_url(page, card.node),
        name=card_name,
        price=paid.amount.value if paid else None,
        regular_price=card_regular_price(page, card, paid.amount.value) if paid else None,
        currency=extractor.elect(currency, paid.amount.sign).value if paid else None,
        availability="OutOfStock" if card_is_sold_out(page, card) else None,
        image=first_picture(page, card.node),
        role=role,
        confidence=round(confidence, 3),
    )
