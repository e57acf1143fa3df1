"""The item of a page's main product."""

from __future__ import annotations

from autoscrape.extraction.fields.product.availability import availability
from autoscrape.extraction.fields.product.brand import brand
from autoscrape.extraction.fields.product.category import category
from autoscrape.extraction.fields.product.currency import currency, main_sign
from autoscrape.extraction.fields.product.description import description
from autoscrape.extraction.fields.product.identifiers import gtin, sku
from autoscrape.extraction.fields.product.price import price
from autoscrape.extraction.fields.product.regular_price import regular_price
from autoscrape.extraction.fields.shared.image import image
from autoscrape.extraction.fields.shared.items import new_product, own_url, taught_values
from autoscrape.extraction.fields.shared.name import name
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.items import Product


def main_product(extractor: Extractor, certainty: float) -> list[Product]:
    elect, priced = extractor.elect, extractor.elect(price)
    if not (elect(name).winner or priced.winner):
        return []
    trust = priced.share if priced.winner else min(1 - sum(priced.shares.values()), 0.5)
    product = new_product(
        extractor,
        url=own_url(extractor.page),
        name=elect(name).value,
        price=priced.value,
        regular_price=elect(regular_price).value,
        currency=elect(currency, main_sign(extractor)).value if priced.winner else None,
        availability=availability(extractor),
        sku=elect(sku).value,
        gtin=elect(gtin).value,
        brand=elect(brand).value,
        image=elect(image, "shop").value,
        description=elect(description).value,
        category=elect(category).value,
        role="main",
        confidence=round(trust * certainty, 3),
        **taught_values(extractor, "product"),
    )
    return [product]
