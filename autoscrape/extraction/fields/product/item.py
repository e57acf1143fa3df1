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
from autoscrape.extraction.voting.extractor import Reading
from autoscrape.items import Product


def main_product(reading: Reading, certainty: float) -> list[Product]:
    elect, priced = reading.elect, reading.elect(price)
    if not (elect(name).winner or priced.winner):
        return []
    trust = priced.share if priced.winner else min(1 - sum(priced.shares.values()), 0.5)
    product = new_product(
        reading,
        url=own_url(reading.page),
        name=elect(name).value,
        price=priced.value,
        regular_price=elect(regular_price).value,
        currency=elect(currency, main_sign(reading)).value if priced.winner else None,
        availability=availability(reading),
        sku=elect(sku).value,
        gtin=elect(gtin).value,
        brand=elect(brand).value,
        image=elect(image, "shop").value,
        description=elect(description).value,
        category=elect(category).value,
        role="main",
        confidence=round(trust * certainty, 3),
        **taught_values(reading, "product"),
    )
    return [product]
