"""What one source says of the variants."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text.normalising import tokens

MAX_VARIANTS = 2500
_STOCK = {"sold_out": "OutOfStock", "preorder": "PreOrder", "in_stock": "InStock"}


@dataclass
class Variant:
    name: str | None = None  # its option values
    price: Decimal | None = None
    regular_price: Decimal | None = None
    availability: str | None = None
    sku: str | None = None
    gtin: str | None = None
    image: str | None = None
    url: str | None = None
    id: str | None = None
    query: dict[str, str] = field(default_factory=dict)  # what its form would send

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(sorted(tokens(self.name or "")))


class Listing(NamedTuple):
    source: str  # markup, state or controls
    variants: list[Variant]
    node: int
    signals: list[str]


def stock_in(page: Page, text: str) -> str | None:
    said = page.lexicon.concepts(text)
    return next((v for concept, v in _STOCK.items() if concept in said or v in text), None)
