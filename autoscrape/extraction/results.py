"""From a page's elections to its items."""

from __future__ import annotations

from dataclasses import dataclass

from autoscrape.extraction.fields.article.item import article
from autoscrape.extraction.fields.listing.items import card_products
from autoscrape.extraction.fields.listing.next_page import next_page
from autoscrape.extraction.fields.page_type import PAGE_TYPES, page_type
from autoscrape.extraction.fields.product.item import main_product
from autoscrape.extraction.fields.shared.name import name
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.items import Article, Product


@dataclass
class Result:
    page_type: str
    items: list[Product | Article]
    next_page: str | None


def conclude(extractor: Extractor, told: str | None = None) -> Result:
    kind = type_of(extractor, told)
    certainty = 1.0 if told else extractor.elect(page_type).share
    items: list[Product | Article] = []
    if kind == "product":
        items = [*main_product(extractor, certainty), *card_products(extractor, "related")]
    elif kind == "listing":
        items = [*card_products(extractor, "listed")]
    elif kind == "article":
        items = [*article(extractor, certainty)]
    return Result(kind, items, extractor.elect(next_page).value if kind == "listing" else None)


def type_of(extractor: Extractor, told: str | None) -> str:
    if told is not None and told not in PAGE_TYPES:
        raise ValueError(f"page_type must be one of {', '.join(PAGE_TYPES)}, not {told!r}")
    if told:
        return told
    kind: str = extractor.elect(page_type).value or "other"
    # A page that shows nothing to name is no product or article, whatever its address suggests.
    return "other" if kind == "product" and not extractor.elect(name).winner else kind
